/* This folder has the arithmetic that every device's kernels share: the number formats (formats.h),
 * the activations, the epilogue and the kernels' arguments (args.h). It is inline code that
 * compiles as C for the CPU and as C++ for GPUs; target.h has what differs. It computes in `real`,
 * which is float, or double in a file that defines KERNEL_DOUBLE.
 *
 * This file has a batch of matrices as a kernel sees it. Most code serves both row and column
 * order, so it says "line" for whichever of a row or a column it goes along. */
#ifndef KERNELS_COMMON_TENSOR_H
#define KERNELS_COMMON_TENSOR_H

#include "kernels/common/formats.h"

/* Strides count elements. That of a dimension with one element is 0, so a vector broadcasts. */
struct tensor {
    uint64_t address; /* on the device; 0: the operand is absent */
    uint64_t row_stride, col_stride, batch_stride, outer_stride;
    gemmd_type type;
    /* Not 0: swizzled, in runs of this many along the dimension whose stride is 1. The other
     * stride is that dimension's padded length. Only A, B and a transform's D can be. */
    uint32_t swizzle_run;
};

/* A position along a tensor's four axes, or the tensor's size along each. */
struct place {
    uint64_t row, col, batch, outer;
};

/* Whether the contiguous lines are the columns. A stride of 0 belongs to a dimension of one. */
KERNEL_INLINE bool lies_by_columns(const struct tensor *tensor)
{
    return tensor->row_stride == 1 || tensor->col_stride > 1;
}

KERNEL_INLINE uint64_t tensor_index(const struct tensor *tensor, struct place place)
{
    return place.row * tensor->row_stride + place.col * tensor->col_stride +
           place.batch * tensor->batch_stride + place.outer * tensor->outer_stride;
}

#define SWIZZLE_LINES 16

KERNEL_INLINE uint64_t swizzled_index(const struct tensor *tensor, struct place place)
{
    if (!tensor->swizzle_run)
        return tensor_index(tensor, place);

    bool by_columns = tensor->row_stride == 1;
    uint64_t inner = by_columns ? place.row : place.col, line = by_columns ? place.col : place.row;
    uint64_t in_run = inner & (tensor->swizzle_run - 1), line_in_block = line % SWIZZLE_LINES;

    return (line - line_in_block) * (by_columns ? tensor->col_stride : tensor->row_stride) +
           (inner - in_run) * SWIZZLE_LINES + line_in_block * tensor->swizzle_run + in_run +
           place.batch * tensor->batch_stride + place.outer * tensor->outer_stride;
}

/* A packed element may straddle two bytes. The second is touched only if it does. */
KERNEL_INLINE uint32_t load_code(uint64_t address, uint32_t bits, uint64_t index)
{
    if (bits >= 32)
        return ((const uint32_t *)address)[index];
    if (bits == 16)
        return ((const uint16_t *)address)[index];

    const uint8_t *bytes = (const uint8_t *)address + index * bits / 8;
    uint32_t shift = index * bits % 8;
    uint32_t pair = shift + bits > 8 ? bytes[0] | (uint32_t)bytes[1] << 8 : bytes[0];
    return pair >> shift & ((1u << bits) - 1);
}

/* Packed elements that share a byte must be stored by one thread. */
KERNEL_INLINE void store_code(uint64_t address, uint32_t bits, uint64_t index, uint32_t code)
{
    uint8_t *bytes = (uint8_t *)address + index * bits / 8;
    uint32_t shift = index * bits % 8;

    if (bits >= 32) {
        ((uint32_t *)address)[index] = code;
    } else if (bits == 16) {
        ((uint16_t *)address)[index] = (uint16_t)code;
    } else {
        bytes[0] = (uint8_t)((shift ? bytes[0] & ((1u << shift) - 1) : 0) | code << shift);
        if (shift + bits > 8)
            bytes[1] = (uint8_t)(code >> (8 - shift));
    }
}

/* Any real type; f64 and the integers only where `real` is double. */
KERNEL_INLINE real element_get(const struct tensor *t, uint64_t index)
{
    if (IS_DOUBLE && t->type == GEMMD_F64)
        return (real)((const double *)t->address)[index];
    if (IS_DOUBLE && t->type == GEMMD_I64)
        return (real)((const int64_t *)t->address)[index];
    if (IS_DOUBLE && t->type == GEMMD_I32)
        return (real)((const int32_t *)t->address)[index];
    if (IS_DOUBLE && t->type == GEMMD_I8)
        return (real)((const int8_t *)t->address)[index];
    if (IS_DOUBLE && is_int4(t->type))
        return decode_narrow_integer(t->type, load_code(t->address, 4, index));
    return decode_float(t->type, load_code(t->address, type_bits(t->type), index));
}

/* Packed elements must be set in rising order. */
KERNEL_INLINE void element_set(const struct tensor *t, uint64_t index, real value)
{
    /* A finite value must still be finite when it comes to saturate. */
    bool overflows = IS_DOUBLE && type_bits(t->type) <= 8 && value - value == 0 &&
                     (value > 0x1p100 || value < -0x1p100);
    float narrow = overflows ? (value < 0 ? -0x1p100f : 0x1p100f) : (float)value;

    if (IS_DOUBLE && t->type == GEMMD_F64)
        ((double *)t->address)[index] = value;
    else if (IS_DOUBLE && t->type == GEMMD_I64)
        ((int64_t *)t->address)[index] = encode_i64(value);
    else if (IS_DOUBLE && t->type == GEMMD_I32)
        ((int32_t *)t->address)[index] = encode_integer(value, INT32_MAX);
    else if (IS_DOUBLE && t->type == GEMMD_I8)
        ((int8_t *)t->address)[index] = (int8_t)encode_integer(value, INT8_MAX);
    else if (IS_DOUBLE && is_int4(t->type))
        store_code(t->address, 4, index,
                   (uint32_t)(encode_integer(value, 7) + 8) ^ flipped_bits_of(t->type));
    else
        store_code(t->address, type_bits(t->type), index, encode_float(t->type, narrow));
}

KERNEL_INLINE real tensor_get(const struct tensor *tensor, struct place place)
{
    return element_get(tensor, tensor_index(tensor, place));
}

KERNEL_INLINE void tensor_set(const struct tensor *tensor, struct place place, real value)
{
    element_set(tensor, tensor_index(tensor, place), value);
}

#endif
