/* The activations and their derivatives, for every kernel. They are built from exp() alone, since
 * that is all that every target has. */
#ifndef KERNELS_COMMON_ACTIVATIONS_H
#define KERNELS_COMMON_ACTIVATIONS_H

#include <gemmd/types.h>

#include "kernels/common/target.h"

#define GELU_SCALE ((real)0.7978845608028654) /* sqrt(2 / pi) */
#define GELU_CUBIC ((real)0.044715)

struct limits {
    real lowest, highest;
};

KERNEL_INLINE real real_exp(real x)
{
    return IS_DOUBLE ? (real)target_wide_exp(x) : target_exp((float)x);
}

KERNEL_INLINE real sigmoid(real x)
{
    return IS_DOUBLE ? 1 / (1 + real_exp(-x)) : target_divide(1, 1 + target_exp((float)-x));
}

/* 0.5 (1 + tanh u) is sigmoid(2u). */
KERNEL_INLINE real gelu_gate(real x)
{
    return sigmoid(2 * GELU_SCALE * x * (1 + GELU_CUBIC * x * x));
}

KERNEL_INLINE real normal_density(real x)
{
    return GELU_SCALE / 2 * real_exp(-x * x / 2);
}

/* Formula 7.1.26 of Abramowitz and Stegun, which errs by less than 1e-7. */
KERNEL_INLINE float narrow_normal_share(float x)
{
    float t = target_divide(1, 1 + 0.3275911f * 0.70710678f * (x < 0 ? -x : x));
    float sum = 0.254829592f +
                t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f)));
    float tail = 0.5f * t * sum * target_exp(-0.5f * x * x);

    return x < 0 ? tail : 1 - tail;
}

/* 1/2 + density(x) * (x + x^3 / 3 + x^5 / (3 * 5) + ...), whose terms never cancel. */
KERNEL_INLINE real wide_normal_share(real x)
{
    real sum = 0, term = x;

    if (!(x * x < 80))
        return x < 0 ? 0 : 1;
    NO_UNROLL
    for (int odd = 3; sum + term != sum; odd += 2) {
        sum += term;
        term *= x * x / (real)odd;
    }
    return (real)0.5 + normal_density(x) * sum;
}

/* The share of a standard normal distribution that lies below x. */
KERNEL_INLINE real normal_share(real x)
{
    return IS_DOUBLE ? wide_normal_share(x) : narrow_normal_share((float)x);
}

KERNEL_INLINE real clamp(real x, struct limits limits)
{
    real capped = x > limits.highest ? limits.highest : x;

    return capped > limits.lowest ? capped : limits.lowest;
}

KERNEL_INLINE real gelu_slope(real x)
{
    real gate = gelu_gate(x), spread = gate * (1 - gate);

    /* Far out, the polynomial overflows where the spread has long been 0. */
    return spread == 0 ? gate : gate + x * spread * 2 * GELU_SCALE * (1 + 3 * GELU_CUBIC * x * x);
}

/* X(constant, its value at x, its slope at x) */
#define ACTIVATION_FORMULA_LIST(X)                                                      \
    X(GEMMD_ACT_RELU, x > 0 ? x : 0, (real)(x > 0))                                     \
    X(GEMMD_ACT_GELU, gelu_gate(x) * x, gelu_slope(x))                                  \
    X(GEMMD_ACT_GELU_ERF, normal_share(x) * x, normal_share(x) + normal_density(x) * x) \
    X(GEMMD_ACT_SWISH, sigmoid(x) * x, sigmoid(x) * (1 + x * (1 - sigmoid(x))))         \
    X(GEMMD_ACT_SIGMOID, sigmoid(x), sigmoid(x) * (1 - sigmoid(x)))                     \
    X(GEMMD_ACT_CLAMP, clamp(x, limits), (real)(x > limits.lowest && x < limits.highest))

KERNEL_INLINE void activate(gemmd_activation activation, struct limits limits, real *values,
                            int count)
{
#define AS_LOOP(constant, value, slope)   \
    if (activation == (constant)) {       \
        UNROLL                            \
        for (int i = 0; i < count; i++) { \
            real x = values[i];           \
                                          \
            values[i] = (value);          \
        }                                 \
        return;                           \
    }
    ACTIVATION_FORMULA_LIST(AS_LOOP)
#undef AS_LOOP
}

KERNEL_INLINE real activation_slope(gemmd_activation activation, struct limits limits, real x)
{
#define AS_TEST(constant, value, slope) \
    if (activation == (constant))       \
        return (slope);
    ACTIVATION_FORMULA_LIST(AS_TEST)
#undef AS_TEST
    return 1;
}

#endif
