// The ring of stages in shared memory, which one thread fills and the warpgroups empty.
#ifndef KERNELS_HOPPER_MATMUL_RING_CUH
#define KERNELS_HOPPER_MATMUL_RING_CUH

#include "kernels/hopper/matmul/walk.cuh"

// The swizzle works on address bits, so it needs this alignment.
extern __shared__ __align__(1024) char shared_memory[];

KERNEL_INLINE uint32_t shared_base()
{
    return uint32_t(__cvta_generic_to_shared(shared_memory));
}

// The barriers: one for each warpgroup's turn or a split's inbox, and then a pair for each stage.
KERNEL_INLINE uint32_t turn_barrier(const crew &team, uint32_t consumer)
{
    return shared_base() + team.barriers_offset + consumer * 8;
}

// A position in the ring. It carries on from one tile to the next.
struct Cursor {
    uint32_t stage = 0, phase = 0;
    uint32_t data, full; // addresses

    __device__ explicit Cursor(const crew &team) : data(shared_base()), full(turn_barrier(team, 2))
    {
    }

    __device__ uint32_t empty() const
    {
        return full + 8;
    }

    // A's and then B's, as an offset.
    template <int COLS> __device__ uint32_t scales(const crew &team) const
    {
        return team.scales_offset + stage * (team.tile_rows + COLS) * 4;
    }

    __device__ void move_to(const crew &team, uint32_t next)
    {
        data += (next - stage) * team.stage_bytes;
        full += (next - stage) * 16;
        stage = next;
    }

    __device__ void advance(const crew &team)
    {
        const bool wraps = stage + 1 == team.stages.value;

        phase ^= wraps;
        move_to(team, wraps ? 0 : stage + 1);
    }

    __device__ void skip(const crew &team, uint32_t steps)
    {
        phase ^= (stage + steps) / team.stages & 1;
        move_to(team, (stage + steps) % team.stages);
    }
};

// After the warpgroups that multiply come these.
KERNEL_INLINE uint32_t loading_warp(const crew &team)
{
    return 4 * team.consumers;
}

KERNEL_INLINE uint32_t helping_warp(const crew &team)
{
    return loading_warp(team) + 1;
}

// Outside a cluster, its barrier is the block's, at which every warp would wait for the slowest.
// There each waits for the helping warp alone, at a named barrier.
KERNEL_INLINE bool is_in_cluster(const crew &team)
{
    return team.sharer_shift || team.splits.value > 1;
}

struct Gate {
    uint32_t name, threads;
};

KERNEL_INLINE Gate loader_gate()
{
    return {1, 2 * 32};
}

KERNEL_INLINE Gate consumer_gate(uint32_t consumer)
{
    return {2 + consumer, WARPGROUP_THREADS + 32};
}

KERNEL_INLINE void open_gate(Gate gate)
{
    asm volatile("barrier.arrive %0, %1;" ::"r"(gate.name), "r"(gate.threads) : "memory");
}

KERNEL_INLINE void init_barriers(const crew &team, uint32_t turn_arrivals)
{
    const uint32_t lane = thread_id() % 32, readers = team.takes_turns ? 4 : 4 * team.consumers;
    Cursor cursor(team);

    cursor.move_to(team, lane);
    if (lane < team.stages.value) {
        barrier_init(cursor.full, 1);
        barrier_init(cursor.empty(), readers << team.sharer_shift);
    }
    if (lane < 2)
        barrier_init(turn_barrier(team, lane), turn_arrivals);
    fence_barrier_init();
    __syncwarp();
}

// Every warp calls this, and must await_start(), once, before it uses the ring.
KERNEL_INLINE void set_up_ring(const crew &team, uint32_t warp, uint32_t turn_arrivals)
{
    if (warp == helping_warp(team))
        init_barriers(team, turn_arrivals);
    if (is_in_cluster(team)) {
        asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
    } else if (warp == helping_warp(team)) {
        open_gate(loader_gate());
        open_gate(consumer_gate(0));
        if (team.consumers > 1)
            open_gate(consumer_gate(1));
    }
}

// For a warp that will not use the ring, so that it does not exit in the middle of a barrier.
KERNEL_INLINE void leave_set_up(const crew &team)
{
    if (is_in_cluster(team))
        asm volatile("barrier.cluster.wait;" ::: "memory");
}

// Nothing but a prefetch may touch global memory before this.
KERNEL_INLINE void await_earlier_kernels()
{
    asm volatile("griddepcontrol.wait;" ::: "memory");
}

KERNEL_INLINE void let_next_kernel_start()
{
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
}

// A lone warp runs some 350 instructions in a microsecond, so each works out all that it can about
// its first tile before it waits here.
KERNEL_INLINE void await_start(const crew &team, Gate gate)
{
    if (is_in_cluster(team))
        asm volatile("barrier.cluster.wait;" ::: "memory");
    else
        asm volatile("barrier.sync %0, %1;" ::"r"(gate.name), "r"(gate.threads) : "memory");
    await_earlier_kernels();
}

// All the sharers write into a stage, so all must hear that it is free. One lane tells each.
struct Releaser {
    uint32_t to_sharer; // from an address in this block to the same one there
    bool takes_part;

    __device__ explicit Releaser(const crew &team) : takes_part(lane_id() >> team.sharer_shift == 0)
    {
        const uint32_t rank = rank_in_cluster() - sharer_rank(team) + (takes_part ? lane_id() : 0);

        to_sharer = in_block(rank, shared_base()) - shared_base();
    }

    __device__ void release(uint32_t empty) const
    {
        if (takes_part)
            asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(empty + to_sharer)
                         : "memory");
    }
};

#endif
