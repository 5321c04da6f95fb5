/* Reading A or B in any format, order and scaling, for the general kernels. */
#ifndef KERNELS_COMMON_INPUT_H
#define KERNELS_COMMON_INPUT_H

#include "kernels/common/tensor.h"

/* What happens to each element before it is multiplied. All zeros is nothing. */
struct reading {
    struct tensor scales; /* one for each block of 2^row_shift x 2^col_shift elements */
    uint8_t row_shift, col_shift;
    uint16_t scales_before_rounding;
    gemmd_type round_to;
};

KERNEL_INLINE bool is_read_as_stored(const struct tensor *input, const struct reading *reading)
{
    return !input->swizzle_run && !reading->scales.address && !reading->round_to;
}

KERNEL_INLINE real input_get(const struct tensor *input, const struct reading *reading,
                             struct place place)
{
    real value = element_get(input, swizzled_index(input, place));

    place.row >>= reading->row_shift;
    place.col >>= reading->col_shift;

    real scale = reading->scales.address ? tensor_get(&reading->scales, place) : 1;
    if (!reading->round_to)
        return value * scale;
    value *= reading->scales_before_rounding ? scale : 1;
    value = decode_float(reading->round_to, encode_float(reading->round_to, (float)value));
    return reading->scales_before_rounding ? value : value * scale;
}

#endif
