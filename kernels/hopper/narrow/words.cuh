// The formats of the quantised kernels. Each turns a word of weights into pairs of 16-bit floats,
// exactly but for a power of two. The order of k is free as long as the tokens have the same, so
// the weights are paired as is cheapest, and pair_tokens() follows that.
#ifndef KERNELS_HOPPER_NARROW_WORDS_CUH
#define KERNELS_HOPPER_NARROW_WORDS_CUH

#include "kernels/hopper/narrow/decode.cuh"
#include "kernels/hopper/narrow/quantised.h"

namespace narrow
{

// 2^exponent, twice.
template <bool F16> __host__ __device__ constexpr uint32_t pair_of_power(int exponent)
{
    return 0x10001u * (F16 ? (exponent + 15) << 10 : (exponent + 127) << 7);
}

constexpr uint32_t BOTH_SIGNS = 0x80008000;

template <bool F16> KERNEL_INLINE uint32_t multiply_add_pairs(uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t result;

    if constexpr (F16)
        asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
    else
        asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
    return result;
}

// (word & mask) ^ flip. Left to itself, the compiler takes two instructions for two constants.
KERNEL_INLINE uint32_t mask_and_flip(uint32_t word, uint32_t mask, uint32_t flip)
{
    uint32_t result;

    asm("lop3.b32 %0, %1, %2, %3, 0x6a;" : "=r"(result) : "r"(word), "r"(mask), "r"(flip));
    return result;
}

// The mask's bits of the first, and the rest of the second.
KERNEL_INLINE uint32_t select_bits(uint32_t first, uint32_t second, uint32_t mask)
{
    uint32_t result;

    asm("lop3.b32 %0, %1, %2, %3, 0xe4;" : "=r"(result) : "r"(first), "r"(second), "r"(mask));
    return result;
}

// What the integer 1 is decoded to.
__host__ __device__ constexpr float decoded_unit(bool in_f16)
{
    return 1.0f / (1 << -DECODED_INTEGER_EXPONENT(in_f16));
}

// For integers that start at these bits of the low and the high half.
template <bool F16, int BITS, int LOW, int HIGH>
KERNEL_INLINE uint32_t decode_integers(const integer_decoding &how, uint32_t word)
{
    constexpr uint32_t MASK = ((1 << BITS) - 1) * (1 << LOW | 0x10000 << HIGH);

    return multiply_add_pairs<F16>(mask_and_flip(word, MASK, how.flips), how.factors, how.offsets);
}

// Those of a byte's low and high nibble, or of the whole byte.
struct Flips {
    uint32_t low, high;
};

template <bool F16, int WIDTH> struct Integers {
    static constexpr bool IN_F16 = F16, MAY_HAVE_ZEROS = true;
    static constexpr int BITS = WIDTH, PAIRS = 16 / BITS;
    // A decoded weight is the true one times 2^EXPONENT.
    static constexpr int EXPONENT = DECODED_INTEGER_EXPONENT(F16);

    // With the factors and offsets as constants, since the loop has no registers to spare.
    template <int SHIFT> KERNEL_INLINE uint32_t pair_at(uint32_t word, uint32_t flips)
    {
        constexpr uint32_t OFFSETS =
            F16 ? pair_of_power<true>(10 - SHIFT) | 0x10001u << (BITS - 1 + SHIFT)
                : pair_of_power<false>(EXPONENT + BITS - 1);

        return decode_integers<F16, BITS, SHIFT, SHIFT>(
            {flips, pair_of_power<F16>((F16 ? 0 : 127) - SHIFT), BOTH_SIGNS | OFFSETS}, word);
    }

    // Pair i has the weights i and i + PAIRS.
    KERNEL_INLINE uint32_t pair(const Flips &flips, uint32_t word, int i)
    {
        const uint32_t bytes = word >> i * BITS / 8 * 8;

        return i * BITS % 8 ? pair_at<4>(bytes, flips.high) : pair_at<0>(bytes, flips.low);
    }
};

// A code's magnitude goes to the lowest bits of the exponent and the highest of the fraction, which
// serves its subnormal too.
template <bool F16> struct Fp4 {
    static constexpr bool IN_F16 = F16, MAY_HAVE_ZEROS = false;
    static constexpr int BITS = 4, PAIRS = 4, EXPONENT = DECODED_FP4_EXPONENT(F16);

    KERNEL_INLINE uint32_t pair(const Flips &, uint32_t word, int i)
    {
        if constexpr (F16)
            return ((i < 3 ? word << (9 - 4 * i) : word >> 3) & 0x0e000e00) |
                   (word << (12 - 4 * i) & BOTH_SIGNS);

        // The magnitudes of a byte's two codes move apart from their signs, and neither meets the
        // other.
        const uint32_t apart = i < 2 ? select_bits(word << 8, word << 2, 0x88008800)
                                     : select_bits(word, word >> 6, 0x88008800);

        return multiply_pairs<false>((i % 2 ? apart : apart << 4) & 0x81c081c0,
                                     pair_of_power<false>(126));
    }
};

// From the tokens that meet one word of weights, as they are stored.
template <int PAIRS>
KERNEL_INLINE void pair_tokens(const uint32_t (&stored)[PAIRS], uint32_t (&pairs)[PAIRS])
{
    FOR_EACH_INDEX(i, PAIRS)
        pairs[i] = pick_bytes(stored[i / 2], stored[(i + PAIRS) / 2], i % 2 ? 0x7632 : 0x5410);
}

} // namespace narrow

#endif
