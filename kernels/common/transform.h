/* The transform, for every kernel. It needs KERNEL_DOUBLE, so that i32 and f64 lose nothing. */
#ifndef KERNELS_COMMON_TRANSFORM_H
#define KERNELS_COMMON_TRANSFORM_H

#include "kernels/common/args.h"

/* A thread takes this many neighbours of D: whole bytes of any packed type. */
#define TRANSFORM_UNIT 4

KERNEL_INLINE uint64_t transform_units_per_row(const struct transform_args *args)
{
    return (args->padded_n + TRANSFORM_UNIT - 1) / TRANSFORM_UNIT;
}

KERNEL_INLINE uint64_t transform_unit_count(const struct transform_args *args)
{
    return transform_units_per_row(args) * args->padded_m * args->batch * args->outer_batch;
}

KERNEL_INLINE real transformed(const struct transform_args *args, struct place at)
{
    real alpha = multiplier_value(&args->alpha), beta = multiplier_value(&args->beta), value = 0;

    if (at.row >= args->m || at.col >= args->n)
        return 0;
    if (alpha != 0)
        value = alpha * input_get(&args->a, &args->a_conversion, at);
    return beta != 0 ? value + beta * element_get(&args->b, swizzled_index(&args->b, at)) : value;
}

/* A store takes a narrow float by way of f32, and a second rounding could miss the nearest value.
 * It cannot if the first gives an odd code wherever it is inexact. */
KERNEL_INLINE real ready_for(gemmd_type type, real value)
{
    float nearest = (float)value;
    uint32_t bits = bits_of_f32(nearest);

    if (type_bits(type) >= 32 || is_narrow_integer(type) || !(nearest < value || nearest > value))
        return value;
    return f32_of_bits((bits - (__builtin_fabs(nearest) > __builtin_fabs(value))) | 1);
}

/* All are read before any is written, since in place a store would spoil its byte's others. */
KERNEL_INLINE void transform_unit(const struct transform_args *args, uint64_t unit)
{
    struct place at =
        place_of_row(unit / transform_units_per_row(args), args->padded_m, args->batch);
    uint64_t first = unit % transform_units_per_row(args) * TRANSFORM_UNIT;
    real values[TRANSFORM_UNIT];

    FOR_EACH_INDEX(i, TRANSFORM_UNIT) {
        at.col = first + (uint64_t)i;
        values[i] = ready_for(args->d.type, transformed(args, at));
    }
    FOR_EACH_INDEX(i, TRANSFORM_UNIT) {
        at.col = first + (uint64_t)i;
        if (at.col < args->padded_n)
            element_set(&args->d, swizzled_index(&args->d, at), values[i]);
    }
}

#endif
