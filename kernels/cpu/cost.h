/* How long the CPU takes for a call. Slices, shares and the watchdog all go by this, so it counts
 * each matrix and row as well as the arithmetic. */
#ifndef KERNELS_CPU_COST_H
#define KERNELS_CPU_COST_H

#include "kernels/ops/solution.h"

double cpu_estimate_ns(const struct solution *self, const struct call *call,
                       const struct target *target);

#endif
