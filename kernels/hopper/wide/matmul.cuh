// The two warp-specialised GEMM kernels for FP32, FP64 and complex types.
//
// Four producer warps fill a pipeline of stages by cp.async, from any alignment and layout
// (pipeline.cuh, operand_tile.cuh), while eight consumer warps multiply each stage into their
// accumulators. The source file's `Warp` holds those, and has the instructions for its type.
//
// In matmul() a cluster has one tile, and ends with a split-K reduction through shared memory. In
// persistent_matmul() a block goes through many tiles and stores straight from its registers, while
// the next tile's stages are loaded. That needs a product that suits_vectors().
#ifndef KERNELS_HOPPER_WIDE_MATMUL_CUH
#define KERNELS_HOPPER_WIDE_MATMUL_CUH

#include "kernels/hopper/stream_k.cuh"
#include "kernels/hopper/wide/pipeline.cuh"

namespace wide
{

// A block has one tile, or a range of its k-tiles.
template <typename T, typename Warp> KERNEL_INLINE void matmul(const wide_args &args)
{
    if (!set_up<T>(args.matmul))
        return;

    const split_k::WorkUnit unit =
        split_k::work_unit_of<T::M, T::N, T::DEPTH>(args.matmul, block_id());
    auto &acc = *reinterpret_cast<typename Warp::Accumulators *>(shared + WIDE_BARRIER_BYTES);
    PipelineState<T> pipe;

    static_assert(sizeof acc <= T::STAGES * sizeof(typename T::Stage), "they replace stages");
    specialise_warps(
        args.signal, [&] { load_k_tiles(args.matmul, unit, pipe); },
        [&] {
            Warp warp = {};

            // 1. Multiply this block's k-tiles as they arrive.
            warp.multiply(args, pipe, unit.k_tiles);
            // 2. Put the accumulators in the stages' place.
            split_k::sync_consumers();
            warp.write(acc);
            // 3. Reduce over the groups and the cluster, apply the epilogue and store.
            Warp::finish(args, acc, unit.origin);
        });
}

// The producers and the consumers each have a copy, and so see the same work units.
template <typename T> struct TileScheduler {
    uint32_t whole = block_id(), streamed = 0;

    KERNEL_INLINE uint32_t k_tiles_of(const wide_args &args)
    {
        return (uint32_t(args.matmul.k) + T::DEPTH - 1) / T::DEPTH;
    }

    __device__ __forceinline__ bool next(const wide_args &args, uint32_t &tile,
                                         split_k::WorkUnit &unit)
    {
        const wide_stream_k &stream_k = args.stream_k;
        const uint32_t k_tiles = k_tiles_of(args),
                       at = block_id() * stream_k.k_tiles_per_block + streamed;
        uint32_t first = 0, count = k_tiles;

        if (whole < stream_k.first_tile) {
            tile = whole;
            whole += block_count();
        } else if (at < stream_k.k_tiles && streamed < stream_k.k_tiles_per_block) {
            tile = stream_k.first_tile + at / k_tiles;
            first = at % k_tiles;
            count = min(k_tiles - first, stream_k.k_tiles_per_block - streamed);
            streamed += count;
        } else {
            return false;
        }
        unit = {split_k::work_unit_of<T::M, T::N, T::DEPTH>(args.matmul, tile).origin, int(first),
                int(count)};
        return true;
    }
};

template <typename T, typename Visit>
KERNEL_INLINE void for_each_work_unit(const wide_args &args, Visit visit)
{
    split_k::WorkUnit unit;
    uint32_t tile;

    NO_UNROLL
    for (TileScheduler<T> scheduler; scheduler.next(args, tile, unit);)
        visit(tile, unit);
}

// Returns whether this warp now has the complete accumulators.
template <typename T, typename Accumulators>
KERNEL_INLINE bool fix_up_stream_k(const wide_args &args, uint32_t tile, Accumulators &acc)
{
    constexpr int COUNT = sizeof acc / sizeof(real);
    const wide_stream_k &stream_k = args.stream_k;
    const uint32_t streamed = tile - stream_k.first_tile,
                   k_tiles = TileScheduler<T>::k_tiles_of(args);
    const StreamKFixup<real, COUNT> fixup(
        streamed * k_tiles / stream_k.k_tiles_per_block,
        ((streamed + 1) * k_tiles - 1) / stream_k.k_tiles_per_block, stream_k.counters,
        stream_k.partials, streamed, thread_id() / 32, split_k::WARPS);

    return fixup.reduce(block_id(), reinterpret_cast<real(&)[COUNT]>(acc));
}

template <typename T, typename Warp> KERNEL_INLINE void persistent_matmul(const wide_args &args)
{
    static_assert(T::GROUPS == 1, "a warp's accumulators must be whole");
    if (!set_up<T>(args.matmul))
        return;

    PipelineState<T> pipe;
    const auto load = [&](uint32_t, const split_k::WorkUnit &unit) {
        load_k_tiles(args.matmul, unit, pipe);
    };
    const auto compute = [&](uint32_t tile, const split_k::WorkUnit &unit) {
        Warp warp = {};

        warp.multiply(args, pipe, unit.k_tiles);
        // Of a streamed tile, the warp that arrives last adds the parts and stores them.
        if (tile < args.stream_k.first_tile || fix_up_stream_k<T>(args, tile, warp.acc))
            warp.store(args.matmul, unit.origin);
    };

    specialise_warps(
        args.signal, [&] { for_each_work_unit<T>(args, load); },
        [&] { for_each_work_unit<T>(args, compute); });
}

} // namespace wide

#define DEFINE_WIDE_KERNEL_AS(name, function, ...)                                    \
    extern "C" __global__ void __launch_bounds__(WIDE_THREADS, 1)                     \
        name(const __grid_constant__ wide_args args)                                  \
    {                                                                                 \
        wide::function<wide::Tile<__VA_ARGS__>, Warp<wide::Tile<__VA_ARGS__>>>(args); \
    }
#define DEFINE_WIDE_KERNEL(type, m, n, depth, stages)                                \
    DEFINE_WIDE_KERNEL_AS(WIDE_KERNEL_NAME(type, m, n), matmul, m, n, depth, stages, \
                          m < WARP_M ? m : WARP_M, WARP_N)

#endif
