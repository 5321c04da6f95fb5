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

// Outside a cluster, its barrier is the block's, at which every warp would wait for the slowest.
// There each waits for the prefetch warp alone, at a named barrier.
KERNEL_INLINE bool is_in_cluster(const launch_config &launch)
{
    return launch.multicast_shift || launch.splits.value > 1;
}

struct NamedBarrier {
    uint32_t id, threads;
};

KERNEL_INLINE NamedBarrier producer_start_barrier()
{
    return {1, 2 * 32};
}

KERNEL_INLINE NamedBarrier consumer_start_barrier(uint32_t consumer)
{
    return {2 + consumer, WARPGROUP_THREADS + 32};
}

KERNEL_INLINE void named_barrier_arrive(NamedBarrier barrier)
{
    asm volatile("barrier.arrive %0, %1;" ::"r"(barrier.id), "r"(barrier.threads) : "memory");
}

KERNEL_INLINE void init_barriers(const launch_config &launch, uint32_t order_arrivals)
{
    const uint32_t lane = thread_id() % 32, readers = launch.is_ping_pong
                                                          ? WARPGROUP_WARPS
                                                          : WARPGROUP_WARPS * launch.consumers;
    PipelineState pipe(launch);

    pipe.move_to(launch, lane);
    if (lane < launch.stages.value) {
        mbarrier_init(pipe.full, 1);
        mbarrier_init(pipe.empty(), readers << launch.multicast_shift);
    }
    if (lane < 2)
        mbarrier_init(order_barrier(launch, lane), order_arrivals);
    fence_mbarrier_init();
    __syncwarp();
}

// Every warp calls this, and must await_start(), once, before it uses the pipeline.
KERNEL_INLINE void set_up_pipeline(const launch_config &launch, uint32_t warp,
                                   uint32_t order_arrivals)
{
    if (warp == prefetch_warp(launch))
        init_barriers(launch, order_arrivals);
    if (is_in_cluster(launch)) {
        asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
    } else if (warp == prefetch_warp(launch)) {
        named_barrier_arrive(producer_start_barrier());
        named_barrier_arrive(consumer_start_barrier(0));
        if (launch.consumers > 1)
            named_barrier_arrive(consumer_start_barrier(1));
    }
}

// For a warp that will not use the pipeline, so that it does not exit in the middle of a barrier.
KERNEL_INLINE void leave_set_up(const launch_config &launch)
{
    if (is_in_cluster(launch))
        asm volatile("barrier.cluster.wait;" ::: "memory");
}

// Programmatic dependent launch: nothing but a prefetch may touch global memory before this.
KERNEL_INLINE void pdl_wait()
{
    asm volatile("griddepcontrol.wait;" ::: "memory");
}

KERNEL_INLINE void pdl_launch_dependents()
{
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
}

// A lone warp runs some 350 instructions in a microsecond, so each works out all that it can about
// its first tile before it waits here.
KERNEL_INLINE void await_start(const launch_config &launch, NamedBarrier barrier)
{
    if (is_in_cluster(launch))
        asm volatile("barrier.cluster.wait;" ::: "memory");
    else
        asm volatile("barrier.sync %0, %1;" ::"r"(barrier.id), "r"(barrier.threads) : "memory");
    pdl_wait();
}

// All the blocks that multicast write into a stage, so all must hear that it is free. One lane
// tells each.
struct StageReleaser {
    uint32_t to_peer; // from an address in this block to the same one there
    bool takes_part;

    __device__ explicit StageReleaser(const launch_config &launch)
        : takes_part(lane_id() >> launch.multicast_shift == 0)
    {
        const uint32_t rank =
            rank_in_cluster() - multicast_rank(launch) + (takes_part ? lane_id() : 0);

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
