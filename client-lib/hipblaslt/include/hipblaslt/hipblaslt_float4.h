/* Two FP4 values as a C++ class, and the code that FP6's classes share with it. The elements are
 * packed as a matrix's are, so an array of these classes is a matrix of that type. */
#ifndef GEMMD_HIPBLASLT_FLOAT4_H
#define GEMMD_HIPBLASLT_FLOAT4_H

#ifdef __cplusplus

#include <stddef.h>

#include "hipblaslt_float8.h"

#define HIPBLASLT_USE_FP4

namespace gemmd_hipblaslt
{

enum class rounding_mode {
    standard,
    stochastic
};

/* A format of fewer than 8 bits, in which every code is a finite number. It converts as gemmd's
 * kernels do: infinities saturate too, and a NaN gives 0. */
template <unsigned Bits, int FractionBits, int Bias> struct finite_format {
    static constexpr unsigned bits = Bits;
    static constexpr uint32_t sign_bit = 1u << (Bits - 1), largest = sign_bit - 1;
    typedef format<uint8_t, FractionBits, Bias, largest, 0, 0xff> magnitudes;

    GEMMD_ON_EITHER_SIDE static float decode(uint32_t code)
    {
        const float magnitude = magnitudes::decode(static_cast<uint8_t>(code & largest));

        return code & sign_bit ? -magnitude : magnitude;
    }

    /* As HIP does, this adds the highest random bits to the bits that a float has beyond the
     * format's, and rounds up if the sum carries. The magnitude is below the largest. */
    GEMMD_ON_EITHER_SIDE static uint32_t round_stochastically(float magnitude, uint32_t random)
    {
        constexpr int dropped = 23 - FractionBits;
        const uint32_t nearest = magnitudes::encode(magnitude);
        const uint32_t below = decode(nearest) > magnitude ? nearest - 1 : nearest;
        const float excess = (magnitude - decode(below)) / (decode(below + 1) - decode(below));
        const uint32_t dropped_bits = static_cast<uint32_t>(excess * (1u << dropped));

        return below + ((dropped_bits + (random >> (32 - dropped))) >> dropped);
    }

    GEMMD_ON_EITHER_SIDE static uint32_t encode(float value, rounding_mode mode, uint32_t random)
    {
        const uint32_t sign = __builtin_copysignf(1, value) < 0 ? sign_bit : 0;
        const float magnitude = __builtin_fabsf(value);

        if (__builtin_isnan(value))
            return 0;
        if (magnitude >= decode(largest))
            return sign | largest;
        return sign | (mode == rounding_mode::stochastic ? round_stochastically(magnitude, random)
                                                         : magnitudes::encode(magnitude));
    }
};

/* A constructor's argument for the element at Index. It takes a number of any type, as a float. */
template <size_t Index> struct element_value {
    float value; /* NOLINT(misc-non-private-member-variables-in-classes) */

    template <typename Number,
              typename = typename std::enable_if<std::is_convertible<Number, float>::value>::type>
    GEMMD_ON_EITHER_SIDE element_value(Number number) : value(static_cast<float>(number))
    {
    }
};

/* Storage has the one data member, under hipBLASLt's name for it. Indices count the elements from
 * 0. Element e starts at bit e * Format::bits, lowest bits first. */
template <typename Storage, typename Format, size_t... Indices> struct packed_floats : Storage {
    static constexpr size_t packed_size = sizeof...(Indices);
    static_assert(8 * sizeof(Storage) == packed_size * Format::bits, "the elements fill the bytes");

    packed_floats() = default;

    /* All the elements are rounded with the same random bits. */
    GEMMD_ON_EITHER_SIDE explicit packed_floats(element_value<Indices>... values,
                                                rounding_mode mode = rounding_mode::standard,
                                                uint32_t random = 0)
        : Storage()
    {
        const uint32_t codes[] = {Format::encode(values.value, mode, random)...};
        unsigned char bytes[sizeof(Storage) + 1] = {};

        for (size_t index = 0; index < packed_size; index++) {
            const size_t bit = index * Format::bits;
            const uint32_t shifted = codes[index] << bit % 8;

            bytes[bit / 8] |= static_cast<unsigned char>(shifted);
            bytes[bit / 8 + 1] |= static_cast<unsigned char>(shifted >> 8);
        }
        __builtin_memcpy(static_cast<Storage *>(this), bytes, sizeof(Storage));
    }

    /* Every element gets the value. */
    GEMMD_ON_EITHER_SIDE explicit packed_floats(element_value<0> all,
                                                rounding_mode mode = rounding_mode::standard,
                                                uint32_t random = 0)
        : packed_floats(element_value<Indices>(all.value)..., mode, random)
    {
    }

    /* It is 0 past the last element. */
    GEMMD_ON_EITHER_SIDE float castElement(size_t index) const
    {
        unsigned char bytes[sizeof(Storage) + 1] = {};
        const size_t bit = index * Format::bits;

        if (index >= packed_size)
            return 0;
        __builtin_memcpy(bytes, static_cast<const Storage *>(this), sizeof(Storage));
        return Format::decode(static_cast<uint32_t>(bytes[bit / 8 + 1] << 8 | bytes[bit / 8]) >>
                              bit % 8);
    }

    GEMMD_ON_EITHER_SIDE operator float() const
    {
        return castElement(0);
    }

    /* GCC from 13 objects if a float becomes a _Float16 implicitly; other compilers take that way.
     * As a template, this does not make conversions to other types ambiguous. */
#if defined(__FLT16_MANT_DIG__) && __GNUC__ >= 13 && !defined(__CUDACC__)
    template <typename Half,
              typename = typename std::enable_if<std::is_same<Half, _Float16>::value>::type>
    operator Half() const
    {
        return static_cast<Half>(castElement(0));
    }
#endif
};

#if __cplusplus < 201703L
template <typename Storage, typename Format, size_t... Indices>
constexpr size_t packed_floats<Storage, Format, Indices...>::packed_size;
#endif

struct fp4_storage {
    uint8_t __x;
};

} // namespace gemmd_hipblaslt

/* The elements are E2M1, and the first is in the low half of the byte. */
struct hipblaslt_f4x2
    : gemmd_hipblaslt::packed_floats<gemmd_hipblaslt::fp4_storage,
                                     gemmd_hipblaslt::finite_format<4, 1, 1>, 0, 1> {
    typedef gemmd_hipblaslt::rounding_mode hip_f4_rounding_mode;
    using packed_floats::packed_floats;

    hipblaslt_f4x2() = default;
};

#endif

#endif
