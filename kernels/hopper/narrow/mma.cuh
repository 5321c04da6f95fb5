// The ways to add a chunk's products to a warpgroup's accumulators, one for each kind of scaling.
// Each has fetch(), which starts loading a chunk's scales, take(), which keeps those and fetches
// the next, and add().
#ifndef KERNELS_HOPPER_NARROW_MMA_CUH
#define KERNELS_HOPPER_NARROW_MMA_CUH

#include "kernels/hopper/narrow/scales.cuh"
#include "kernels/hopper/narrow/wgmma.cuh"

namespace narrow
{

// Where a lane's accumulator i lies: its token, and whether it is in the line 8 below.
KERNEL_INLINE uint32_t token_of(int i)
{
    return i / 4 * 8 + 2 * lane_quarter() + i % 2;
}

KERNEL_INLINE int is_below(int i)
{
    return i / 2 % 2;
}

// SPAN blocks from `first`. `tokens` is the address of the chunk's.
template <bool IN_F16, int SPAN, int COUNT>
KERNEL_INLINE void multiply_blocks(const Weights &weights, uint32_t tokens, int first, bool adds,
                                   float (&acc)[COUNT])
{
    constexpr int BOX_STEPS = NARROW_TOKEN_BOX_DEPTH / 16, BOX_BYTES = 2 * COUNT * BOX_STEPS * 32;

    begin_products(acc);
    FOR_EACH_INDEX(i, 2 * SPAN) {
        const int step = 2 * first + i;
        const auto *pairs = weights.at[step / 2] + step % 2 * 2;

        wgmma<IN_F16>(acc, pairs[0][0], pairs[0][1], pairs[1][0], pairs[1][1],
                      smem_descriptor(tokens, step / BOX_STEPS * BOX_BYTES + step % BOX_STEPS * 32),
                      adds || i > 0);
    }
    await_products(acc);
}

template <int TOKENS, bool F16> struct Unscaled {
    static constexpr bool IN_F16 = F16;

    __device__ __forceinline__ Unscaled(const narrow_args &, const Chunk &)
    {
    }

    __device__ __forceinline__ void fetch(const narrow_args &)
    {
    }

    __device__ __forceinline__ void take(const narrow_args &, uint32_t)
    {
    }

    __device__ __forceinline__ void add(const narrow_args &, Weights &weights, uint32_t tokens,
                                        float (&acc)[TOKENS / 2]) const
    {
        multiply_blocks<IN_F16, BLOCKS>(weights, tokens, 0, true, acc);
    }
};

// In this form, the instruction that uses it selects the half at no cost.
KERNEL_INLINE uint32_t half_twice(uint32_t halves, bool high)
{
    uint32_t twice;

    if (high)
        asm("{ .reg .b16 l, h;\nmov.b32 {l, h}, %1;\nmov.b32 %0, {h, h}; }"
            : "=r"(twice)
            : "r"(halves));
    else
        asm("{ .reg .b16 l, h;\nmov.b32 {l, h}, %1;\nmov.b32 %0, {l, l}; }"
            : "=r"(twice)
            : "r"(halves));
    return twice;
}

template <int TOKENS> struct ScalingWeights {
    static constexpr bool IN_F16 = false;

    LineScales lines;
    uint32_t scales[BLOCKS];

    __device__ __forceinline__ ScalingWeights(const narrow_args &args, const Chunk &chunk)
        : lines(args, chunk)
    {
    }

    __device__ __forceinline__ void fetch(const narrow_args &args)
    {
        lines.fetch(GEMMD_UE8M0, lines.column(args));
    }

    __device__ __forceinline__ void take(const narrow_args &args, uint32_t step)
    {
        const uint32_t mine = powers_of_two(lines.codes[0], lines.codes[1]);

        FOR_EACH_INDEX(block, BLOCKS)
            scales[block] = of_block(mine, block);
        lines.k += step;
        fetch(args);
    }

    __device__ __forceinline__ void add(const narrow_args &, Weights &weights, uint32_t tokens,
                                        float (&acc)[TOKENS / 2]) const
    {
        FOR_EACH_INDEX(block, BLOCKS) {
            FOR_EACH_INDEX(i, 2 * PAIRS) {
                uint32_t &pair = weights.at[block][i / 2][i % 2];

                pair = multiply_pairs<false>(pair, half_twice(scales[block], i % 2));
            }
        }
        multiply_blocks<false, BLOCKS>(weights, tokens, 0, true, acc);
    }
};

// Of the tokens' scales, only f32 ones of whole chunks come this far, and none beside f16.
template <int TOKENS, bool F16> struct ScalingAccumulators {
    static constexpr bool IN_F16 = F16;
    static constexpr int SCALES_PER_LANE = (TOKENS + 31) / 32;

    LineScales lines;
    ScaleFetcher<SCALES_PER_LANE, 32> tokens;
    float line_scales[2], token_scales[SCALES_PER_LANE];

    __device__ __forceinline__ ScalingAccumulators(const narrow_args &args, const Chunk &chunk)
        : lines(args, chunk), tokens(args.token_conversion, chunk.origin.row + thread_id() % 32,
                                     args.matmul.m, chunk.origin)
    {
    }

    __device__ __forceinline__ void fetch(const narrow_args &args)
    {
        lines.fetch(args.weight_conversion.scales.type, lines.column(args));
        if (!IN_F16 && args.token_conversion.scales.type == GEMMD_F32)
            tokens.fetch(GEMMD_F32,
                         tokens.column_of(args.token_conversion, lines.k, args.matmul.k));
    }

    // A block beyond k gets 1, so that an infinite scale makes no NaN of its zeros.
    __device__ __forceinline__ void take(const narrow_args &args, uint32_t step)
    {
        const uint32_t depth = args.matmul.k,
                       powers = powers_of_two(lines.codes[0], lines.codes[1]);

        FOR_EACH_INDEX(i, 2) {
            const float scale = args.weight_conversion.scales.type == GEMMD_UE8M0
                                    ? decode_bf16(powers >> 16 * i)
                                    : decode_f32(lines.codes[i]);

            line_scales[i] = lines.k < depth ? scale : 1;
        }
        FOR_EACH_INDEX(i, SCALES_PER_LANE)
            token_scales[i] =
                lines.k - lines.k % NARROW_CHUNK_DEPTH < depth ? decode_f32(tokens.codes[i]) : 1;
        lines.k += step;
        fetch(args);
    }

    template <int SPAN>
    __device__ __forceinline__ void add_spans(const Weights &weights, uint32_t chunk_tokens,
                                              float (&acc)[TOKENS / 2]) const
    {
        UNROLL
        for (int first = 0; first < BLOCKS; first += SPAN) {
            const float upper = of_block(line_scales[0], first),
                        lower = of_block(line_scales[1], first);
            float part[TOKENS / 2];

            multiply_blocks<IN_F16, SPAN>(weights, chunk_tokens, first, false, part);
            FOR_EACH_INDEX(column, TOKENS / 4) {
                const int i = column / 2 * 4 + column % 2;
                const float token =
                    IN_F16 ? 1 : __shfl_sync(WHOLE_WARP, token_scales[i / 16], token_of(i));

                acc[i] += part[i] * (upper * token);
                acc[i + 2] += part[i + 2] * (lower * token);
            }
        }
    }

    __device__ __forceinline__ void add(const narrow_args &args, Weights &weights,
                                        uint32_t chunk_tokens, float (&acc)[TOKENS / 2]) const
    {
        if (args.scaling == NARROW_SCALES_ACC_PER_128)
            add_spans<BLOCKS>(weights, chunk_tokens, acc);
        else
            add_spans<1>(weights, chunk_tokens, acc);
    }
};

} // namespace narrow

#endif
