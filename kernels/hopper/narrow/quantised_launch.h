/* The solutions that launch the quantised kernels. Each one's variant is a struct quantised_tile.
 */
#ifndef KERNELS_HOPPER_NARROW_QUANTISED_LAUNCH_H
#define KERNELS_HOPPER_NARROW_QUANTISED_LAUNCH_H

#include "kernels/hopper/narrow/quantised.h"
#include "kernels/ops/solution.h"

struct quantised_tile {
    uint32_t tokens, blocks_per_sm;
    const struct kernel *kernel, *widening_kernel;
};

bool quantised_supports(const struct solution *self, const struct call *call);
double quantised_estimate_ns(const struct solution *self, const struct call *call,
                             const struct target *target);
void quantised_lower(const struct solution *self, const struct call *call,
                     const struct target *target, struct steps *steps);
unsigned quantised_k_decompositions(const struct solution *self, const struct call *call,
                                    const struct target *target);

#endif
