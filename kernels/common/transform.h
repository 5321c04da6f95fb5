/* The transform, for every kernel. It needs KERNEL_WIDE, so that i32 and f64 lose nothing. */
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

KERNEL_INLINE void transform_unit(const struct transform_args *args, uint64_t unit)
{
    struct place at =
        place_of_row(unit / transform_units_per_row(args), args->padded_m, args->batch);
    real alpha = factor_value(&args->alpha), beta = factor_value(&args->beta);

    at.col = unit % transform_units_per_row(args) * TRANSFORM_UNIT;
    NO_UNROLL
    for (int i = 0; i < TRANSFORM_UNIT && at.col < args->padded_n; i++, at.col++) {
        bool inside = at.row < args->m && at.col < args->n;
        real value = inside && alpha != 0 ? alpha * input_get(&args->a, &args->a_reading, at) : 0;

        if (inside && beta != 0)
            value += beta * element_get(&args->b, swizzled_index(&args->b, at));
        element_set(&args->d, swizzled_index(&args->d, at), value);
    }
}

#endif
