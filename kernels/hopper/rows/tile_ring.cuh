// A ring of stages in shared memory, and the warp that moves tiles through it. A tile is one
// stretch of X: several whole rows, or this block's part of one. It becomes Y's where it lies.
#ifndef KERNELS_HOPPER_ROWS_TILE_RING_CUH
#define KERNELS_HOPPER_ROWS_TILE_RING_CUH

#include "kernels/hopper/rows/team.cuh"

namespace streaming
{

struct StageState {
    uint64_t filled, finished, told; // barriers
    uint32_t turn;                   // whose tile it holds; one past the matrix ends the work
    uint32_t next_turn;              // as the cluster's first block has told it
};

struct RingCursor {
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
        __shared__ StageState states[MOST_TILE_STAGES];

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
KERNEL_INLINE void open_ring()
{
    if (thread_id() < MOST_TILE_STAGES) {
        StageState &state = RingCursor{thread_id()}.state();

        barrier_init(shared_address(&state.filled), 1);
        barrier_init(shared_address(&state.finished), TILED_TEAM_THREADS / WARP_LANES);
        barrier_init(shared_address(&state.told), 1);
        fence_barrier_init();
    }
    block_barrier();
}

// Where one of `parts` even parts of a row starts.
KERNEL_INLINE uint32_t first_col_of(const tiled_args &args, uint32_t part, uint32_t parts)
{
    return part * (uint32_t)args.held.rows.n / parts;
}

template <gemmd_type TYPE> struct Mover {
    static constexpr uint32_t BYTES = BYTES_OF<TYPE>;

    const tiled_args &args;
    const uint32_t rank;
    const held_args &held = args.held;
    const uint32_t lane = thread_id() % WARP_LANES;
    const uint32_t first_col = first_col_of(args, rank, held.cluster_blocks);
    const uint32_t cols = first_col_of(args, rank + 1, held.cluster_blocks) - first_col;

    __device__ void run() const
    {
        RingCursor filling, emptying;
        bool has_more = true;
        uint32_t in_ring = 0;

        NO_UNROLL
        do {
            if (in_ring == args.stages || !has_more) {
                empty(emptying);
                emptying.advance(args);
                in_ring--;
            }
            if (has_more) {
                has_more = fill(filling);
                filling.advance(args);
                in_ring += has_more;
            }
        } while (in_ring > 0);
        await_reads();
    }

  private:
    // In bytes, from the start of X or Y.
    struct Stretch {
        uint64_t start;
        uint32_t length;
    };

    __device__ Stretch stretch_of(uint32_t turn) const
    {
        const uint32_t row = turn * args.tile_rows, n = (uint32_t)held.rows.n;
        const uint32_t rows = min(args.tile_rows, (uint32_t)held.rows.m - row);

        return {(uint64_t(row) * n + first_col) * BYTES, ((rows - 1) * n + cols) * BYTES};
    }

    static __device__ void await_reads()
    {
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }

    // Each cluster stops at its first draw past the matrix, so the last can zero the counter.
    __device__ uint32_t draw() const
    {
        uint32_t turn = 0;

        if (lane == 0)
            asm volatile("atom.relaxed.gpu.global.inc.u32 %0, [%1], %2;"
                         : "=r"(turn)
                         : "l"(held.counter), "r"(held.turns + held.clusters - 1));
        return __shfl_sync(~0u, turn, 0);
    }

    // The first block cannot tell a stage's next turn too soon: it has finished the last one's
    // tile, for which it needed every block's partials.
    __device__ uint32_t next_turn(const RingCursor &at) const
    {
        StageState &state = at.state();
        const uint32_t told = shared_address(&state.told);

        if (rank > 0) {
            if (lane == 0)
                barrier_arrive_expecting(told, sizeof state.next_turn);
            barrier_wait(told, at.phase);
            return state.next_turn;
        }

        const uint32_t turn = draw();
        if (lane > 0 && lane < held.cluster_blocks)
            send(in_block(lane, shared_address(&state.next_turn)), turn, in_block(lane, told));
        return turn;
    }

    // It takes the whole vectors that the tile's ends lie in.
    __device__ void start_load(const RingCursor &at, Stretch tile, uint32_t barrier) const
    {
        const uint32_t head = tile.start % VECTOR_BYTES;
        const uint32_t bytes =
            (head + tile.length + VECTOR_BYTES - 1) / VECTOR_BYTES * VECTOR_BYTES;
        const uint64_t from = held.rows.x.address + tile.start - head;

        barrier_arrive_expecting(barrier, bytes);
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%1], %2, [%3];" ::"r"(
                         shared_address(&shared_at<char>(at.offset_for(args, from)))),
                     "l"(from), "r"(bytes), "r"(barrier)
                     : "memory");
    }

    // Returns false, and tells the teams, if no tile is left.
    __device__ bool fill(const RingCursor &at) const
    {
        const uint32_t turn = next_turn(at), filled = shared_address(&at.state().filled);

        await_reads();
        __syncwarp();
        if (lane == 0) {
            at.state().turn = turn;
            if (turn < held.turns)
                start_load(at, stretch_of(turn), filled);
            else
                barrier_arrive(filled);
        }
        __syncwarp();
        return turn < held.turns;
    }

    // The copy engine stores only whole vectors, so the lanes store the elements before and after.
    __device__ void empty(const RingCursor &at) const
    {
        constexpr uint32_t PER_VECTOR = VECTOR_BYTES / BYTES;
        const Stretch tile = stretch_of(at.state().turn);
        const uint64_t to = held.rows.y.address + tile.start;
        const uint32_t from = at.offset_for(args, held.rows.x.address + tile.start);
        const uint32_t head = -uint32_t(to) % VECTOR_BYTES;
        const uint32_t body = (tile.length - head) / VECTOR_BYTES * VECTOR_BYTES;
        const uint32_t own =
            lane < PER_VECTOR ? lane * BYTES : head + body + (lane - PER_VECTOR) * BYTES;

        barrier_wait(shared_address(&at.state().finished), at.phase);
        if (lane == 0)
            asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;\n"
                         "cp.async.bulk.commit_group;" ::"l"(to + head),
                         "r"(shared_address(&shared_at<char>(from + head))), "r"(body)
                         : "memory");
        if (own < (lane < PER_VECTOR ? head : tile.length))
            global_at<Code<TYPE>>(to + own) = shared_at<Code<TYPE>>(from + own);
    }
};

} // namespace streaming

#endif
