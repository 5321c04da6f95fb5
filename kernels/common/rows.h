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

KERNEL_INLINE float softmax_value(float logit_value, float largest, float inverse_sum)
{
    return logit_value == NEGATIVE_INFINITY ? 0.0f
                                            : target_exp(logit_value - largest) * inverse_sum;
}

/* Sums of a row are kept in double, so that neither its length nor its scale costs accuracy. */
KERNEL_INLINE float inverse_deviation(const struct rows_args *args, double squares)
{
    return (float)(1 / target_sqrt(squares / (double)args->n + args->epsilon));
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
