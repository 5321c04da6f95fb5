/* The number formats, for every kernel. Stores round to nearest, ties to even. */
#ifndef KERNELS_COMMON_FORMATS_H
#define KERNELS_COMMON_FORMATS_H

#include <gemmd/types.h>

#include "kernels/common/target.h"

#define F32_SIGN 0x80000000u
#define F32_INFINITY 0x7f800000u

union f32_view {
    float value;
    uint32_t bits;
};

KERNEL_INLINE uint32_t bits_of_f32(float value)
{
    union f32_view view;

    view.value = value;
    return view.bits;
}

KERNEL_INLINE float f32_of_bits(uint32_t bits)
{
    union f32_view view;

    view.bits = bits;
    return view.value;
}

KERNEL_INLINE float decode_f32(uint32_t code)
{
    return f32_of_bits(code);
}

KERNEL_INLINE uint32_t encode_f32(float value)
{
    return bits_of_f32(value);
}

KERNEL_INLINE float decode_bf16(uint32_t code)
{
    return f32_of_bits(code << 16);
}

KERNEL_INLINE uint32_t encode_bf16(float value)
{
    uint32_t bits = bits_of_f32(value);
    uint32_t rounded = bits + 0x7fffu + (bits >> 16 & 1);

    return (bits & ~F32_SIGN) > F32_INFINITY ? 0x7fffu : rounded >> 16;
}

KERNEL_INLINE float decode_f16(uint32_t code)
{
    uint32_t magnitude = code & 0x7fffu;
    uint32_t normal = (magnitude << 13) + ((127u - 15u) << 23);
    uint32_t bits = magnitude < 0x0400u ? bits_of_f32((float)magnitude * 0x1p-24f) : normal;

    if (magnitude >= 0x7c00u)
        bits |= F32_INFINITY;
    return f32_of_bits(bits | (code & 0x8000u) << 16);
}

KERNEL_INLINE uint32_t encode_f16(float value)
{
    uint32_t magnitude = bits_of_f32(value) & ~F32_SIGN;
    uint32_t code = (magnitude - ((127u - 15u) << 23) + 0xfffu + (magnitude >> 13 & 1)) >> 13;

    /* Adding 0.5 makes the hardware round to multiples of 2^-24, the subnormals' spacing. */
    if (magnitude < bits_of_f32(0x1p-14f))
        code = bits_of_f32(f32_of_bits(magnitude) + 0.5f) - bits_of_f32(0.5f);
    if (magnitude >= bits_of_f32(65520.0f))
        code = magnitude > F32_INFINITY ? 0x7fffu : 0x7c00u;
    return code | (bits_of_f32(value) & F32_SIGN) >> 16;
}

/* The types that kernels compute on: X(constant, name, C type of its storage). */
#define NUMBER_FORMAT_LIST(X)   \
    X(GEMMD_F32, f32, uint32_t) \
    X(GEMMD_F16, f16, uint16_t) \
    X(GEMMD_BF16, bf16, uint16_t)

KERNEL_INLINE uint32_t type_bytes(gemmd_type type)
{
#define AS_TEST(constant, name, storage) \
    if (type == (constant))              \
        return sizeof(storage);
    NUMBER_FORMAT_LIST(AS_TEST)
#undef AS_TEST
    return 1;
}

/* The larger magnitude of the two. Comparing bits lets a NaN win, where fmaxf() would drop it. */
KERNEL_INLINE float max_magnitude(float a, float b)
{
    uint32_t x = bits_of_f32(a) & ~F32_SIGN, y = bits_of_f32(b) & ~F32_SIGN;

    return f32_of_bits(x > y ? x : y);
}

#endif
