/* Reading A or B in any format, order and scaling, for the general kernels. */
#ifndef KERNELS_COMMON_INPUT_H
#define KERNELS_COMMON_INPUT_H

#include "kernels/common/tensor.h"

/* What happens to each element before it is multiplied. All zeros is nothing. */
struct conversion {
    struct tensor scales; /* one for each block of 2^row_shift x 2^col_shift elements */
    uint8_t row_shift, col_shift;
    uint16_t scales_before_rounding;
    gemmd_type round_to;
    /* The zero points of integer weights, which are subtracted first. They have the scales' shape
     * and type, but strides of their own. */
    struct tensor zeros;
};

KERNEL_INLINE bool is_read_as_stored(const struct tensor *input,
                                     const struct conversion *conversion)
{
    return !input->swizzle_run && !conversion->scales.address && !conversion->round_to;
}

/* Unlike element_get(), it reads integer weights in f32 too. */
KERNEL_INLINE real stored_input_get(const struct tensor *input, struct place place)
{
    uint64_t index = swizzled_index(input, place);

    if (!IS_DOUBLE && is_narrow_integer(input->type)) {
        uint32_t bits = is_int4(input->type) ? 4 : 8;

        return decode_narrow_integer(input->type, load_code(input->address, bits, index));
    }
    return element_get(input, index);
}

KERNEL_INLINE real input_get(const struct tensor *input, const struct conversion *conversion,
                             struct place place)
{
    real value = stored_input_get(input, place);

    place.row >>= conversion->row_shift;
    place.col >>= conversion->col_shift;
    if (!IS_DOUBLE && conversion->zeros.address)
        value -= tensor_get(&conversion->zeros, place);

    real scale = conversion->scales.address ? tensor_get(&conversion->scales, place) : 1;
    if (!conversion->round_to)
        return value * scale;
    value *= conversion->scales_before_rounding ? scale : 1;
    value = decode_float(conversion->round_to, encode_float(conversion->round_to, (float)value));
    return conversion->scales_before_rounding ? value : value * scale;
}

#endif
