// Splits f32 operands into bf16 terms, from any alignment and either layout.
//
// A block has its lines for the whole of k. It packs them as they are while it finds their ranges.
// Only if a line proves very large or very small does it pack them again, shifted, so ordinary
// operands are read once.
#include "kernels/hopper/ptx.cuh"
#include "kernels/hopper/wide/terms_args.h"

namespace
{

// A thread takes runs of 8 elements, which are 16 bytes of each term.
constexpr int RUN = 8, RUNS_PER_K_TILE = TERMS_DEPTH / RUN, RUNS_IN_FLIGHT = 4;
constexpr int K_TILES_AT_ONCE = TERMS_PACK_THREADS / (TERMS_PACK_LINES * RUNS_PER_K_TILE);

// The terms of two elements from here up have products that do not underflow.
constexpr int LOWEST_UNSHIFTED_EXPONENT = -50;

// The bits of magnitudes, which sort as the values do. Less one, a zero sorts last.
struct Extremes {
    uint32_t largest, smallest_less_one;
};

struct Line {
    const float *from;
    uint64_t stride;
    uint32_t length; // 0 in the padding
    unsigned char *to;
};

KERNEL_INLINE void load_run(const Line &line, uint32_t first, float (&values)[RUN])
{
    const float *from = line.from + first * line.stride;

    if (line.stride == 1 && first + RUN <= line.length && uint64_t(from) % 16 == 0) {
        FOR_EACH_INDEX(half, 2)
            reinterpret_cast<float4 *>(values)[half] = reinterpret_cast<const float4 *>(from)[half];
    } else {
        FOR_EACH_INDEX(i, RUN)
            values[i] = first + i < line.length ? from[i * line.stride] : 0;
    }
}

// Each term is the rest rounded to nearest, so the three hold all 24 bits.
KERNEL_INLINE void store_terms(float (&rest)[RUN], unsigned char *to)
{
    FOR_EACH_INDEX(term, TERMS_COUNT) {
        uint32_t pairs[RUN / 2];

        FOR_EACH_INDEX(i, RUN / 2) {
            pairs[i] = pack_pair(true, rest[2 * i], rest[2 * i + 1]);
            rest[2 * i] -= __uint_as_float(pairs[i] << 16);
            rest[2 * i + 1] -= __uint_as_float(pairs[i] & 0xffff0000);
        }
        *reinterpret_cast<uint4 *>(to + term * TERMS_TERM_BYTES) = {pairs[0], pairs[1], pairs[2],
                                                                    pairs[3]};
    }
}

KERNEL_INLINE float power_of_two(int exponent)
{
    return __int_as_float((exponent + 127) << 23);
}

// Packs this thread's runs of a line. A shift may be more than one f32 can hold.
template <int IN_FLIGHT, bool SHIFTS>
KERNEL_INLINE Extremes pack_runs(const Line &line, uint32_t k_tiles, int shift)
{
    const uint32_t first_k = thread_id() % RUNS_PER_K_TILE * RUN;
    Extremes seen = {0, UINT32_MAX};

    NO_UNROLL
    for (uint32_t at = thread_id() / (TERMS_PACK_LINES * RUNS_PER_K_TILE); at < k_tiles;
         at += IN_FLIGHT * K_TILES_AT_ONCE) {
        __align__(16) float values[IN_FLIGHT][RUN];

        FOR_EACH_INDEX(run, IN_FLIGHT)
            load_run(line, (at + run * K_TILES_AT_ONCE) * TERMS_DEPTH + first_k, values[run]);
        FOR_EACH_INDEX(run, IN_FLIGHT) {
            const uint32_t k_tile = at + run * K_TILES_AT_ONCE;

            for (float &value : values[run]) {
                const uint32_t magnitude = __float_as_uint(value) & INT32_MAX;

                seen = {max(seen.largest, magnitude), min(seen.smallest_less_one, magnitude - 1)};
                if (SHIFTS)
                    value = value * power_of_two(shift / 2) * power_of_two(shift - shift / 2);
            }
            if (k_tile < k_tiles)
                store_terms(values[run], line.to + k_tile * TERMS_K_TILE_BYTES);
        }
    }
    return seen;
}

KERNEL_INLINE int16_t exponent_of(uint32_t magnitude)
{
    return int16_t(max(magnitude >> 23, 1u) - 127);
}

KERNEL_INLINE line_range range_of(const Extremes &line)
{
    const int16_t highest = exponent_of(line.largest);
    const int16_t lowest = line.largest ? exponent_of(line.smallest_less_one + 1) : 127;
    const bool is_ordinary = highest <= TERMS_TOP_EXPONENT && lowest >= LOWEST_UNSHIFTED_EXPONENT;
    const bool is_unused = highest == TERMS_SPECIAL_EXPONENT;

    return {int16_t(is_ordinary || is_unused ? 0 : TERMS_TOP_EXPONENT - highest), highest, lowest};
}

// `tile` numbers the line's tile through the whole batch.
KERNEL_INLINE Line line_of(const terms_pack_input &input, uint32_t k, uint32_t tile,
                           uint32_t in_tile)
{
    const uint32_t tiles = (input.lines + TERMS_TILE - 1) / TERMS_TILE, matrix = tile / tiles;
    const place start = {tile % tiles * TERMS_TILE + in_tile, 0, matrix % input.batch,
                         matrix / input.batch};
    const uint64_t k_tiles = (k + TERMS_DEPTH - 1) / TERMS_DEPTH;
    const uint32_t swizzled_run = thread_id() % RUNS_PER_K_TILE ^ in_tile / 2 % RUNS_PER_K_TILE;

    return {reinterpret_cast<const float *>(input.from.address) + tensor_index(&input.from, start),
            input.from.col_stride, start.row < input.lines ? k : 0,
            reinterpret_cast<unsigned char *>(input.to.k_tiles) +
                tile * k_tiles * TERMS_K_TILE_BYTES + in_tile * TERMS_LINE_BYTES +
                swizzled_run * 16};
}

} // namespace

extern "C" __global__ void __launch_bounds__(TERMS_PACK_THREADS, 4)
    hopper_wide_terms_pack(const __grid_constant__ terms_pack_args args)
{
    __shared__ Extremes extremes[TERMS_PACK_LINES];

    if (!args.k)
        return;

    const bool is_b = block_id() >= args.inputs[0].blocks;
    const terms_pack_input &input = args.inputs[is_b];
    const uint32_t in_block = thread_id() / RUNS_PER_K_TILE % TERMS_PACK_LINES;
    const uint32_t index =
        (block_id() - is_b * args.inputs[0].blocks) * TERMS_PACK_LINES + in_block;
    const uint32_t k_tiles = (args.k + TERMS_DEPTH - 1) / TERMS_DEPTH;
    const Line line = line_of(input, args.k, index / TERMS_TILE, index % TERMS_TILE);

    if (thread_id() < TERMS_PACK_LINES)
        extremes[thread_id()] = {0, UINT32_MAX};
    __syncthreads();
    pdl_wait_and_signal(args.signal);

    const Extremes seen = pack_runs<RUNS_IN_FLIGHT, false>(line, k_tiles, 0);
    atomicMax(&extremes[in_block].largest, seen.largest);
    atomicMin(&extremes[in_block].smallest_less_one, seen.smallest_less_one);
    __syncthreads();

    const line_range range = range_of(extremes[in_block]);
    if (thread_id() == in_block * RUNS_PER_K_TILE)
        reinterpret_cast<line_range *>(input.to.ranges)[index] = range;
    if (range.shift)
        pack_runs<RUNS_IN_FLIGHT / 2, true>(line, k_tiles, range.shift);
}
