/* A scalar such as alpha, partly from the request and partly from the device's memory. */
#ifndef KERNELS_COMMON_MULTIPLIER_H
#define KERNELS_COMMON_MULTIPLIER_H

#include "kernels/common/tensor.h"

/* given * *device_value * *scale, where an address of 0 counts as 1 */
struct multiplier {
    double given;
    uint64_t device_value_address, scale_address; /* the scale is f32 */
    gemmd_type device_value_type;
    uint32_t padding;
};

KERNEL_INLINE real multiplier_value(const struct multiplier *multiplier)
{
    struct tensor device_value = {multiplier->device_value_address,
                                  0,
                                  0,
                                  0,
                                  0,
                                  IS_DOUBLE ? multiplier->device_value_type : (gemmd_type)GEMMD_F32,
                                  0};
    real value = (real)multiplier->given;

    if (multiplier->device_value_address)
        value *= element_get(&device_value, 0);
    if (multiplier->scale_address && value != 0)
        value *= *(const float *)multiplier->scale_address;
    return value;
}

#endif
