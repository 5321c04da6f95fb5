/* The solutions for the kernels of few_tokens.cu. The variant of each is its kernel for f16, which
 * the one for bf16 follows. */
#ifndef KERNELS_HOPPER_MODEL_FEW_TOKENS_H
#define KERNELS_HOPPER_MODEL_FEW_TOKENS_H

#include "kernels/ops/solution.h"

#define DECLARE_FEW_TOKENS_SOLUTION(name)                                             \
    bool few_##name##_supports(const struct solution *self, const struct call *call); \
    double few_##name##_ns(const struct solution *self, const struct call *call,      \
                           const struct target *target);                              \
    void lower_few_##name(const struct solution *self, const struct call *call,       \
                          const struct target *target, struct steps *steps)
DECLARE_FEW_TOKENS_SOLUTION(rope);
DECLARE_FEW_TOKENS_SOLUTION(rmsnorm);

#endif
