/* The products that the C++ classes keep between calls, and what they do with them. It is all that
 * the folder ext needs of sessions and requests, whose headers only C can read. */
#ifndef HIPBLASLT_STORED_PRODUCT_H
#define HIPBLASLT_STORED_PRODUCT_H

#include "client-lib/hipblaslt/plans.h"
#include "client-lib/hipblaslt/vocabulary.h"

#define SCALAR_BYTES 16 /* of the widest, a complex double */

struct stored_matrix {
    struct layout layout;
    const void *data;
};

struct stored_scalar {
    const void *on_device; /* if not NULL, it counts and the value does not */
    uint8_t value[SCALAR_BYTES];
};

/* Copies of the arguments of hipblasLtMatmul(). */
struct stored_product {
    struct matmul_desc desc;
    struct stored_matrix a, b, c, d;
    struct stored_scalar alpha, beta;
    bool is_for_heuristic; /* it has no pointers and no scalars */
    struct workspace workspace;
};

/* Keeps the value, or the pointer if the descriptor's pointer mode puts it on the device. */
gemmd_status stored_product_set_scalars(struct stored_product *product, const void *alpha,
                                        const void *beta);
gemmd_type stored_product_scalar_type(const struct stored_product *product);

/* With the same types and epilogue, but no pointers, and sizes that suit any of those. */
struct stored_product stored_product_of_plain_shape(const struct stored_product *product);

/* The type that the bias has or would have, with the default filled in. */
gemmd_type stored_product_bias_type(const struct stored_product *product);

struct request;

/* As product_translate(). */
gemmd_status stored_product_translate(const struct stored_product *stored, struct request *request);

/* Whether alpha or beta must be read back from the device before it can run. */
bool stored_product_has_half_scalars_on_device(const struct stored_product *product);

uint64_t stored_product_workspace_bytes(const struct stored_product *product);

/* It follows no pointer, and asks nothing of the daemon. */
gemmd_status stored_product_check(const struct stored_product *product);

/* Lists the solutions that an algorithm can pin for it under these hints, best first. There are
 * none for pointer arrays, or where operands are copied to a GPU through the host. */
gemmd_status stored_product_rank(hipblasLtHandle_t handle, const struct stored_product *product,
                                 struct plan_hints chosen, struct ranked_solutions *ranked);

/* Whether gemmd's choice for it is the winner of a tuning run of this very problem. */
gemmd_status stored_product_is_tuned(hipblasLtHandle_t handle, const struct stored_product *product,
                                     bool *is_tuned);

gemmd_status stored_product_run(hipblasLtHandle_t handle, const struct stored_product *product,
                                struct plan_hints chosen, hipStream_t native);

/* All are checked before any is queued. */
gemmd_status stored_products_run_as_group(hipblasLtHandle_t handle,
                                          const struct stored_product *products, size_t count,
                                          struct plan_hints chosen, hipStream_t native);

/* Changes a copy of a group's product as the description of that number says. */
typedef gemmd_status description_reader(const void *descriptions, size_t index,
                                        struct stored_product *product);

/* For a capturing stream: a group whose graph reads its descriptions from device memory each time
 * that it runs. In captured_group.c. */
gemmd_status stored_products_capture(hipblasLtHandle_t handle,
                                     const struct stored_product *products, size_t count,
                                     const void *descriptions, size_t bytes,
                                     description_reader *read, hipStream_t native);

#endif
