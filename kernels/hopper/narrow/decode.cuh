// From a chunk of packed weights in shared memory to pairs of 16-bit floats, exactly. Of every 8
// weights in a line, a lane takes the pair that the tensor cores expect of it.
#ifndef KERNELS_HOPPER_NARROW_DECODE_CUH
#define KERNELS_HOPPER_NARROW_DECODE_CUH

#include "kernels/hopper/narrow/catalogue.h"

namespace narrow
{

// A chunk has blocks of 32 along k, and of a line's block a lane has this many pairs.
constexpr int BLOCK_DEPTH = 32, BLOCKS = NARROW_CHUNK_DEPTH / BLOCK_DEPTH, PAIRS = 4;

KERNEL_INLINE uint32_t lane_quarter()
{
    return thread_id() % 4;
}

// In its chunk, a lane has this line and the one 8 below.
KERNEL_INLINE uint32_t lane_line()
{
    return thread_id() / 32 % 4 * 16 + thread_id() % 32 / 4;
}

// A selector's digit with 8 added gives the byte's top bit eight times.
KERNEL_INLINE uint32_t pick_bytes(uint32_t low, uint32_t high, uint32_t selector)
{
    uint32_t picked;

    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(selector));
    return picked;
}

// Leaves the lane's codes of one block at the bottoms of their halves. `line` is the lane's line or
// the one 8 below, which TMA has swizzled alike.
template <int BITS>
KERNEL_INLINE void spread(const unsigned char *line, int block, uint32_t (&codes)[PAIRS])
{
    if constexpr (BITS == 4) {
        const uint4 words = reinterpret_cast<const uint4 *>(line)[block ^ lane_line() / 2 % 4];
        const uint32_t mine = 0x40 + 0x11 * lane_quarter();
        const uint32_t bytes = pick_bytes(pick_bytes(words.x, words.y, mine),
                                          pick_bytes(words.z, words.w, mine), 0x5410);

        FOR_EACH_INDEX(i, PAIRS)
            codes[i] = pick_bytes(bytes & 0x0f0f0f0f, bytes >> 4 & 0x0f0f0f0f, 0x8480 + 0x0101 * i);
    } else if constexpr (BITS == 6) {
        const uint64_t *from = reinterpret_cast<const uint64_t *>(line) + 3 * block;
        const uint64_t middle = from[0] >> 32 | from[1] << 32, late = from[1] >> 32 | from[2] << 32;
        const uint64_t around[PAIRS] = {from[0], middle, late, from[2]};

        FOR_EACH_INDEX(i, PAIRS) {
            const uint32_t pair = around[i] >> (i % 2 * 16 + 12 * lane_quarter());

            codes[i] = pick_bytes(pair, pair << 2, 0x0500) & 0x003f003f;
        }
    } else {
        FOR_EACH_INDEX(i, PAIRS) {
            const uint16_t *sixteen = reinterpret_cast<const uint16_t *>(
                line + ((2 * block + i / 2) ^ lane_line() % 8) * 16);

            codes[i] = pick_bytes(sixteen[i % 2 * 4 + lane_quarter()], 0, 0x4140);
        }
    }
}

template <bool IN_F16> KERNEL_INLINE uint32_t multiply_pairs(uint32_t a, uint32_t b)
{
    uint32_t product;

    if constexpr (IN_F16)
        asm("mul.f16x2 %0, %1, %2;" : "=r"(product) : "r"(a), "r"(b));
    else
        asm("mul.bf16x2 %0, %1, %2;" : "=r"(product) : "r"(a), "r"(b));
    return product;
}

// All ones in each half where they are equal. Codes compare as the subnormals that they look like.
KERNEL_INLINE uint32_t equal_halves(uint32_t a, uint32_t b)
{
    uint32_t mask;

    asm("set.eq.u32.f16x2 %0, %1, %2;" : "=r"(mask) : "r"(a), "r"(b));
    return mask;
}

// A lane's weights of one chunk, in the order of the tensor cores' registers.
struct Weights {
    uint32_t at[BLOCKS][PAIRS][2];
};

template <int BITS, bool IN_F16>
KERNEL_INLINE uint32_t decode_pair(const narrow_decoding &how, uint32_t codes)
{
    const uint32_t pair =
        multiply_pairs<IN_F16>((codes * how.shifter + how.sign_carry) & how.mask, how.rebias);

    if constexpr (BITS < 8)
        return pair;
    else
        return pair | (equal_halves(codes & how.special_mask, how.special_code) & how.special_bits);
}

template <int BITS, bool IN_F16>
KERNEL_INLINE void decode_chunk(const narrow_decoding &how, const unsigned char *chunk,
                                Weights &weights)
{
    constexpr int PITCH = NARROW_CHUNK_DEPTH / 8 * BITS;

    FOR_EACH_INDEX(block, BLOCKS) {
        FOR_EACH_INDEX(below, 2) {
            uint32_t codes[PAIRS];

            spread<BITS>(chunk + (lane_line() + 8 * below) * PITCH, block, codes);
            FOR_EACH_INDEX(i, PAIRS)
                weights.at[block][i][below] = decode_pair<BITS, IN_F16>(how, codes[i]);
        }
    }
}

} // namespace narrow

#endif
