// For problems with too few tiles to fill the GPU: the blocks of a cluster each sum a piece of k
// for one tile. Each patch of the tile then goes to one of them, which adds its pieces in order. A
// cluster's blocks start together, so none can wait for one that has no multiprocessor.
#include "kernels/hopper/matmul/finish.cuh"
#include "kernels/hopper/matmul/load.cuh"
#include "kernels/hopper/matmul/multiply.cuh"

// The patches of a block's tile that reach into D's rows. They go to the blocks in turn, each to a
// slot of its inbox. A slot has each piece of the patch, and then of its partner in a gate.
template <typename T> struct Patches {
    uint32_t halves, per_band_shift, count;

    __device__ Patches(const crew &team, const job &work, const Corner &corner)
        : halves(work.schedule.tile_cols < T::COLS ? 2 : 1),
          per_band_shift(31 - __clz(work.schedule.tile_cols / PATCH_COLS))
    {
        const int rows = min(int(work.matmul.m) - int(corner.row), int(work.schedule.tile_rows));

        count = (max(rows, 0) + STRIP_ROWS - 1) / STRIP_ROWS << per_band_shift;
    }

    __device__ uint32_t offset(const crew &team, uint32_t slot, uint32_t half) const
    {
        return team.strips_offset + (slot * halves + half) * team.splits.value * PATCH_BYTES;
    }

    __device__ uint32_t own_slots(const crew &team) const
    {
        return (count + team.splits.value - 1 - split_rank(team)) / team.splits;
    }
};

KERNEL_INLINE uint32_t inbox_barrier(const crew &team)
{
    return turn_barrier(team, 0);
}

// Lane i knows where the warp's patch i goes.
struct Postage {
    uint32_t address, barrier;

    template <typename T>
    __device__ Postage(const crew &team, const Patches<T> &patches, uint32_t warp)
    {
        const uint32_t in_band = lane_id() & ((1 << patches.per_band_shift) - 1);
        const uint32_t patch = (warp << patches.per_band_shift) + in_band;
        const uint32_t owner = (patch % team.splits << team.sharer_shift) + sharer_rank(team);

        address = in_block(owner, shared_base() + split_rank(team) * PATCH_BYTES +
                                      patches.offset(team, patch / team.splits,
                                                     lane_id() >> patches.per_band_shift & 1));
        barrier = in_block(owner, inbox_barrier(team));
        asm volatile("" : "+r"(address), "+r"(barrier));
    }

    template <int COUNT> __device__ void send(const uint32_t (&sums)[COUNT]) const
    {
        FOR_EACH_INDEX(i, COUNT / 4)
            asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
                         " [%0], {%1, %2, %3, %4}, [%5];" ::"r"(__shfl_sync(~0u, address, i) +
                                                                thread_id() % 32 * 16),
                         "r"(sums[4 * i]), "r"(sums[4 * i + 1]), "r"(sums[4 * i + 2]),
                         "r"(sums[4 * i + 3]), "r"(__shfl_sync(~0u, barrier, i)));
    }
};

// The loads of one round are in flight together.
KERNEL_INLINE void add_pieces(const crew &team, uint32_t offset, Values &values)
{
    const float4 *pieces = (const float4 *)(shared_memory + offset) + lane_id();
    const float4 nothing = {-0.0f, -0.0f, -0.0f, -0.0f};
    float4 sum = nothing;

    FOR_EACH_INDEX(round, 2) {
        if (round > 0 && team.splits.value <= USUAL_SPLITS)
            break;
        FOR_EACH_INDEX(i, USUAL_SPLITS) {
            const uint32_t piece = round * USUAL_SPLITS + i;
            const float4 next = piece < team.splits.value ? pieces[piece * 32] : nothing;

            sum = {sum.x + next.x, sum.y + next.y, sum.z + next.z, sum.w + next.w};
        }
    }
    values[0] = sum.x;
    values[1] = sum.y;
    values[2] = sum.z;
    values[3] = sum.w;
}

KERNEL_INLINE void store_pair(gemmd_type type, char *to, float low, float high)
{
    if (type == GEMMD_BF16)
        __stcg((uint32_t *)to, pack_pair(true, low, high));
    else if (type == GEMMD_F16)
        __stcg((uint32_t *)to, pack_pair(false, low, high));
    else
        __stcg((float2 *)to, {low, high});
}

// This thread's first value of the tile, and its distances to D's edges.
struct Seat {
    uint32_t row, col, batch, outer;
    int rows_left, cols_left;
    uint32_t element_bytes;
    char *address;

