/* What hipblasLtMatmul() and its heuristic share with the C++ API. */
#ifndef HIPBLASLT_MATMUL_H
#define HIPBLASLT_MATMUL_H

#include "client-lib/hipblaslt/handle.h"
#include "client-lib/hipblaslt/product.h"

/* Completes an algorithm's hints with the descriptor's and the handle's settings. */
struct plan_hints matmul_hints(const struct handle *handle, const struct matmul_desc *desc,
                               struct plan_hints chosen);

/* Checks a product, enters a session and queues it. */
gemmd_status matmul_run(struct handle *handle, const struct product *product,
                        struct plan_hints chosen, hipStream_t native);

#endif
