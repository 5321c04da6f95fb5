// The quantised kernels' mainloop for few tokens. A warp has half of the lines and a quarter of
// every stage's depth.
//
// It multiplies the weights as they are, with mma.sync, and sums a span of k that lies within one
// group. The accumulators then gain scale * (that sum - zero * the tokens' sum).
#ifndef KERNELS_HOPPER_NARROW_QUANTISED_FEW_CUH
#define KERNELS_HOPPER_NARROW_QUANTISED_FEW_CUH

#include "kernels/hopper/mma_sync.cuh"
#include "kernels/hopper/narrow/quantised_tile.cuh"
#include "kernels/hopper/narrow/scales.cuh"
#include "kernels/hopper/narrow/words.cuh"

namespace narrow
{

// One mma.sync takes a band of 16 lines, and an octet of tokens. A warp's part of a line is two
// pieces of 16 bytes, of which each lane gets a word.
constexpr int BANDS = 4, QUARTERS = 4, PIECES = 2;

KERNEL_INLINE uint32_t warp_quarter()
{
    return thread_id() / 32 % QUARTERS;
}

// A warp's bands, of which there are at least two. They go in pairs as far as they can, since a
// lone band has too little to do between its waits.
struct Bands {
    uint32_t first, count;

    __device__ __forceinline__ Bands(const quantised_args &args)
    {
        // Taken from one lane, so that the compiler knows that the warp agrees on it.
        const uint32_t warpgroup = __shfl_sync(WHOLE_WARP, thread_id() / 128, 0);
        const uint32_t all = args.tile_lines / BAND_LINES, of_first = min(all - 2, BANDS);

        first = warpgroup * of_first;
        count = warpgroup ? all - of_first : of_first;
    }
};

// The compiler would load an argument again for each stage, and wait for it.
KERNEL_INLINE uint32_t in_register(uint32_t argument)
{
    return __shfl_sync(WHOLE_WARP, argument + lane_id(), 0);
}

// The token of an octet that is this column of mma.sync. In this order, the tokens that are read
// together lie in different banks, and so do the accumulators that are stored together.
KERNEL_INLINE uint32_t token_in_column(uint32_t column)
{
    return 0x36147250 >> 4 * column & 7;
}

template <int TOKENS, typename Format, int SPANS, bool HAS_ZEROS> struct SumScalingLoop {
    static constexpr bool F16 = Format::IN_F16;
    static constexpr int OCTETS = TOKENS / 8, PAIRS = Format::PAIRS, BITS = Format::BITS;
    static constexpr int PIECES_IN_SPAN = PIECES / SPANS,
                         LINE_BYTES = QUANTISED_LINE_BYTES(BITS, TOKENS);

    // Two spans of two octets leave no registers to spare.
    static constexpr bool IS_TIGHT = SPANS > 1 && OCTETS > 1;

    struct Tokens {
        uint32_t pairs[PIECES][OCTETS][PAIRS];
        float minus_sums[OCTETS][4]; // by span and then token, times what a decoded 1 is
    };

    // Of the lane's token in the first octet.
    KERNEL_INLINE uint32_t token_offset()
    {
        const uint32_t token = token_in_column(thread_id() % 32 / 4);
        const uint32_t byte = (warp_quarter() * PIECES * 4 + lane_quarter()) * 4 * PAIRS;

        return byte / 128 * TOKENS * 128 + token * 128 + (byte % 128 ^ token * 16);
    }

    // Of the 16 bytes that the lane names to ldmatrix for the first band.
    KERNEL_INLINE uint32_t weight_offset(const Bands &bands)
    {
        const uint32_t lane = thread_id() % 32;

        return QUANTISED_TOKEN_BYTES(BITS, TOKENS) +
               (bands.first * BAND_LINES + lane % 16) * LINE_BYTES +
               ((warp_quarter() * PIECES + lane / 16) ^ lane % 8) * 16;
    }

    KERNEL_INLINE uint32_t scale_offset(const quantised_args &args, const Bands &bands)
    {
        return args.scales_offset +
               (warp_quarter() << args.groups_shift) / QUARTERS * QUANTISED_GROUP_BYTES +
               4 * (bands.first * BAND_LINES + thread_id() % 32 / 4 * 2);
    }

    // `weights` gives the pairs of a piece, in the lane's line or the one 8 below.
    template <int COUNT, typename Weights>
    KERNEL_INLINE void sum_pieces(Weights weights, const Tokens &tokens, int first,
                                  float (&sums)[OCTETS][4])
    {
        FOR_EACH_INDEX(i, 4 * OCTETS)
            sums[i / 4][i % 4] = 0;
        FOR_EACH_INDEX(step, COUNT * PAIRS / 2) {
            const int piece = first + 2 * step / PAIRS, pair = 2 * step % PAIRS;
            const uint32_t a[4] = {weights(piece, 0, pair), weights(piece, 1, pair),
                                   weights(piece, 0, pair + 1), weights(piece, 1, pair + 1)};

            FOR_EACH_INDEX(octet, OCTETS)
                mma_sync<!F16>(sums[octet], a, tokens.pairs[piece][octet][pair],
                               tokens.pairs[piece][octet][pair + 1]);
        }
    }

    KERNEL_INLINE void load_tokens(uint32_t stage, uint32_t offset, Tokens &tokens)
    {
        FOR_EACH_INDEX(piece, PIECES) {
            FOR_EACH_INDEX(octet, OCTETS) {
                uint32_t stored[PAIRS];

                load_words((offset ^ piece * 16 * PAIRS) + stage + octet * 8 * 128, stored);
                pair_tokens(stored, tokens.pairs[piece][octet]);
            }
        }
        // A second span takes the place of the line below.
        if constexpr (HAS_ZEROS)
            sum_pieces<PIECES>(
                [](int piece, int below, int) {
                    return SPANS > 1 && piece != below
                               ? 0
                               : BOTH_SIGNS | pair_of_power<F16>(Format::EXPONENT);
                },
                tokens, 0, tokens.minus_sums);
    }

    KERNEL_INLINE void add_band(const Flips &flips, const uint32_t (&words)[2 * PIECES],
                                const Tokens &tokens, uint32_t scales_at, uint32_t zeros_at,
                                float (&acc)[OCTETS][4])
    {
        FOR_EACH_INDEX(span, SPANS) {
            uint32_t scales[2], zeros[2];
            float sums[OCTETS][4];

            load_words(scales_at + span * QUANTISED_GROUP_BYTES, scales);
            if constexpr (HAS_ZEROS)
                load_words(zeros_at + span * QUANTISED_GROUP_BYTES, zeros);
            sum_pieces<PIECES_IN_SPAN>(
                [&](int piece, int below, int pair) {
                    return Format::pair(flips, words[2 * piece + below], pair);
                },
                tokens, span * PIECES_IN_SPAN, sums);
            FOR_EACH_INDEX(octet, OCTETS) {
                FOR_EACH_INDEX(i, 4) {
                    if constexpr (HAS_ZEROS)
                        sums[octet][i] +=
                            f32_of_bits(zeros[i / 2]) * tokens.minus_sums[octet][2 * span + i % 2];
                    acc[octet][i] += f32_of_bits(scales[i / 2]) * sums[octet][i];
                }
            }
        }
    }

    template <int FIRST, int COUNT>
    KERNEL_INLINE void add_bands(const quantised_args &args, const Flips &flips,
                                 const Tokens &tokens, uint32_t weights_at, uint32_t scales_at,
                                 float (&acc)[BANDS][OCTETS][4])
    {
        UNROLL
        for (int band = FIRST; band < FIRST + COUNT; band++) {
            const uint32_t at = scales_at + band * BAND_LINES * 4;
            uint32_t words[2 * PIECES];

            load_matrices(weights_at + band * BAND_LINES * LINE_BYTES, words);
            add_band(flips, words, tokens, at, at + args.zeros_distance, acc[band]);
        }
    }

    KERNEL_INLINE void run(const quantised_args &args, int k_tiles, float (&acc)[BANDS][OCTETS][4])
    {
        const Bands bands(args);
        const Flips flips =
            IS_TIGHT ? Flips{args.decoding.flips, args.high_flips}
                     : Flips{in_register(args.decoding.flips), in_register(args.high_flips)};
        const uint32_t weights_at = opaque(weight_offset(bands)),
                       tokens_at = opaque(token_offset());
        const uint32_t scales_at = opaque(scale_offset(args, bands));
        PipelineState pipe;

        NO_UNROLL
        for (int left = k_tiles; left > 0; left--, pipe.advance(args.stages)) {
            const uint32_t stage = stage_at(args, pipe);
            Tokens tokens;

            mbarrier_wait(pipe.full(), pipe.phase);
            load_tokens(stage, tokens_at, tokens);
            add_bands<0, 2>(args, flips, tokens, stage + weights_at, stage + scales_at, acc);
            if (bands.count == 4 || (IS_TIGHT && HAS_ZEROS && bands.count == 3))
                add_bands<2, 2>(args, flips, tokens, stage + weights_at, stage + scales_at, acc);
            else if (bands.count == 3)
                add_bands<2, 1>(args, flips, tokens, stage + weights_at, stage + scales_at, acc);
            fence_async_proxy();
            __syncwarp();
            if (elect_one())
                mbarrier_arrive(pipe.empty());
        }
    }
};

template <int TOKENS> struct FewTokens {
    static constexpr int K_PARTS = QUARTERS;

    float acc[BANDS][TOKENS / 8][4] = {};

    template <typename Format, int SPANS>
    __device__ __forceinline__ void multiply_spans(const quantised_args &args, int k_tiles)
    {
        if constexpr (Format::MAY_HAVE_ZEROS) {
            if (args.zeros.address)
                return SumScalingLoop<TOKENS, Format, SPANS, true>::run(args, k_tiles, acc);
        }
        SumScalingLoop<TOKENS, Format, SPANS, false>::run(args, k_tiles, acc);
    }

    // A warp's part of a line is two spans where it is longer than a group.
    template <typename Format>
    __device__ __forceinline__ void multiply_nibbles(const quantised_args &args, int k_tiles)
    {
        if (1 << args.groups_shift > QUARTERS)
            multiply_spans<Format, 2>(args, k_tiles);
        else
            multiply_spans<Format, 1>(args, k_tiles);
    }

    template <bool F16>
    __device__ __forceinline__ void multiply(const quantised_args &args, int k_tiles)
    {
        if (args.matmul.b.type == GEMMD_I8)
            multiply_spans<Integers<F16, 8>, 1>(args, k_tiles);
        else if (args.matmul.b.type == GEMMD_E2M1)
            multiply_nibbles<Fp4<F16>>(args, k_tiles);
        else
            multiply_nibbles<Integers<F16, 4>>(args, k_tiles);
    }

    template <typename Accumulators>
    __device__ __forceinline__ void store(const quantised_args &args, Accumulators &all) const
    {
        const Bands bands(args);

        FOR_EACH_INDEX(band, BANDS) {
            FOR_EACH_INDEX(i, TOKENS / 2)
                if (band < bands.count)
                    all.at[warp_quarter()][i / 4 * 8 + token_in_column(2 * lane_quarter() + i % 2)]
                          [(bands.first + band) * BAND_LINES + i / 2 % 2 * 8 +
                           thread_id() % 32 / 4] = acc[band][i / 4][i % 4];
        }
    }
};

} // namespace narrow

#endif
