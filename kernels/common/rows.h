/* The parts of the row operations that decide edge cases, for every kernel. */
#ifndef KERNELS_COMMON_ROWS_H
#define KERNELS_COMMON_ROWS_H

#include "kernels/common/args.h"

#define NEGATIVE_INFINITY f32_of_bits(F32_SIGN | F32_INFINITY)

/* A causal mask hides the columns from this one on. */
KERNEL_INLINE uint64_t visible_columns(const struct rows_args *args, uint64_t row)
{
    if (!args->is_causal)
        return args->n;
    return row + args->n >= args->m ? row + args->n - args->m + 1 : 0;
}

/* A mask of -inf hides its element, whatever that holds. */
KERNEL_INLINE float logit(const struct rows_args *args, float x, float mask)
{
    return mask == NEGATIVE_INFINITY ? mask : args->scale * x + mask;
}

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
