#ifndef KERNELS_COMMON_TARGET_HOST_H
#define KERNELS_COMMON_TARGET_HOST_H

#include <math.h>

#define KERNEL_INLINE static inline __attribute__((always_inline))
#define UNROLL
#define NO_UNROLL

KERNEL_INLINE float target_exp(float x)
{
    return expf(x);
}

KERNEL_INLINE float target_divide(float a, float b)
{
    return a / b;
}

KERNEL_INLINE float target_sqrt(float x)
{
    return sqrtf(x);
}

#endif
