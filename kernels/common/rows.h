/* The parts of the row operations that decide edge cases, for every kernel. */
#ifndef KERNELS_COMMON_ROWS_H
#define KERNELS_COMMON_ROWS_H

#include "kernels/common/args.h"

#define NEGATIVE_INFINITY f32_of_bits(F32_SIGN | F32_INFINITY)

/* A causal mask hides the columns from this one on. */
KERNEL_INLINE uint64_t visible_columns(const struct rows_args *args, uint64_t row)
{
    if (!args->causal_rows)
        return args->n;
    return row + args->n >= args->causal_rows ? row + args->n - args->causal_rows + 1 : 0;
}

KERNEL_INLINE real logit_scale(const struct rows_args *args)
{
    return IS_DOUBLE ? (real)args->wide_scale : args->scale;
}

/* A mask of -inf hides its element, whatever that holds. */
KERNEL_INLINE real logit(const struct rows_args *args, real x, real mask)
{
    return mask == NEGATIVE_INFINITY ? mask : logit_scale(args) * x + mask;
}

KERNEL_INLINE real softmax_value(real logit_value, real largest, real inverse_sum)
{
    return logit_value == NEGATIVE_INFINITY ? 0 : real_exp(logit_value - largest) * inverse_sum;
}

/* What the norms add up over a row. They do so in double, so that neither the row's length nor its
 * scale costs accuracy. Each element x is first multiplied by `scale`. */
struct row_sums {
    double scale;      /* a power of two that keeps squares in range; for f32 that is 1 */
    double pivot;      /* the mean of x as it was first summed, or 0 for RMSNorm */
    double deviations; /* the sum of x - pivot; only an f64 layernorm needs it */
    double squares;    /* the sum of (x - pivot)^2 */
};

KERNEL_INLINE double scale_for_sums(double largest_magnitude)
{
    if (largest_magnitude > 0x1p400)
        return 0x1p-600;
    return largest_magnitude < 0x1p-400 ? 0x1p600 : 1;
}

/* One `real` cannot hold the mean of a row that lies far from zero closely enough. So a pivot near
 * it is subtracted first, which is exact for such a row, and then the rest of the mean. */
struct row_statistics {
    real pivot, rest, mean, invvar;
};

KERNEL_INLINE double inverse_deviation(double scaled_variance, double scale, double epsilon)
{
    double square = scaled_variance + epsilon * scale * scale;

    /* Epsilon may have left the range as it was scaled. */
    if (IS_DOUBLE && (scaled_variance <= 0 || (scale > 1 && square - square != 0)))
        return 1 / target_sqrt(epsilon);
    return scale / target_sqrt(square);
}

KERNEL_INLINE struct row_statistics statistics_of_sums(const struct rows_args *args,
                                                       struct row_sums sums)
{
    double n = (double)args->n, pivot = sums.pivot / sums.scale;
    double shift = pivot - pivot == 0 ? sums.deviations / n : 0, rest = shift / sums.scale;
    struct row_statistics statistics = {
        (real)pivot, (real)(pivot - (real)pivot + rest), (real)(pivot + rest),
        (real)inverse_deviation(sums.squares / n - shift * shift, sums.scale, args->epsilon)};

    return statistics;
}

KERNEL_INLINE real normalised(struct row_statistics statistics, real x)
{
    return (x - statistics.pivot - statistics.rest) * statistics.invvar;
}

KERNEL_INLINE void store_statistics(const struct rows_args *args, struct place row, real mean,
                                    real invvar)
{
    if (args->mean.address)
        tensor_set(&args->mean, row, mean);
    if (args->invvar.address)
        tensor_set(&args->invvar, row, invvar);
}

#endif
