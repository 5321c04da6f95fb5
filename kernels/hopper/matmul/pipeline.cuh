// The pipeline: a ring of stages in shared memory, which the producer fills and the consumers
// empty. Each stage has two mbarriers. TMA completes `full`, and the consumers arrive on `empty`.
#ifndef KERNELS_HOPPER_MATMUL_PIPELINE_CUH
#define KERNELS_HOPPER_MATMUL_PIPELINE_CUH

#include "kernels/hopper/matmul/scheduler.cuh"

// The swizzle works on address bits, so it needs this alignment.
extern __shared__ __align__(1024) char shared_memory[];

KERNEL_INLINE uint32_t shared_base()
{
    return uint32_t(__cvta_generic_to_shared(shared_memory));
}

// The mbarriers begin with one for each consumer's MmaOrder, or for a split's reduction buffer. A
// pair for each stage follows.
KERNEL_INLINE uint32_t order_barrier(const launch_config &launch, uint32_t consumer)
{
    return shared_base() + launch.barriers_offset + consumer * 8;
}

// A position in the pipeline. It carries on from one tile to the next.
struct PipelineState {
    uint32_t stage = 0, phase = 0;
    uint32_t data, full; // addresses

    __device__ explicit PipelineState(const launch_config &launch)
        : data(shared_base()), full(order_barrier(launch, 2))
    {
    }

    __device__ uint32_t empty() const
    {
        return full + 8;
    }

    // A's and then B's, as an offset.
    template <int COLS> __device__ uint32_t scales(const launch_config &launch) const
    {
        return launch.scales_offset + stage * (launch.tile_rows + COLS) * 4;
    }

    __device__ void move_to(const launch_config &launch, uint32_t next)
    {
        data += (next - stage) * launch.stage_bytes;
        full += (next - stage) * 16;
        stage = next;
    }

    __device__ void advance(const launch_config &launch)
    {
        const bool wraps = stage + 1 == launch.stages.value;

        phase ^= wraps;
        move_to(launch, wraps ? 0 : stage + 1);
    }

    __device__ void skip(const launch_config &launch, uint32_t k_tiles)
    {
        phase ^= (stage + k_tiles) / launch.stages & 1;
        move_to(launch, (stage + k_tiles) % launch.stages);
    }
};

// These two come after the consumer warpgroups.
KERNEL_INLINE uint32_t producer_warp(const launch_config &launch)
{
    return 4 * launch.consumers;
}

KERNEL_INLINE uint32_t prefetch_warp(const launch_config &launch)
{
    return producer_warp(launch) + 1;
}

// A warp initialises one barrier at a time however many of its lanes ask, so the first consumer's
// warps divide the stages among them.
KERNEL_INLINE void init_barriers(const launch_config &launch, uint32_t warp,
                                 uint32_t order_arrivals)
{
    const uint32_t readers = (launch.is_ping_pong ? 1 : launch.consumers) *
                             (launch.releases_by_warpgroup ? 1 : WARPGROUP_WARPS);

    if (elect_one()) {
        NO_UNROLL
        for (uint32_t stage = warp; stage < launch.stages.value; stage += WARPGROUP_WARPS) {
            const uint32_t full = order_barrier(launch, 2 + 2 * stage);

            mbarrier_init(full, 1);
            mbarrier_init(full + 8, readers << launch.multicast_shift);
        }
        if (warp >= 2)
            mbarrier_init(order_barrier(launch, warp - 2), order_arrivals);
        fence_mbarrier_init();
    }
    __syncwarp();
}

// A block starts in this order. The producer works out its first loads while the consumers
// initialise the barriers, and then they all meet here. The consumers work out their first tile
// only afterwards, since they would slow the producer. Multicast needs the whole cluster to meet.
KERNEL_INLINE void await_set_up(const launch_config &launch)
{
    if (launch.is_in_cluster)
        asm volatile("barrier.cluster.arrive.relaxed;\nbarrier.cluster.wait;" ::: "memory");
    else
        asm volatile("barrier.sync 1, %0;" ::"r"(launch.consumers * WARPGROUP_THREADS + 32)
                     : "memory");
}

// Any other warp begins with this, and ends with leave_set_up(), so that it neither holds up the
// cluster's barrier nor exits in the middle of it.
KERNEL_INLINE void pass_set_up(const launch_config &launch)
{
    if (launch.is_in_cluster)
        asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

KERNEL_INLINE void leave_set_up(const launch_config &launch)
{
    if (launch.is_in_cluster)
        asm volatile("barrier.cluster.wait;" ::: "memory");
}

// For every consumer warp.
KERNEL_INLINE void set_up_pipeline(const launch_config &launch, uint32_t warp,
                                   uint32_t order_arrivals)
{
    if (warp < WARPGROUP_WARPS)
        init_barriers(launch, warp, order_arrivals);
    await_set_up(launch);
}

KERNEL_INLINE void pdl_launch_dependents()
{
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
}

// All the blocks that multicast write into a stage, so all must hear that it is free. One lane
// of each warp tells each, or else one lane of the whole warpgroup.
struct StageReleaser {
    uint32_t to_peer; // from an address in this block to the same one there
    bool takes_part;

    __device__ explicit StageReleaser(const launch_config &launch)
    {
        const uint32_t peer =
            launch.releases_by_warpgroup
                ? lane_id() * WARPGROUP_WARPS + opaque(thread_id()) / 32 % WARPGROUP_WARPS
                : lane_id();

        takes_part = peer >> launch.multicast_shift == 0;

        const uint32_t rank = rank_in_cluster() - multicast_rank(launch) + (takes_part ? peer : 0);
        to_peer = map_to_block(rank, shared_base()) - shared_base();
    }

    __device__ void release(uint32_t empty) const
    {
        if (takes_part)
            asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(empty + to_peer)
                         : "memory");
    }
};

#endif
