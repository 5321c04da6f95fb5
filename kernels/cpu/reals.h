/* Runs of `real` and their bits, for the code that is compiled for both float and double. */
#ifndef KERNELS_CPU_REALS_H
#define KERNELS_CPU_REALS_H

#include <string.h>

#include "kernels/cpu/f32_conversion.h"

#ifdef KERNEL_DOUBLE
typedef int64_t real_bits;
#define MAGNITUDE_BITS INT64_MAX
#else
typedef int32_t real_bits;
#define MAGNITUDE_BITS INT32_MAX
#endif

union real_view {
    real value;
    real_bits bits;
};

KERNEL_INLINE real_bits bits_of_real(real value)
{
    return (union real_view){.value = value}.bits;
}

KERNEL_INLINE real real_of_bits(real_bits bits)
{
    return (union real_view){.bits = bits}.value;
}

/* Comparing bits lets a NaN win. */
KERNEL_INLINE real_bits largest_magnitude_bits(const real *values, int count, real_bits largest)
{
    for (int i = 0; i < count; i++) {
        real_bits own = bits_of_real(values[i]) & MAGNITUDE_BITS;

        largest = own > largest ? own : largest;
    }
    return largest;
}

KERNEL_INLINE bool is_contiguous_f64(const struct tensor *tensor)
{
    return tensor->type == GEMMD_F64 && tensor->col_stride == 1;
}

KERNEL_INLINE void row_load_reals(const struct tensor *tensor, struct place start, int count,
                                  real *values)
{
    if (!IS_DOUBLE)
        row_load(tensor, start, count, (float *)values);
    else if (is_contiguous_f64(tensor))
        memcpy(values, (const real *)tensor->address + tensor_index(tensor, start),
               (size_t)count * sizeof(real));
    else
        for (int i = 0; i < count; i++, start.col++)
            values[i] = tensor_get(tensor, start);
}

KERNEL_INLINE void row_store_reals(const struct tensor *tensor, struct place start, int count,
                                   const real *values)
{
    if (!IS_DOUBLE)
        row_store(tensor, start, count, (const float *)values);
    else if (is_contiguous_f64(tensor))
        memcpy((real *)tensor->address + tensor_index(tensor, start), values,
               (size_t)count * sizeof(real));
    else
        for (int i = 0; i < count; i++, start.col++)
            tensor_set(tensor, start, values[i]);
}

#endif
