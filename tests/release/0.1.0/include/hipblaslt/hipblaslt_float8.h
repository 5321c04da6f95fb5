/* The narrow floats as C++ classes. They convert as gemmd's kernels do: to the nearest, ties to
 * even, and the 8-bit ones saturate. Arithmetic on them is done in float. */
#ifndef GEMMD_HIPBLASLT_FLOAT8_H
#define GEMMD_HIPBLASLT_FLOAT8_H

#ifdef __cplusplus

#include <initializer_list>
#include <stdint.h>
#include <type_traits>

#if defined(__HIP__) || defined(__CUDACC__)
#define GEMMD_ON_EITHER_SIDE __attribute__((host)) __attribute__((device))
#else
#define GEMMD_ON_EITHER_SIDE
#endif

namespace gemmd_hipblaslt
{

/* Magnitudes above Largest are the infinity, if there is one, and NaNs. Where Nan is the sign bit
 * alone, there is no negative zero. */
template <typename Code, int FractionBits, int Bias, Code Largest, Code Infinity, Code Nan>
struct format {
    typedef Code code_type;
    static constexpr uint32_t sign_bit = 1u << (8 * sizeof(Code) - 1);
    static constexpr uint32_t f32_infinity = 0x7f800000u, f32_nan = 0x7fc00000u;

    /* Of a finite float, with no limit on the exponent. */
    GEMMD_ON_EITHER_SIDE static uint32_t round_magnitude(uint32_t bits)
    {
        const int above_least = static_cast<int>(bits >> 23) - 127 - (1 - Bias);
        const int dropped = 23 - FractionBits + (above_least < 0 ? -above_least : 0);
        const uint32_t significand = (bits & 0x7fffffu) | 0x800000u;

        if (dropped > 24)
            return 0;

        const uint32_t kept =
            (significand + (1u << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
        return kept + (above_least < 0 ? 0 : static_cast<uint32_t>(above_least) << FractionBits);
    }

    GEMMD_ON_EITHER_SIDE static Code encode(float value)
    {
        uint32_t bits = 0;

        __builtin_memcpy(&bits, &value, sizeof bits);

        const uint32_t sign = bits >> 31 ? sign_bit : 0;
        bits &= 0x7fffffffu;
        if (bits >= f32_infinity)
            return static_cast<Code>(bits == f32_infinity && Infinity != 0 ? sign | Infinity : Nan);

        const uint32_t magnitude = round_magnitude(bits);
        if (magnitude > Largest)
            return static_cast<Code>(sign | (sizeof(Code) == 1 ? Largest : Infinity));
        return static_cast<Code>(magnitude == 0 && Nan == sign_bit ? 0 : sign | magnitude);
    }

    GEMMD_ON_EITHER_SIDE static float from_bits(uint32_t bits)
    {
        float value = 0;

        __builtin_memcpy(&value, &bits, sizeof value);
        return value;
    }

    GEMMD_ON_EITHER_SIDE static float decode(Code code)
    {
        const uint32_t magnitude = code & (sign_bit - 1), sign = code & sign_bit ? 1u << 31 : 0;

        if (code == Nan || magnitude > Largest)
            return from_bits(Infinity != 0 && magnitude == Infinity ? sign | f32_infinity
                                                                    : f32_nan);
        if (magnitude >> FractionBits)
            return from_bits(sign | ((magnitude << (23 - FractionBits)) + ((127u - Bias) << 23)));
        return static_cast<float>(magnitude) * from_bits(sign | (128u - Bias - FractionBits) << 23);
    }
};

template <typename Format> struct narrow_float {
    typename Format::code_type data; /* NOLINT(misc-non-private-member-variables-in-classes) */

    narrow_float() = default;

    template <typename Number,
              typename = typename std::enable_if<std::is_convertible<Number, float>::value>::type>
    GEMMD_ON_EITHER_SIDE narrow_float(Number value)
        : data(Format::encode(static_cast<float>(value)))
    {
    }

    GEMMD_ON_EITHER_SIDE operator float() const
    {
        return Format::decode(data);
    }
};

/* C has this as a plain struct, so braces around a number give its bits here too. */
struct half : narrow_float<format<uint16_t, 10, 15, 0x7bff, 0x7c00, 0x7e00>> {
    using narrow_float::narrow_float;

    half() = default;

    GEMMD_ON_EITHER_SIDE half(std::initializer_list<uint16_t> bits) : narrow_float()
    {
        data = *bits.begin();
    }
};

} // namespace gemmd_hipblaslt

#define GEMMD_FLOAT8(...) \
    gemmd_hipblaslt::narrow_float<gemmd_hipblaslt::format<uint8_t, __VA_ARGS__>>
typedef GEMMD_FLOAT8(3, 7, 0x7e, 0, 0x7f) hipblaslt_f8;
typedef GEMMD_FLOAT8(2, 15, 0x7b, 0x7c, 0x7f) hipblaslt_bf8;
typedef GEMMD_FLOAT8(3, 8, 0x7f, 0, 0x80) hipblaslt_f8_fnuz;
typedef GEMMD_FLOAT8(2, 16, 0x7f, 0, 0x80) hipblaslt_bf8_fnuz;
#undef GEMMD_FLOAT8

#endif

#endif
