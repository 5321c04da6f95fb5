/* What every matrix-core solution does. Its variant is a struct matrix_config. */
#ifndef KERNELS_PORTABLE_MATRIX_SOLUTION_H
#define KERNELS_PORTABLE_MATRIX_SOLUTION_H

#include "kernels/portable/matrix/chips.h"

bool matrix_supports(const struct solution *self, const struct call *call);
double matrix_estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target);
void matrix_lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps);
unsigned matrix_k_decompositions(const struct solution *self, const struct call *call,
                                 const struct target *target);

#endif
