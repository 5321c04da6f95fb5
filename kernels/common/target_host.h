#ifndef KERNELS_COMMON_TARGET_HOST_H
#define KERNELS_COMMON_TARGET_HOST_H

#include <math.h>
#include <stdint.h>

#define KERNEL_INLINE static inline __attribute__((always_inline))
#define UNROLL
#define NO_UNROLL

/* 2^k e^r, with k whole and r small. Unlike expf(), compilers can do it in vectors. It errs by
 * about one rounding, and flushes what would be subnormal, as GPUs do. */
KERNEL_INLINE float target_exp(float x)
{
    const float lowest = -87.3365f, highest = 89.0f, rounder = 0x1.8p23f;
    float bounded = x < lowest ? lowest : (x > highest ? highest : x);
    union {
        float value;
        uint32_t bits;
    } k = {bounded * 1.44269504f + rounder}, first, second;
    float whole = k.value - rounder;
    /* The first part of ln 2 has so few bits that its product is exact. */
    float r = bounded - whole * 0x1.62e4p-1f - whole * 0x1.7f7d1cp-20f, square = r * r;
    float tail =
        1.0f / 2 + r * (1.0f / 6) +
        square * (1.0f / 24 + r * (1.0f / 120) + square * (1.0f / 720 + r * (1.0f / 5040)));

    /* 2^k may be out of range, so it is made of two factors. */
    uint32_t exponents = (k.bits + 2 * 127) & 0x1ffu;
    first.bits = exponents / 2 << 23;
    second.bits = (exponents - exponents / 2) << 23;

    float power = (1 + (r + square * tail)) * first.value * second.value;
    return x < lowest ? 0 : power;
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
    uint32_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);

    while (value > seen && !__atomic_compare_exchange_n(word, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        ;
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
