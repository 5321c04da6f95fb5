// A pipeline of stages in shared memory, and the producer warp that moves tiles in and out by TMA.
// A tile is one contiguous span of X: several whole rows, or this block's part of one. The
// consumers overwrite it with Y's.
#ifndef KERNELS_HOPPER_ROWS_TILE_PIPELINE_CUH
#define KERNELS_HOPPER_ROWS_TILE_PIPELINE_CUH

#include "kernels/hopper/rows/row_group.cuh"

namespace streaming
{

struct StageState {
    uint64_t filled, finished, announced; // barriers
    uint32_t work_id;                     // whose tile it holds; one past the matrix ends the work
    uint32_t next_work_id;                // as the cluster's first block has announced it
};

struct PipelineState {
    uint32_t stage = 0, phase = 0;

    __device__ void advance(const tiled_args &args)
    {
        if (++stage == args.stages) {
            stage = 0;
            phase ^= 1;
        }
    }

    __device__ StageState &state() const
    {
        __shared__ StageState states[MAX_TILE_STAGES];

        return states[stage];
    }

    // A tile lies in its stage as it does in the lines of the cache.
    __device__ uint32_t offset_for(const tiled_args &args, uint32_t address) const
    {
        return stage * args.stage_bytes +
               (address - shared_address(&shared_at<char>(0))) % CACHE_LINE_BYTES;
    }
};

// For the whole block. The other blocks of a cluster may use these after its next barrier.
KERNEL_INLINE void set_up_pipeline()
{
    if (thread_id() < MAX_TILE_STAGES) {
        StageState &state = PipelineState{thread_id()}.state();

        mbarrier_init(shared_address(&state.filled), 1);
        mbarrier_init(shared_address(&state.finished), TILED_CONSUMER_THREADS / WARP_LANES);
        mbarrier_init(shared_address(&state.announced), 1);
        fence_mbarrier_init();
    }
    block_barrier();
}

// Where one of `parts` even parts of a row starts.
KERNEL_INLINE uint32_t first_col_of(const tiled_args &args, uint32_t part, uint32_t parts)
{
    return part * (uint32_t)args.base.rows.n / parts;
}

template <gemmd_type TYPE> struct Producer {
    static constexpr uint32_t BYTES = BYTES_OF<TYPE>;

    const tiled_args &args;
    const uint32_t rank;
    const register_rows_args &base = args.base;
    const uint32_t lane = thread_id() % WARP_LANES;
    const uint32_t first_col = first_col_of(args, rank, base.cluster_blocks);
    const uint32_t cols = first_col_of(args, rank + 1, base.cluster_blocks) - first_col;

    __device__ void run() const
    {
        PipelineState filling, emptying;
        bool has_more = true;
        uint32_t in_flight = 0;

        NO_UNROLL
        do {
            if (in_flight == args.stages || !has_more) {
                empty(emptying);
                emptying.advance(args);
                in_flight--;
            }
            if (has_more) {
                has_more = fill(filling);
                filling.advance(args);
                in_flight += has_more;
            }
        } while (in_flight > 0);
        await_reads();
    }

  private:
    // In bytes, from the start of X or Y.
    struct Span {
        uint64_t start;
        uint32_t length;
    };

    __device__ Span span_of(uint32_t work_id) const
    {
        const uint32_t row = work_id * args.tile_rows, n = (uint32_t)base.rows.n;
        const uint32_t rows = min(args.tile_rows, (uint32_t)base.rows.m - row);

        return {(uint64_t(row) * n + first_col) * BYTES, ((rows - 1) * n + cols) * BYTES};
    }

    static __device__ void await_reads()
    {
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }

    // Each cluster stops at its first claim past the matrix, so the last can zero the counter.
    __device__ uint32_t claim_work() const
    {
        uint32_t work_id = 0;

        if (lane == 0)
            asm volatile("atom.relaxed.gpu.global.inc.u32 %0, [%1], %2;"
                         : "=r"(work_id)
                         : "l"(base.counter), "r"(base.work_count + base.clusters - 1));
        return __shfl_sync(~0u, work_id, 0);
    }

    // The first block cannot announce a stage's next work ID too soon: it has finished the last
    // one's tile, for which it needed every block's partials.
    __device__ uint32_t next_work_id(const PipelineState &at) const
    {
        StageState &state = at.state();
        const uint32_t announced = shared_address(&state.announced);

        if (rank > 0) {
            if (lane == 0)
                mbarrier_arrive_expect_tx(announced, sizeof state.next_work_id);
            mbarrier_wait(announced, at.phase);
            return state.next_work_id;
        }

        const uint32_t work_id = claim_work();
        if (lane > 0 && lane < base.cluster_blocks)
            send(map_to_block(lane, shared_address(&state.next_work_id)), work_id,
                 map_to_block(lane, announced));
        return work_id;
    }

    // It takes the whole vectors that the tile's ends lie in.
    __device__ void start_load(const PipelineState &at, Span tile, uint32_t barrier) const
    {
        const uint32_t leading_bytes = tile.start % VECTOR_BYTES;
        const uint32_t bytes =
            (leading_bytes + tile.length + VECTOR_BYTES - 1) / VECTOR_BYTES * VECTOR_BYTES;
        const uint64_t from = base.rows.x.address + tile.start - leading_bytes;

        mbarrier_arrive_expect_tx(barrier, bytes);
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%1], %2, [%3];" ::"r"(
                         shared_address(&shared_at<char>(at.offset_for(args, from)))),
                     "l"(from), "r"(bytes), "r"(barrier)
                     : "memory");
    }

    // Returns false, and tells the row groups, if no tile is left.
    __device__ bool fill(const PipelineState &at) const
    {
        const uint32_t work_id = next_work_id(at), filled = shared_address(&at.state().filled);

        await_reads();
        __syncwarp();
        if (lane == 0) {
            at.state().work_id = work_id;
            if (work_id < base.work_count)
                start_load(at, span_of(work_id), filled);
            else
                mbarrier_arrive(filled);
        }
        __syncwarp();
        return work_id < base.work_count;
    }

    // TMA stores only whole vectors, so the lanes store the elements before and after.
    __device__ void empty(const PipelineState &at) const
    {
        constexpr uint32_t PER_VECTOR = VECTOR_BYTES / BYTES;
        const Span tile = span_of(at.state().work_id);
        const uint64_t to = base.rows.y.address + tile.start;
        const uint32_t from = at.offset_for(args, base.rows.x.address + tile.start);
        const uint32_t leading_bytes = -uint32_t(to) % VECTOR_BYTES;
        const uint32_t body = (tile.length - leading_bytes) / VECTOR_BYTES * VECTOR_BYTES;
        const uint32_t own =
            lane < PER_VECTOR ? lane * BYTES : leading_bytes + body + (lane - PER_VECTOR) * BYTES;

        mbarrier_wait(shared_address(&at.state().finished), at.phase);
        if (lane == 0)
            asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;\n"
                         "cp.async.bulk.commit_group;" ::"l"(to + leading_bytes),
                         "r"(shared_address(&shared_at<char>(from + leading_bytes))), "r"(body)
                         : "memory");
        if (own < (lane < PER_VECTOR ? leading_bytes : tile.length))
            global_at<Code<TYPE>>(to + own) = shared_at<Code<TYPE>>(from + own);
    }
};

} // namespace streaming

#endif