    __device__ Seat(const job &work, const Corner &corner)
        : row(corner.row + lane_id() / 4), col(corner.col + lane_id() % 4 * 2), batch(corner.batch),
          outer(corner.outer + corner.slice * uint32_t(work.matmul.outer_batch)),
          rows_left(int(work.matmul.m) - int(row)), cols_left(int(work.matmul.n) - int(col)),
          element_bytes(work.outlets[OUTLET_D].type == GEMMD_F32 ? 4 : 2)
    {
        const outlet &d = work.outlets[OUTLET_D];

        address = (char *)d.address + row * d.row_bytes + batch * d.batch_bytes +
                  outer * d.outer_bytes + uint64_t{col} * element_bytes;
        asm volatile("" : "+l"(address), "+r"(rows_left), "+r"(cols_left));
    }
};

template <typename T>
KERNEL_INLINE void finish_patch(const crew &team, const job &work, const Patches<T> &patches,
                                const Seat &seat, uint32_t slot)
{
    const outlet &d = work.outlets[OUTLET_D];
    const uint32_t patch = slot * team.splits.value + split_rank(team);
    const int row = (patch >> patches.per_band_shift) * STRIP_ROWS;
    const int col = (patch & ((1 << patches.per_band_shift) - 1)) * PATCH_COLS;
    const fragment mine = {pattern_of(2, 8, 2, 2, 0),
                           {seat.row + row, seat.col + col, seat.batch, seat.outer},
                           seat.rows_left - row,
                           seat.cols_left - col};
    const auto load = [&](bool is_up, Values &sums) {
        add_pieces(team, patches.offset(team, slot, is_up), sums);
    };
    Values values;

    if (mine.rows_left <= 0 || mine.cols_left <= 0)
        return;
    if (__builtin_expect(work.matmul.epilogue.count == 0, true))
        load(false, values);
    else
        run_epilogue(work.matmul, mine, values, load);
    if (__builtin_expect(!d.is_aligned, false))
        return fragment_store(&mine, &work.matmul.d, values);

    char *to = seat.address + row * d.row_bytes + col * seat.element_bytes;
    store_pair(d.type, to, values[0], values[1]);
    if (mine.rows_left > 8)
        store_pair(d.type, to + 8 * d.row_bytes, values[2], values[3]);
}

template <typename T>
KERNEL_INLINE void sum_and_finish(const crew &team, const job &work, const Share &share,
                                  uint32_t warp)
{
    const Corner corner = corner_of(team, work.schedule, share.tile);
    const Patches<T> patches(team, work, corner);
    const Pass pass =
        pass_for(team, work, true, share.steps, warp / 4 * SLAB_ROWS, {corner.row, corner.col}, {});
    const Postage postage(team, patches, warp);
    const Seat seat(work, corner);
    const uint32_t slots = patches.own_slots(team);
    typename T::Sums sums;
    Cursor cursor(team);

    await_start(team, consumer_gate(warp / 4));
    if (thread_id() == 0)
        barrier_arrive_expecting(inbox_barrier(team),
                                 patches.offset(team, slots, 0) - team.strips_offset);

    sum_share<T>(team, pass, cursor, sums);
    if (warp << patches.per_band_shift < patches.count)
        postage.send(sums[0]);
    barrier_wait(inbox_barrier(team), 0);
    NO_UNROLL
    for (uint32_t slot = warp; slot < slots; slot += 4 * team.consumers)
        finish_patch(team, work, patches, seat, slot);
}

template <typename T> KERNEL_INLINE void run_block(const job_args &args)
{
    const crew &team = args.crew;
    const uint32_t warp = warp_id();

    if (team.consumers == 0)
        return await_earlier_kernels();
    set_up_ring(team, warp, 1);

    const Share share = piece_of(team, args.job.schedule, cluster_id());
    if (warp < loading_warp(team)) {
        sum_and_finish<T>(team, args.job, share, warp);
    } else if (warp == loading_warp(team)) {
        if (elect_one()) {
            Cursor cursor(team);

            load_share<T>(team, args.job, share, cursor, true);
            finish_loading(team, cursor);
        }
    } else if (elect_one()) {
        prefetch_first_share(team, args.job);
        help(team, args.signal);
        leave_set_up(team);
    }
}

#define DEFINE_KERNEL(family, slabs, cols, registers)                             \
    extern "C" __global__ void BOUNDS(registers)                                  \
        hopper_##family##_##slabs##x##cols(const __grid_constant__ job_args args) \
    {                                                                             \
        run_block<Tile<slabs, cols, registers>>(args);                            \
    }
SPLIT_KERNEL_LIST(DEFINE_KERNEL)
