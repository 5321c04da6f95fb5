/* Reading A or B in any format, order and scaling, for the general kernels. */
#ifndef KERNELS_COMMON_INPUT_H
#define KERNELS_COMMON_INPUT_H

#include "kernels/common/tensor.h"

/* What happens to each element before it is multiplied. All zeros is nothing. */
struct reading {
    struct tensor scales; /* one for each block of 2^row_shift x 2^col_shift elements */
    uint16_t row_shift, col_shift;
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
    if (reading->scales.address)
        value *= tensor_get(&reading->scales, place);
    if (reading->round_to)
        value = decode_float(reading->round_to, encode_float(reading->round_to, (float)value));
    return value;
}

#endif
