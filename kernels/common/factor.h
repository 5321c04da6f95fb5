/* A number that comes partly with the request and partly from the device's memory. */
#ifndef KERNELS_COMMON_FACTOR_H
#define KERNELS_COMMON_FACTOR_H

#include "kernels/common/tensor.h"

/* given * *held * *scale, where an address of 0 counts as 1 */
struct factor {
    double given;
    uint64_t held_address, scale_address; /* the scale is f32 */
    gemmd_type held_type;
    uint32_t padding;
};

KERNEL_INLINE real factor_value(const struct factor *factor)
{
    struct tensor held = {
        factor->held_address, 0, 0, 0, 0, IS_WIDE ? factor->held_type : (gemmd_type)GEMMD_F32, 0};
    real value = (real)factor->given;

    if (factor->held_address)
        value *= element_get(&held, 0);
    if (factor->scale_address && value != 0)
        value *= *(const float *)factor->scale_address;
    return value;
}

#endif
