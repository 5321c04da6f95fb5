/* Division by a number that the host knows, which takes a GPU one multiplication. */
#ifndef KERNELS_HOPPER_DIVISOR_H
#define KERNELS_HOPPER_DIVISOR_H

#include "kernels/common/target.h"

/* For numbers below 2^31, the quotient is number * multiplier >> shift. */
struct divisor {
    uint32_t value, multiplier, shift;
};

#ifdef __cplusplus
KERNEL_INLINE uint32_t operator/(uint32_t number, const divisor &by)
{
    return uint32_t(uint64_t{number} * by.multiplier >> by.shift);
}

KERNEL_INLINE uint32_t operator%(uint32_t number, const divisor &by)
{
    return number - number / by * by.value;
}
#else
#include "proto/base/util.h"

static inline struct divisor divisor_of(uint64_t value)
{
    if (value <= 1)
        return (struct divisor){1, UINT32_C(1) << 31, 31};

    uint32_t shift = 31 + 64 - (uint32_t)__builtin_clzll(value - 1);

    return (struct divisor){(uint32_t)value, (uint32_t)ceil_div(UINT64_C(1) << shift, value),
                            shift};
}
#endif

#endif
