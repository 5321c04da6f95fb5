/* The number formats, for every kernel. Stores round to nearest, ties to even. */
#ifndef KERNELS_COMMON_FORMATS_H
#define KERNELS_COMMON_FORMATS_H

#include <gemmd/types.h>

#include "kernels/common/target.h"

#define F32_SIGN 0x80000000u
#define F32_INFINITY 0x7f800000u
#define F32_NAN 0x7fc00000u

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

/* The formats that most requests use, which get unrolled code of their own:
 * X(constant, name, C type of its storage). */
#define COMMON_FORMAT_LIST(X)   \
    X(GEMMD_F32, f32, uint32_t) \
    X(GEMMD_F16, f16, uint16_t) \
    X(GEMMD_BF16, bf16, uint16_t)

enum specials {
    NO_SPECIALS,
    IEEE_SPECIALS,
    LAST_CODE_IS_NAN,
    NEGATIVE_ZERO_IS_NAN,
};

/* Floats of 8 bits or fewer: X(constant, bits, bits of fraction, bias, specials). */
#define MINIFLOAT_LIST(X)                              \
    X(GEMMD_E4M3, 8, 3, 7, LAST_CODE_IS_NAN)           \
    X(GEMMD_E5M2, 8, 2, 15, IEEE_SPECIALS)             \
    X(GEMMD_E4M3_FNUZ, 8, 3, 8, NEGATIVE_ZERO_IS_NAN)  \
    X(GEMMD_E5M2_FNUZ, 8, 2, 16, NEGATIVE_ZERO_IS_NAN) \
    X(GEMMD_E2M3, 6, 3, 1, NO_SPECIALS)                \
    X(GEMMD_E3M2, 6, 2, 3, NO_SPECIALS)                \
    X(GEMMD_E2M1, 4, 1, 1, NO_SPECIALS)

struct minifloat {
    uint32_t bits, fraction_bits, bias;
    enum specials specials;
};

/* For any other type, `bits` is 0. */
KERNEL_INLINE struct minifloat minifloat_of(gemmd_type type)
{
    struct minifloat format = {0, 0, 0, NO_SPECIALS};

#define AS_TEST(constant, ...)                  \
    if (type == (constant)) {                   \
        struct minifloat found = {__VA_ARGS__}; \
        format = found;                         \
    }
    MINIFLOAT_LIST(AS_TEST)
#undef AS_TEST
    return format;
}

KERNEL_INLINE bool is_int4(gemmd_type type)
{
    return type == GEMMD_I4 || type == GEMMD_I4_BIASED;
}

KERNEL_INLINE uint32_t type_bits(gemmd_type type)
{
    if (type == GEMMD_F32 || type == GEMMD_I32 || type == GEMMD_TF32)
        return 32;
    if (type == GEMMD_F16 || type == GEMMD_BF16)
        return 16;
    if (type == GEMMD_F64 || type == GEMMD_C32 || type == GEMMD_I64)
        return 64;
    if (type == GEMMD_C64)
        return 128;
    if (is_int4(type))
        return 4;
    return minifloat_of(type).bits ? minifloat_of(type).bits : 8;
}

/* The types that integer weights may have. */
KERNEL_INLINE bool is_narrow_integer(gemmd_type type)
{
    return is_int4(type) || type == GEMMD_I8;
}

KERNEL_INLINE bool is_integer_type(gemmd_type type)
{
    return is_narrow_integer(type) || type == GEMMD_I32 || type == GEMMD_I64;
}

/* For a narrow integer. Flipping these bits of a code makes it the value plus 8, or plus 128. */
KERNEL_INLINE uint32_t flipped_bits_of(gemmd_type type)
{
    return type == GEMMD_I4_BIASED ? 0 : type == GEMMD_I4 ? 0x8 : 0x80;
}

/* The code's other bits must be 0. */
KERNEL_INLINE float decode_narrow_integer(gemmd_type type, uint32_t code)
{
    return (float)((int32_t)(code ^ flipped_bits_of(type)) - (is_int4(type) ? 0x8 : 0x80));
}

KERNEL_INLINE uint32_t minifloat_sign(struct minifloat format)
{
    return (1u << format.bits) / 2;
}

/* The code of the largest finite value. */
KERNEL_INLINE uint32_t minifloat_largest(struct minifloat format)
{
    uint32_t last = minifloat_sign(format) - 1;

    if (format.specials == IEEE_SPECIALS)
        return last - (1u << format.fraction_bits);
    return format.specials == LAST_CODE_IS_NAN ? last - 1 : last;
}

KERNEL_INLINE float power_of_two(uint32_t biased_exponent)
{
    return f32_of_bits(biased_exponent << 23);
}

