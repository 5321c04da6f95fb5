#ifndef KERNELS_COMMON_TARGET_HOST_H
#define KERNELS_COMMON_TARGET_HOST_H

#include <math.h>
#include <stdint.h>

#define KERNEL_INLINE static inline __attribute__((always_inline))
#define UNROLL
#define NO_UNROLL

KERNEL_INLINE float target_exp(float x)
{
    return expf(x);
}

KERNEL_INLINE double target_wide_exp(double x)
{
    return exp(x);
}

KERNEL_INLINE double target_round(double x)
{
    return rint(x);
}

KERNEL_INLINE void target_atomic_max(uint32_t *word, uint32_t value)
{
    *word = value > *word ? value : *word; /* one thread runs a whole request */
}

KERNEL_INLINE float target_divide(float a, float b)
{
    return a / b;
}

KERNEL_INLINE double target_sqrt(double x)
{
    return sqrt(x);
}

#endif
