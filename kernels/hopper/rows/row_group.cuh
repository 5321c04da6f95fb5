// A row group is the threads that hold one row. They reduce by shuffles inside each subgroup, and
// then in one exchange of the subgroups' partial results through shared memory.
#ifndef KERNELS_HOPPER_ROWS_ROW_GROUP_CUH
#define KERNELS_HOPPER_ROWS_ROW_GROUP_CUH

#include "kernels/hopper/ptx.cuh"
#include "kernels/hopper/rows/runs.cuh"

namespace streaming
{

// To another block of the cluster. Unlike its barrier, these do not wait for the last row's stores
// to drain.
KERNEL_INLINE void send(uint32_t to, float2 pair, uint32_t counted_at)
{
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f32"
                 " [%0], {%1, %2}, [%3];" ::"r"(to),
                 "f"(pair.x), "f"(pair.y), "r"(counted_at)
                 : "memory");
}

KERNEL_INLINE void send(uint32_t to, double2 pair, uint32_t counted_at)
{
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f64"
                 " [%0], {%1, %2}, [%3];" ::"r"(to),
                 "d"(pair.x), "d"(pair.y), "r"(counted_at)
                 : "memory");
}

KERNEL_INLINE void send(uint32_t to, double3 triple, uint32_t counted_at)
{
    const double parts[] = {triple.x, triple.y, triple.z};

    FOR_EACH_INDEX(i, 3)
        asm volatile(
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.f64 [%0], %1, [%2];" ::"r"(
                to + i * uint32_t{sizeof(double)}),
            "d"(parts[i]), "r"(counted_at)
            : "memory");
}

KERNEL_INLINE void send(uint32_t to, uint32_t word, uint32_t counted_at)
{
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" ::"r"(to),
        "r"(word), "r"(counted_at)
        : "memory");
}

struct RowGroup {
    const register_rows_args &args;
    const bool has_producer; // that warp claims the work, so exchanges carry no work ID
    uint32_t subgroup_lanes; // a copy, which a kernel may replace with a constant
    uint32_t number, member; // in the block
    uint32_t rank;           // of the block in its cluster
    uint32_t lane, subgroup; // in the subgroup, and that subgroup's number in the whole row group
    uint32_t subgroups, round;
    uint32_t claimed_id = 0,
             broadcast_id = 0; // the work ID for the next exchange, and from the last

    // Every thread of the cluster must call this.
    __device__ RowGroup(const register_rows_args &given, bool beside_producer)
        : args(given), has_producer(beside_producer), subgroup_lanes(args.subgroup_lanes), round(0)
    {
        const uint32_t size = args.rows.threads_per_row,
                       block_subgroups = size / args.subgroup_lanes;

        number = thread_id() / size;
        member = thread_id() % size;
        rank = block_id() % args.cluster_blocks;
        lane = member % args.subgroup_lanes;
        subgroup = rank * block_subgroups + member / args.subgroup_lanes;
        subgroups = args.cluster_blocks * block_subgroups;
        if (args.cluster_blocks > 1)
            open_barriers();
    }

    // The first `lanes` of a subgroup, and each such group after them, reduce their values.
    template <typename Value, typename Combine>
    static __device__ Value reduce(Value value, uint32_t lanes, Combine combine)
    {
        UNROLL
        for (uint32_t distance = 1; distance < WARP_LANES && distance < lanes; distance *= 2)
            value = combine(value, shuffled(value, distance));
        return value;
    }

    __device__ bool is_leader() const
    {
        return rank == 0 && thread_id() == 0;
    }

    // Returns every subgroup's partial, if there are several. It alternates between two sets, which
    // is enough: no subgroup can be two exchanges ahead of another.
    template <typename Partial> __device__ const Partial *exchange(Partial partial)
    {
        __shared__ uint32_t broadcast[2];
        const uint32_t set = round % 2, phase = round / 2 % 2;
        Partial *partials = &shared_at<Partial>(args.partials_offset +
                                                (2 * number + set) * subgroups * PARTIAL_BYTES);

        static_assert(sizeof(Partial) <= PARTIAL_BYTES);
        if (subgroups == 1 && has_producer)
            return nullptr;
        if (args.cluster_blocks == 1) {
            if (lane == 0)
                partials[subgroup] = partial;
            if (!has_producer && is_leader())
                broadcast[set] = claimed_id;
            sync_block();
        } else {
            if (thread_id() == 0)
                mbarrier_arrive_expect_tx(barrier(set), subgroups * sizeof(Partial) +
                                                            (has_producer ? 0 : sizeof claimed_id));
            send_to_all(partials + subgroup, partial, set);
            if (!has_producer && subgroup == 0)
                send_to_all(broadcast + set, __shfl_sync(~0u, claimed_id, 0), set);
            mbarrier_wait(barrier(set), phase);
        }
        if (!has_producer)
            broadcast_id = broadcast[set];
        round++;
        return partials;
    }

    // Shares the partials out among each group of reduce_lanes.
    template <typename Partial, typename Act>
    __device__ void for_own_partials(const Partial *partials, Act act) const
    {
        NO_UNROLL
        for (uint32_t i = lane & (args.reduce_lanes - 1); i < subgroups; i += args.reduce_lanes)
            act(partials[i]);
    }

  private:
    __device__ void sync_block() const
    {
        if (has_producer)
            asm volatile("bar.sync 0, %0;" ::"n"(TILED_CONSUMER_THREADS) : "memory");
        else
            block_barrier();
    }

    static __device__ float shuffled(float value, uint32_t distance)
    {
        return __shfl_xor_sync(~0u, value, distance);
    }

    static __device__ double2 shuffled(double2 pair, uint32_t distance)
    {
        return {__shfl_xor_sync(~0u, pair.x, distance), __shfl_xor_sync(~0u, pair.y, distance)};
    }

    static __device__ double3 shuffled(double3 triple, uint32_t distance)
    {
        const double2 pair = shuffled(double2{triple.x, triple.y}, distance);

        return {pair.x, pair.y, __shfl_xor_sync(~0u, triple.z, distance)};
    }

    static __device__ uint32_t barrier(uint32_t set)
    {
        __shared__ uint64_t barriers[2];

        return shared_address(barriers + set);
    }

    static __device__ void open_barriers()
    {
        if (thread_id() < 2)
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;\n"
                         "fence.mbarrier_init.release.cluster;" ::"r"(barrier(thread_id()))
                         : "memory");
        cluster_barrier();
    }

    template <typename Value>
    __device__ void send_to_all(Value *to, Value value, uint32_t set) const
    {
        if (lane < args.cluster_blocks)
            send(map_to_block(lane, shared_address(to)), value, map_to_block(lane, barrier(set)));
    }
};

} // namespace streaming

#endif
