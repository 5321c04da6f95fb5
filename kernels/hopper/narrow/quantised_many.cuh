// The quantised kernels' mainloop for many tokens. A warpgroup has half of the lines. It scales
// their weights in 16 bits and passes them to wgmma as the register operand, so a lane must pick
// out the pairs that wgmma expects of it.
#ifndef KERNELS_HOPPER_NARROW_QUANTISED_MANY_CUH
#define KERNELS_HOPPER_NARROW_QUANTISED_MANY_CUH

#include "kernels/hopper/narrow/mma.cuh"
#include "kernels/hopper/narrow/quantised_tile.cuh"
#include "kernels/hopper/narrow/words.cuh"

namespace narrow
{

template <int TOKENS, typename Format> struct WeightScalingLoop {
    static constexpr bool F16 = Format::IN_F16;
    static constexpr int BITS = Format::BITS, LINE_BYTES = QUANTISED_LINE_BYTES(BITS, TOKENS);
    // The blocks of 32 that meet one box of tokens.
    static constexpr int BOX_BLOCKS = NARROW_TOKEN_BOX_DEPTH / BLOCK_DEPTH;

    const quantised_args &args;
    const uint32_t line = thread_id() / 128 * NARROW_CHUNK_LINES + lane_line();
    // With TMA's swizzle of the line's first 16 bytes.
    const uint32_t weights_at = opaque(QUANTISED_TOKEN_BYTES(BITS, TOKENS) + line * LINE_BYTES +
                                       line * LINE_BYTES / 128 % (LINE_BYTES / 16) * 16);
    const uint32_t scales_at = opaque(args.scales_offset + 4 * (line + line % 8));
    // It takes the lane's pair of every 8 weights to the low bytes of both halves.
    const uint32_t selector =
        opaque(BITS == 4 ? 0x0101 * lane_quarter() : 0x0100 + 0x0202 * lane_quarter());

    __device__ __forceinline__ void decode(uint32_t stage, int block, int below, uint32_t both,
                                           uint32_t (&pairs)[PAIRS]) const
    {
        uint32_t words[BITS / 4][4];

        FOR_EACH_INDEX(i, BITS / 4)
            load_words((weights_at ^ (block * BITS / 4 + i) * 16) + stage + below * 8 * LINE_BYTES,
                       words[i]);
        FOR_EACH_INDEX(i, PAIRS) {
            const uint32_t *eight = &words[0][0] + i * BITS / 4;
            const uint32_t codes = pick_bytes(eight[0], eight[BITS / 8], selector);

            pairs[i] = multiply_add_pairs<F16>(
                decode_integers<F16, BITS, 0, 8 - BITS>(args.decoding, codes),
                half_twice(both, false), half_twice(both, true));
        }
    }

    // It returns while these products run, but once those before them have ended.
    __device__ __forceinline__ void multiply_box(uint32_t stage, int box,
                                                 float (&acc)[TOKENS / 2]) const
    {
        uint32_t pairs[BOX_BLOCKS][2][PAIRS];

        FOR_EACH_INDEX(i, BOX_BLOCKS) {
            const uint32_t block = box * BOX_BLOCKS + i,
                           group = (block << args.groups_shift) / BLOCKS;
            uint32_t scales[2];

            load_words(scales_at + (stage + group * QUANTISED_GROUP_BYTES), scales);
            FOR_EACH_INDEX(below, 2)
                decode(stage, block, below, scales[below], pairs[i][below]);
        }
        FOR_EACH_INDEX(i, 2 * BOX_BLOCKS * PAIRS)
            asm volatile("" : "+r"((&pairs[0][0][0])[i]));
        begin_products(acc);
        FOR_EACH_INDEX(step, 2 * BOX_BLOCKS) {
            const uint32_t *upper = pairs[step / 2][0] + step % 2 * 2,
                           *lower = pairs[step / 2][1] + step % 2 * 2;

            wgmma<F16>(acc, upper[0], lower[0], upper[1], lower[1],
                       smem_descriptor(stage, box * TOKENS * 128 + step * 32), true);
        }
        commit_products<1>();
    }

    __device__ __forceinline__ void run(int k_tiles, float (&acc)[TOKENS / 2]) const
    {
        PipelineState pipe;
        uint32_t to_release = 0;

        NO_UNROLL
        do {
            mbarrier_wait(pipe.full(), pipe.phase);
            multiply_box(stage_at(args, pipe), 0, acc);
            if (to_release && elect_one())
                mbarrier_arrive(to_release);
            multiply_box(stage_at(args, pipe), 1, acc);
            to_release = pipe.empty();
            pipe.advance(args.stages);
        } while (--k_tiles);
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
        fence_acc(acc);
    }
};

template <int TOKENS> struct ManyTokens {
    static constexpr int K_PARTS = 1;

    float acc[TOKENS / 2] = {};

    template <bool F16>
    __device__ __forceinline__ void multiply(const quantised_args &args, int k_tiles)
    {
        args.weight_bits == 4 ? WeightScalingLoop<TOKENS, Integers<F16, 4>>{args}.run(k_tiles, acc)
                              : WeightScalingLoop<TOKENS, Integers<F16, 8>>{args}.run(k_tiles, acc);
    }

    template <typename Accumulators>
    __device__ __forceinline__ void store(const quantised_args &, Accumulators &all) const
    {
        FOR_EACH_INDEX(i, TOKENS / 2)
            all.at[0][token_of(i)]
                  [thread_id() / 128 * NARROW_CHUNK_LINES + lane_line() + 8 * is_below(i)] = acc[i];
    }
};

} // namespace narrow

#endif
