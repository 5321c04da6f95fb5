// The mixed-input GEMM kernel: FP4, FP6 or FP8 weights times a few 16-bit tokens.
//
// A cluster has one tile, and each of its blocks a range of k-tiles. One producer thread fills a
// pipeline of stages by TMA. Two consumer warpgroups each take a chunk of weights from every stage,
// decode it in registers (decode.cuh), and pass it to wgmma as the register operand, with any block
// scales (mma.cuh). At the end the accumulators are reduced over the warpgroups and the cluster,
// and go through the epilogue (split_k.cuh).
#define KERNEL_PLAIN

#include "kernels/hopper/narrow/mma.cuh"
#include "kernels/hopper/narrow/pipeline.cuh"
#include "kernels/hopper/split_k.cuh"

namespace narrow
{

// Any more would hold up the loads that queue behind them.
constexpr int PREFETCHED_K_TILES = 2;

// A block's work. A stage holds its tokens and then its two chunks of weights.
template <int TOKENS, int LINES> struct MixedInputGemm {
    static constexpr int DEPTH = NARROW_STAGE_DEPTH(LINES), GROUPS = DEPTH / NARROW_CHUNK_DEPTH;
    static constexpr int TOKEN_BYTES = 2 * TOKENS * DEPTH;
    using Accumulators = split_k::Accumulators<TOKENS, LINES, GROUPS>;

    static_assert(sizeof(Accumulators) <= 2 * NARROW_STAGE_BYTES(4, TOKENS, LINES),
                  "they replace stages");

    const narrow_args &args;
    const split_k::WorkUnit unit;

    __device__ __forceinline__ unsigned char *stage(const PipelineState &pipe, uint32_t bits) const
    {
        return shared + NARROW_HEADER_BYTES + pipe.slot * NARROW_STAGE_BYTES(bits, TOKENS, LINES);
    }

    // Where chunk 0 or 1 starts in its stage.
    KERNEL_INLINE uint32_t line_of(uint32_t chunk)
    {
        return chunk / GROUPS * NARROW_CHUNK_LINES;
    }

    KERNEL_INLINE uint32_t depth_of(uint32_t chunk)
    {
        return chunk % GROUPS * NARROW_CHUNK_DEPTH;
    }

    __device__ __forceinline__ Coordinates chunk_at(int k_tile, uint32_t chunk) const
    {
        const uint32_t k = (unit.first_k_tile + k_tile) * DEPTH + depth_of(chunk);

        return coordinates_in(args.matmul.b, k / 8 * args.weight_bits,
                              unit.origin.col + line_of(chunk), unit.origin);
    }

    __device__ __forceinline__ void prefetch_weights() const
    {
        NO_UNROLL
        for (int i = 0; i < 2 * min(unit.k_tiles, PREFETCHED_K_TILES); i++)
            prefetch_box(args.weights, chunk_at(i / 2, i % 2));
    }

    __device__ __forceinline__ void load(int k_tile, const PipelineState &pipe) const
    {
        const uint32_t to = __cvta_generic_to_shared(stage(pipe, args.weight_bits));
        const uint32_t k = (unit.first_k_tile + k_tile) * DEPTH;

        mbarrier_arrive_expect_tx(pipe.full(), NARROW_STAGE_BYTES(args.weight_bits, TOKENS, LINES));
        FOR_EACH_INDEX(chunk, 2)
            tma_load(to + TOKEN_BYTES + chunk * NARROW_CHUNK_BYTES(args.weight_bits), args.weights,
                     chunk_at(k_tile, chunk), pipe.full());
        UNROLL
        for (int box = 0; box < DEPTH; box += NARROW_TOKEN_BOX_DEPTH)
            tma_load(to + 2 * TOKENS * box, args.tokens,
                     coordinates_in(args.matmul.a, k + box, unit.origin.row, unit.origin),
                     pipe.full());
    }

    __device__ __forceinline__ void run_producer() const
    {
        PipelineState pipe;

        prefetch_tensor_map(args.tokens);
        prefetch_weights();
        pdl_wait_and_launch_dependents();
        NO_UNROLL
        for (int k_tile = 0; k_tile < unit.k_tiles; k_tile++, pipe.advance(args.stages)) {
            mbarrier_wait(pipe.empty(), pipe.phase ^ 1);
            load(k_tile, pipe);
        }
    }

    template <typename Scaling, int BITS>
    __device__ __forceinline__ void mainloop_of(uint32_t chunk, float (&acc)[TOKENS / 2]) const
    {
        Chunk first = {unit.origin, unit.first_k_tile * DEPTH + depth_of(chunk)};
        PipelineState pipe;

        first.origin.col += line_of(chunk);

        Scaling scaling(args, first);
        pdl_wait_and_signal(args.signal);
        scaling.fetch(args);
        NO_UNROLL
        for (int left = unit.k_tiles; left > 0; left--, pipe.advance(args.stages)) {
            const unsigned char *from = stage(pipe, BITS);
            Weights weights;

            // 1. Keep this chunk's block scales, and start loading the next one's.
            scaling.take(args, DEPTH);
            // 2. Wait for the stage, and decode its weights into registers.
            mbarrier_wait(pipe.full(), pipe.phase);
            decode_chunk<BITS, Scaling::IN_F16>(
                args.decoding, from + TOKEN_BYTES + chunk * NARROW_CHUNK_BYTES(BITS), weights);
            // 3. Multiply them by the tokens, and release the stage.
            scaling.add(args, weights,
                        __cvta_generic_to_shared(from) + 2 * TOKENS * depth_of(chunk), acc);
            if (elect_one())
                mbarrier_arrive(pipe.empty());
        }
    }

    // A loop for each width has no branch, so the compiler can weave the scaling into the decoding.
    template <typename Scaling>
    __device__ __forceinline__ void mainloop(uint32_t chunk, float (&acc)[TOKENS / 2]) const
    {
        if (args.weight_bits == 4)
            mainloop_of<Scaling, 4>(chunk, acc);
        else if (args.weight_bits == 6)
            mainloop_of<Scaling, 6>(chunk, acc);
        else
            mainloop_of<Scaling, 8>(chunk, acc);
    }

    __device__ __forceinline__ void multiply(uint32_t chunk, float (&acc)[TOKENS / 2]) const
    {
        const bool in_f16 = args.matmul.a.type == GEMMD_F16;

        if (args.scaling == NARROW_SCALES_WEIGHTS)
            mainloop<ScalingWeights<TOKENS>>(chunk, acc);
        else if (args.scaling == NARROW_UNSCALED)
            in_f16 ? mainloop<Unscaled<TOKENS, true>>(chunk, acc)
                   : mainloop<Unscaled<TOKENS, false>>(chunk, acc);
        else if constexpr (NARROW_CAN_SCALE_ACC(TOKENS))
            in_f16 ? mainloop<ScalingAccumulators<TOKENS, true>>(chunk, acc)
                   : mainloop<ScalingAccumulators<TOKENS, false>>(chunk, acc);
    }

    __device__ __forceinline__ void run_consumer(uint32_t chunk) const
    {
        Accumulators &all = *reinterpret_cast<Accumulators *>(shared + NARROW_HEADER_BYTES);
        float acc[TOKENS / 2] = {};

        multiply(chunk, acc);
        // The accumulators replace the stages, for the split-K reduction and the epilogue.
        split_k::sync_consumers();
        FOR_EACH_INDEX(i, TOKENS / 2)
            all.at[chunk % GROUPS][token_of(i)][line_of(chunk) + lane_line() + 8 * is_below(i)] =
                acc[i];
        all.finish(args.matmul, unit.origin);
    }
};

template <int TOKENS, int LINES> KERNEL_INLINE void matmul(const narrow_args &args)
{
    if (args.matmul.k == 0)
        return;
    if (thread_id() < args.stages) {
        const PipelineState pipe = {thread_id()};

        mbarrier_init(pipe.full(), 1);
        mbarrier_init(pipe.empty(), split_k::WARPS);
        fence_mbarrier_init();
    }

    const MixedInputGemm<TOKENS, LINES> gemm = {
        args,
        split_k::work_unit_of<TOKENS, LINES, NARROW_STAGE_DEPTH(LINES)>(args.matmul, block_id())};
    // Taken from one lane, so that the compiler knows that the warp agrees on it.
    const uint32_t warpgroup = __shfl_sync(WHOLE_WARP, thread_id() / 128, 0);

    __syncthreads();
    if (warpgroup < 2)
        gemm.run_consumer(warpgroup);
    else if (elect_one())
        gemm.run_producer();
}

} // namespace narrow

#define DEFINE_KERNEL(tokens, lines, blocks)                                       \
    extern "C" __global__ void __launch_bounds__(NARROW_THREADS, blocks)           \
        hopper_narrow_##tokens##x##lines(const __grid_constant__ narrow_args args) \
    {                                                                              \
        narrow::matmul<tokens, lines>(args);                                       \
    }
NARROW_TILE_LIST(DEFINE_KERNEL)
