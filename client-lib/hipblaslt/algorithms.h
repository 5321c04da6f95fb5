/* An algorithm names one of the daemon's solutions by an index, or with the index 0 leaves the
 * choice to the daemon. An index is a hash of the solution's name, so it means the same in every
 * process and release. */
#ifndef HIPBLASLT_ALGORITHMS_H
#define HIPBLASLT_ALGORITHMS_H

#include <hipblaslt/hipblaslt.h>

#include "client-lib/hipblaslt/plans.h"

/* The name of the solution, of any device, that has this index; NULL if there is none. */
const char *algorithm_name(uint32_t index);

/* The algorithm carries the solution and the compute units of the hints. */
void algorithm_write(struct plan_hints hints, size_t max_workspace_bytes,
                     hipblasLtMatmulHeuristicResult_t *result);

/* The reverse. `algo` may be NULL, and one of AMD's library is GEMMD_UNSUPPORTED. */
gemmd_status algorithm_read(const hipblasLtMatmulAlgo_t *algo, struct plan_hints *hints);

/* GEMMD_UNSUPPORTED, which leaves a heuristic no algorithm, if more is needed than is allowed. */
gemmd_status check_workspace_limit(uint64_t needed_bytes, uint64_t allowed_bytes);

#endif
