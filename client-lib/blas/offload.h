/* Has the daemon compute a call. */
#ifndef BLAS_OFFLOAD_H
#define BLAS_OFFLOAD_H

#include "client-lib/blas/blocks.h"
#include "client-lib/blas/tally.h"

/* The call must be valid and change something. The remainder is set for OUTCOME_FAILED. */
enum outcome offload(const struct blas_call *call, struct remainder *remainder);

#endif
