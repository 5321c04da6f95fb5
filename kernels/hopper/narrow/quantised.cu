// The quantised kernels: int4, int8 or FP4 weights with block scales, times 16-bit tokens.
//
// A cluster has one tile, and each of its blocks a range of k-tiles. One warpgroup fills a pipeline
// with weights, tokens and scales (quantised_producers.cuh), and two multiply them
// (quantised_few.cuh or quantised_many.cuh). At the end the accumulators are reduced over the warps
// and the cluster, and go through the epilogue.
#define KERNEL_PLAIN

#include <type_traits>

#include "kernels/hopper/narrow/quantised_epilogue.cuh"
#include "kernels/hopper/narrow/quantised_few.cuh"
#include "kernels/hopper/narrow/quantised_many.cuh"
#include "kernels/hopper/narrow/quantised_producers.cuh"

namespace narrow
{

// Where two blocks share an SM, each starts with 80 registers for a thread, and then moves some.
template <int TOKENS> constexpr int CONSUMER_REGISTERS = TOKENS == 16 ? 104 : 96;
template <int TOKENS> constexpr int PRODUCER_REGISTERS = 3 * 80 - 2 * CONSUMER_REGISTERS<TOKENS>;

// The mainloop has no registers for the tile, so it waits for the epilogue behind the barriers.
KERNEL_INLINE Tile &kept_tile()
{
    return reinterpret_cast<Tile *>(shared + NARROW_HEADER_BYTES)[-1];
}

template <int TOKENS> KERNEL_INLINE void run_consumer(const quantised_args &args, const Tile &tile)
{
    std::conditional_t<QUANTISED_USES_WGMMA(TOKENS), ManyTokens<TOKENS>, FewTokens<TOKENS>> part;
    using Epilogue = TileEpilogue<TOKENS, part.K_PARTS>;
    auto &all = *reinterpret_cast<typename Epilogue::Accumulators *>(shared + NARROW_HEADER_BYTES);

    Epilogue{args, tile}.prefetch();
    pdl_wait();
    if (args.matmul.a.type == GEMMD_F16)
        part.template multiply<true>(args, tile.k_tiles);
    else
        part.template multiply<false>(args, tile.k_tiles);
    // The accumulators replace the stages.
    split_k::sync_consumers();
    part.store(args, all);
    Epilogue{args, kept_tile()}.run(all);
}

template <int TOKENS, int BLOCKS_PER_SM>
KERNEL_INLINE void quantised_matmul(const quantised_args &args)
{
    if (args.matmul.k == 0)
        return;
    if (thread_id() < args.stages) {
        const PipelineState pipe = {thread_id()};

        mbarrier_init(pipe.full(), 1 + (1 << args.turns_shift));
        mbarrier_init(pipe.empty(), split_k::WARPS);
        fence_mbarrier_init();
    }

    const Tile tile(args, TOKENS);
    // Taken from one lane, so that the compiler knows that the warp agrees on it.
    const uint32_t warp = __shfl_sync(WHOLE_WARP, thread_id() / 32, 0);

    if (thread_id() == 0)
        kept_tile() = tile;
    __syncthreads();
    if (warp < split_k::WARPS) {
        if constexpr (BLOCKS_PER_SM > 1)
            asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(CONSUMER_REGISTERS<TOKENS>));
        return run_consumer<TOKENS>(args, tile);
    }
    if constexpr (BLOCKS_PER_SM > 1)
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(PRODUCER_REGISTERS<TOKENS>));
    if (warp > split_k::WARPS)
        ScaleProducer<TOKENS>(args, tile).run(tile, warp - split_k::WARPS - 1);
    else if (elect_one())
        TmaProducer<TOKENS>{args, tile}.run();
}

} // namespace narrow

#define DEFINE_KERNEL(tokens, blocks)                                                 \
    extern "C" __global__ void __launch_bounds__(QUANTISED_THREADS, blocks)           \
        hopper_narrow_quantised_##tokens(const __grid_constant__ quantised_args args) \
    {                                                                                 \
        narrow::quantised_matmul<tokens, blocks>(args);                               \
    }
QUANTISED_TILE_LIST(DEFINE_KERNEL)
