// A block goes through many tiles and stores their sums straight from its registers, while the next
// one's stages are loaded. The product must suit vectors.
#ifndef KERNELS_HOPPER_WIDE_RESIDENT_CUH
#define KERNELS_HOPPER_WIDE_RESIDENT_CUH

#include "kernels/hopper/joint.cuh"
#include "kernels/hopper/wide/pipeline.cuh"

namespace wide
{

// The loading warps and the computing ones make the same walk.
template <typename T> struct TileWalk {
    uint32_t whole = block_id(), streamed = 0;

    KERNEL_INLINE uint32_t slices_of(const wide_args &args)
    {
        return (uint32_t(args.matmul.k) + T::DEPTH - 1) / T::DEPTH;
    }

    __device__ __forceinline__ bool next(const wide_args &args, uint32_t &tile,
                                         partial::Share &share)
    {
        const wide_stream &stream = args.stream;
        const uint32_t slices = slices_of(args), at = block_id() * stream.share + streamed;
        uint32_t first = 0, count = slices;

        if (whole < stream.first_tile) {
            tile = whole;
            whole += block_count();
        } else if (at < stream.slices && streamed < stream.share) {
            tile = stream.first_tile + at / slices;
            first = at % slices;
            count = min(slices - first, stream.share - streamed);
            streamed += count;
        } else {
            return false;
        }
        share = {partial::share_of<T::M, T::N, T::DEPTH>(args.matmul, tile).origin, int(first),
                 int(count)};
        return true;
    }
};

template <typename T, typename Visit>
KERNEL_INLINE void for_each_share(const wide_args &args, Visit visit)
{
    partial::Share share;
    uint32_t tile;

    NO_UNROLL
    for (TileWalk<T> walk; walk.next(args, tile, share);)
        visit(tile, share);
}

// Returns whether this warp now has the whole sums.
template <typename T, typename Sums>
KERNEL_INLINE bool join_parts(const wide_args &args, uint32_t tile, Sums &sums)
{
    constexpr int COUNT = sizeof sums / sizeof(real);
    const wide_stream &stream = args.stream;
    const uint32_t streamed = tile - stream.first_tile, slices = TileWalk<T>::slices_of(args);
    const Joint<real, COUNT> joint(streamed * slices / stream.share,
                                   ((streamed + 1) * slices - 1) / stream.share, stream.counters,
                                   stream.partial_sums, streamed, thread_id() / 32, partial::WARPS);

    return joint.join(block_id(), reinterpret_cast<real(&)[COUNT]>(sums));
}

template <typename T, typename Warp> KERNEL_INLINE void resident_matmul(const wide_args &args)
{
    static_assert(T::GROUPS == 1, "a warp's sums must be whole");
    if (!set_up<T>(args.matmul))
        return;

    Ring<T> ring;
    const auto load = [&](uint32_t, const partial::Share &share) {
        load_slices(args.matmul, share, ring);
    };
    const auto compute = [&](uint32_t tile, const partial::Share &share) {
        Warp warp = {};

        warp.multiply(args, ring, share.slices);
        if (tile < args.stream.first_tile || join_parts<T>(args, tile, warp.sums))
            warp.store(args.matmul, share.origin);
    };

    take_roles(
        args.signal, [&] { for_each_share<T>(args, load); },
        [&] { for_each_share<T>(args, compute); });
}

} // namespace wide

#endif