KERNEL_INLINE float decode_minifloat(struct minifloat format, uint32_t code)
{
    uint32_t magnitude = code & (minifloat_sign(format) - 1);
    uint32_t exponent = magnitude >> format.fraction_bits ? magnitude >> format.fraction_bits : 1;
    float value = (float)(magnitude - ((exponent - 1) << format.fraction_bits)) *
                  power_of_two(127 + exponent - format.bias - format.fraction_bits);
    bool is_infinite =
        format.specials == IEEE_SPECIALS && magnitude == minifloat_largest(format) + 1;

    if (magnitude > minifloat_largest(format) ||
        (format.specials == NEGATIVE_ZERO_IS_NAN && code == minifloat_sign(format)))
        value = f32_of_bits(is_infinite ? F32_INFINITY : F32_NAN);
    return code == magnitude ? value : -value;
}

/* Finite values saturate. An infinity that the format lacks becomes its NaN, or saturates if it has
 * no NaN either; there a NaN becomes 0. */
KERNEL_INLINE uint32_t encode_minifloat(struct minifloat format, float value)
{
    uint32_t bits = bits_of_f32(value) & ~F32_SIGN, dropped = 23 - format.fraction_bits;
    uint32_t sign = bits_of_f32(value) == bits ? 0 : minifloat_sign(format);
    uint32_t rebiased = bits - ((127 - format.bias) << 23);
    uint32_t code = (rebiased + (1u << (dropped - 1)) - 1 + (rebiased >> dropped & 1)) >> dropped;
    /* Adding this makes the hardware round to multiples of the subnormals' spacing. */
    float aligner = power_of_two(128 - format.bias + dropped);

    if (bits < bits_of_f32(power_of_two(128 - format.bias)))
        code = bits_of_f32(f32_of_bits(bits) + aligner) - bits_of_f32(aligner);
    if (code > minifloat_largest(format))
        code = minifloat_largest(format);
    if (format.specials == NEGATIVE_ZERO_IS_NAN)
        return bits >= F32_INFINITY ? minifloat_sign(format) : (code ? code | sign : 0);
    if (bits > F32_INFINITY)
        return format.specials == NO_SPECIALS ? 0 : minifloat_sign(format) - 1;
    return sign | (bits == F32_INFINITY && format.specials != NO_SPECIALS ? code + 1 : code);
}

KERNEL_INLINE float decode_ue8m0(uint32_t code)
{
    if (code == 0xff)
        return f32_of_bits(F32_NAN);
    return code ? power_of_two(code) : 0x1p-127f;
}

/* Saturates, and turns a NaN into 0. */
KERNEL_INLINE int32_t encode_integer(double value, double largest)
{
    if (value >= largest)
        return (int32_t)largest;
    if (value > -largest - 1)
        return (int32_t)target_round(value);
    return value < 0 ? (int32_t)(-largest - 1) : 0;
}

KERNEL_INLINE int64_t encode_i64(double value)
{
    if (value >= 0x1p63)
        return INT64_MAX;
    if (value > -0x1p63)
        return (int64_t)target_round(value);
    return value < 0 ? INT64_MIN : 0;
}

/* Any format that f32 holds exactly. TF32 lies in the upper bits of an f32. */
KERNEL_INLINE float decode_float(gemmd_type type, uint32_t code)
{
    if (type == GEMMD_F32 || type == GEMMD_TF32)
        return decode_f32(code);
    if (type == GEMMD_F16)
        return decode_f16(code);
    if (type == GEMMD_BF16)
        return decode_bf16(code);
    return type == GEMMD_UE8M0 ? decode_ue8m0(code) : decode_minifloat(minifloat_of(type), code);
}

/* TF32 is truncated, as tensor cores do it. */
KERNEL_INLINE uint32_t encode_float(gemmd_type type, float value)
{
    if (type == GEMMD_F32)
        return encode_f32(value);
    if (type == GEMMD_TF32)
        return (bits_of_f32(value) & ~F32_SIGN) > F32_INFINITY ? F32_NAN
                                                               : bits_of_f32(value) & ~0x1fffu;
    if (type == GEMMD_F16)
        return encode_f16(value);
    return type == GEMMD_BF16 ? encode_bf16(value) : encode_minifloat(minifloat_of(type), value);
}

/* The larger magnitude of the two. Comparing bits lets a NaN win, where fmaxf() would drop it. */
KERNEL_INLINE float max_magnitude(float a, float b)
{
    uint32_t x = bits_of_f32(a) & ~F32_SIGN, y = bits_of_f32(b) & ~F32_SIGN;

    return f32_of_bits(x > y ? x : y);
}

#endif
