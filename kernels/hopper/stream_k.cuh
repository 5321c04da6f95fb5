// The stream-K fix-up, which adds up a tile whose k several clusters share. Nobody waits: each warp
// leaves its partial accumulators in the workspace, and whichever comes last adds them all, always
// in the order of k.
#ifndef KERNELS_HOPPER_STREAM_K_CUH
#define KERNELS_HOPPER_STREAM_K_CUH

#include <type_traits>

#include "kernels/hopper/ptx.cuh"

// One warp's accumulators of one tile, COUNT to a lane.
template <typename Real, int COUNT> struct StreamKFixup {
    static constexpr int WIDTH = sizeof(uint4) / sizeof(Real), VECTORS = COUNT / WIDTH;
    static constexpr uint32_t PART_VECTORS = VECTORS * 32;

    using Whole = std::conditional_t<WIDTH == 4, float4, double2>;

    union Vector {
        Whole whole;
        Real at[WIDTH];
    };

    uint32_t first, last; // the clusters that have a part
    uint32_t *arrivals;
    Whole *parts; // this lane's, as if from cluster 0
    uint32_t part_stride;

    // `tile` counts from the first that is streamed, and `warp` among the `warps` that multiply it.
    // Neither the cluster nor the tile ever goes back, so their sum tells the parts apart.
    __device__ StreamKFixup(uint32_t first_, uint32_t last_, uint64_t counters, uint64_t partials,
                            uint32_t tile, uint32_t warp, uint32_t warps)
        : first(first_), last(last_), arrivals((uint32_t *)counters + tile * warps + warp),
          parts((Whole *)partials + (tile * warps + warp) * PART_VECTORS + lane_id()),
          part_stride(warps * PART_VECTORS)
    {
    }

    __device__ bool others_have_arrived() const
    {
        uint32_t count;

        asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(count) : "l"(arrivals) : "memory");
        return __all_sync(~0u, count == last - first);
    }

    // Returns whether this was the last.
    __device__ bool store_partial(uint32_t cluster, const Real (&acc)[COUNT]) const
    {
        Whole *mine = parts + cluster * part_stride;
        uint32_t earlier = 0;

        FOR_EACH_INDEX(i, VECTORS) {
            Vector vector;

            FOR_EACH_INDEX(j, WIDTH)
                vector.at[j] = acc[WIDTH * i + j];
            __stcg(mine + i * 32, vector.whole);
        }
        __syncwarp();
        if (lane_id() == 0)
            asm volatile("atom.acq_rel.gpu.add.u32 %0, [%1], 1;"
                         : "=r"(earlier)
                         : "l"(arrivals)
                         : "memory");
        __syncwarp();
        return __shfl_sync(~0u, earlier, 0) == last - first;
    }

    __device__ void add_partial(uint32_t cluster, Real (&acc)[COUNT]) const
    {
        const Whole *theirs = parts + cluster * part_stride;

        FOR_EACH_INDEX(i, VECTORS) {
            const Vector part = {__ldcg(theirs + i * 32)};

            FOR_EACH_INDEX(j, WIDTH)
                acc[WIDTH * i + j] += part.at[j];
        }
    }

    // For the part that `cluster` has multiplied. Returns whether this warp now has the complete
    // accumulators.
    __device__ __forceinline__ bool reduce(uint32_t cluster, Real (&acc)[COUNT]) const
    {
        uint32_t next = first + 1;

        if (first == last)
            return true;
        if (cluster != first || !others_have_arrived()) {
            if (!store_partial(cluster, acc))
                return false;
            next = first;
            FOR_EACH_INDEX(i, COUNT)
                acc[i] = Real(-0.0); // which changes no bit of what is added to it
        }
        NO_UNROLL
        for (; next <= last; next++)
            add_partial(next, acc);
        if (lane_id() == 0)
            *arrivals = 0;
        return true;
    }
};

#endif
