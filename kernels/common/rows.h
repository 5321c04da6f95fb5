/* The parts of the row operations that decide edge cases, for every kernel. */
#ifndef KERNELS_COMMON_ROWS_H
#define KERNELS_COMMON_ROWS_H

#include "kernels/common/args.h"

#define NEGATIVE_INFINITY f32_of_bits(F32_SIGN | F32_INFINITY)

/* Together these make a row of nothing but -inf come out as zeros. */
KERNEL_INLINE float softmax_shift(float largest)
{
    return largest == NEGATIVE_INFINITY ? 0.0f : largest;
}

KERNEL_INLINE float softmax_scale(float sum)
{
    return sum == 0.0f ? 0.0f : 1.0f / sum;
}

KERNEL_INLINE void store_statistics(const struct rows_args *args, struct place row, float mean,
                                    float invvar)
{
    if (args->mean.address)
        tensor_set(&args->mean, row, mean);
    if (args->invvar.address)
        tensor_set(&args->invvar, row, invvar);
}

#endif
