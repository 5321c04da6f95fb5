// The split-K GEMM kernel, for problems with too few tiles to fill the GPU.
//
// A cluster has one tile, and each of its blocks multiplies a piece of k, with the producer and the
// mainloop of persistent.cu. The blocks then reduce through distributed shared memory: each patch
// of 16 x 8 accumulators is sent to one of them, which adds its pieces in order, applies the
// epilogue and stores it. run_consumer() has those steps. A cluster's blocks start together, so
// none can wait for one that has no SM.
#include "kernels/hopper/matmul/finish.cuh"
#include "kernels/hopper/matmul/mainloop.cuh"
#include "kernels/hopper/matmul/producer.cuh"

// The patches of a block's tile that reach into D's rows. They go to the blocks in turn, each to a
// slot of its reduction buffer. A slot has each piece of the patch, and then of its partner in a
// gate.
template <typename T> struct Patches {
    uint32_t halves, per_warp_shift, count;

    __device__ Patches(const launch_config &launch, const gemm_params &gemm, const TileCoord &coord)
        : halves(gemm.schedule.tile_cols < T::COLS ? 2 : 1),
          per_warp_shift(31 - __clz(gemm.schedule.tile_cols / PATCH_COLS))
    {
        const int rows = min(int(gemm.rows) - int(coord.row), int(gemm.schedule.tile_rows));

        count = (max(rows, 0) + WARP_TILE_ROWS - 1) / WARP_TILE_ROWS << per_warp_shift;
    }

    __device__ uint32_t offset(const launch_config &launch, uint32_t slot, uint32_t half) const
    {
        return launch.staging_offset + (slot * halves + half) * launch.splits.value * PATCH_BYTES;
    }

    __device__ uint32_t own_slots(const launch_config &launch) const
    {
        return (count + launch.splits.value - 1 - rank_in_cluster()) / launch.splits;
    }
};

KERNEL_INLINE uint32_t reduction_barrier(const launch_config &launch)
{
    return order_barrier(launch, 0);
}

// Lane i knows where the warp's patch i goes.
struct PatchSender {
    uint32_t address, barrier;

    template <typename T>
    __device__ PatchSender(const launch_config &launch, const Patches<T> &patches, uint32_t warp)
    {
        const uint32_t in_warp = lane_id() & ((1 << patches.per_warp_shift) - 1);
        const uint32_t patch = (warp << patches.per_warp_shift) + in_warp;
        const uint32_t owner = patch % launch.splits;

        address = map_to_block(owner, shared_base() + rank_in_cluster() * PATCH_BYTES +
                                          patches.offset(launch, patch / launch.splits,
                                                         lane_id() >> patches.per_warp_shift & 1));
        barrier = map_to_block(owner, reduction_barrier(launch));
        asm volatile("" : "+r"(address), "+r"(barrier));
    }

    template <int COUNT> __device__ void send(const uint32_t (&acc)[COUNT]) const
    {
        FOR_EACH_INDEX(i, COUNT / 4)
            asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
                         " [%0], {%1, %2, %3, %4}, [%5];" ::"r"(__shfl_sync(~0u, address, i) +
                                                                thread_id() % 32 * 16),
                         "r"(acc[4 * i]), "r"(acc[4 * i + 1]), "r"(acc[4 * i + 2]),
                         "r"(acc[4 * i + 3]), "r"(__shfl_sync(~0u, barrier, i)));
    }
};

// The loads of one round are in flight together.
KERNEL_INLINE void add_pieces(const launch_config &launch, uint32_t offset, Values &values)
{
    const float4 *pieces = (const float4 *)(shared_memory + offset) + lane_id();
    const float4 nothing = {-0.0f, -0.0f, -0.0f, -0.0f};
    float4 sum = nothing;

    FOR_EACH_INDEX(round, 2) {
        if (round > 0 && launch.splits.value <= USUAL_SPLITS)
            break;
        FOR_EACH_INDEX(i, USUAL_SPLITS) {
            const uint32_t piece = round * USUAL_SPLITS + i;
            const float4 next = piece < launch.splits.value ? pieces[piece * 32] : nothing;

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
    const uint32_t as_bf16 = pack_pair(true, low, high), as_f16 = pack_pair(false, low, high);

    if (type == GEMMD_F32)
        __stcg((float2 *)to, {low, high});
    else
        __stcg((uint32_t *)to, type == GEMMD_BF16 ? as_bf16 : as_f16);
}

// This thread's first value of the tile, and its distances to D's edges.
struct ThreadOutput {
    uint32_t row, col, batch, outer;
    int rows_left, cols_left;
    uint32_t element_bytes;
    uint64_t row_bytes;
    char *address;

    __device__ ThreadOutput(const gemm_params &gemm, const TileCoord &coord)
        : row(coord.row + lane_id() / 4), col(coord.col + lane_id() % 4 * 2), batch(coord.batch),
          outer(coord.outer + coord.k_slice * gemm.outer_batch),
          rows_left(int(gemm.rows) - int(row)), cols_left(int(gemm.cols) - int(col)),
          element_bytes(gemm.outputs[OUTPUT_D].type == GEMMD_F32 ? 4 : 2),
          row_bytes(gemm.outputs[OUTPUT_D].row_bytes)
    {
        const output &d = gemm.outputs[OUTPUT_D];

        address = (char *)d.address + row * d.row_bytes + batch * d.batch_bytes +
                  outer * d.outer_bytes + uint64_t{col} * element_bytes;
        asm volatile(""
                     : "+l"(address), "+r"(rows_left), "+r"(cols_left), "+l"(row_bytes),
                       "+r"(element_bytes));
    }
};

template <typename T, bool IS_BARE>
KERNEL_INLINE void finish_patch(const launch_config &launch, const gemm_params &gemm,
                                const Patches<T> &patches, const ThreadOutput &mine_in_d,
                                uint32_t slot)
{
    const output &d = gemm.outputs[OUTPUT_D];
    const uint32_t patch = slot * launch.splits.value + rank_in_cluster();
    const int row = (patch >> patches.per_warp_shift) * WARP_TILE_ROWS;
    const int col = (patch & ((1 << patches.per_warp_shift) - 1)) * PATCH_COLS;
    const fragment mine = {
        pattern_of(2, 8, 2, 2, 0),
        {mine_in_d.row + row, mine_in_d.col + col, mine_in_d.batch, mine_in_d.outer},
        mine_in_d.rows_left - row,
        mine_in_d.cols_left - col};
    const auto load = [&](bool is_up, Values &acc) {
        add_pieces(launch, patches.offset(launch, slot, is_up), acc);
    };
    Values values;

    if (mine.rows_left <= 0 || mine.cols_left <= 0)
        return;
    if (IS_BARE || gemm.matmul.epilogue.count == 0)
        load(false, values);
    else
        run_epilogue(gemm.matmul, mine, values, load);
    if (!IS_BARE && !d.is_aligned)
        return fragment_store(&mine, &gemm.matmul.d, values);

    const gemmd_type type = IS_BARE ? gemm.bare_store_type : d.type;
    char *to = mine_in_d.address + row * mine_in_d.row_bytes + col * mine_in_d.element_bytes;

    store_pair(type, to, values[0], values[1]);
    if (mine.rows_left > 8)
        store_pair(type, to + 8 * mine_in_d.row_bytes, values[2], values[3]);
}

template <typename T, bool IS_BARE>
KERNEL_INLINE void finish_patches(const launch_config &launch, const gemm_params &gemm,
                                  const Patches<T> &patches, const ThreadOutput &mine_in_d,
                                  uint32_t warp, uint32_t slots)
{
    NO_UNROLL
    for (uint32_t slot = warp; slot < slots; slot += 4 * launch.consumers)
        finish_patch<T, IS_BARE>(launch, gemm, patches, mine_in_d, slot);
}

template <typename T>
KERNEL_INLINE void run_consumer(const launch_config &launch, const gemm_params &gemm,
                                const WorkUnit &unit, uint32_t warp)
{
    const TileCoord coord = tile_coord_of(launch, gemm.schedule, unit.tile);
    const Patches<T> patches(launch, gemm, coord);
    const Mainloop loop = mainloop_for(launch, gemm, true, unit.k_tiles, warp / 4 * WGMMA_M,
                                       {coord.row, coord.col}, {});
    const PatchSender sender(launch, patches, warp);
    const ThreadOutput mine_in_d(gemm, coord);
    const uint32_t slots = patches.own_slots(launch);
    typename T::Accumulators acc;
    PipelineState pipe(launch);

    // 1. Wait for the kernel before, and expect the patches that will come here.
    pdl_wait();
    if (thread_id() == 0)
        mbarrier_arrive_expect_tx(reduction_barrier(launch),
                                  patches.offset(launch, slots, 0) - launch.staging_offset);

    // 2. Multiply this block's piece of k.
    run_mainloop<T>(launch, loop, pipe, acc);
    // 3. Send each patch to the block that reduces it.
    if (warp << patches.per_warp_shift < patches.count)
        sender.send(acc[0]);
    // 4. Add up this block's own patches, apply the epilogue and store.
    mbarrier_wait(reduction_barrier(launch), 0);
    if (__builtin_expect(gemm.bare_store_type != 0, true))
        finish_patches<T, true>(launch, gemm, patches, mine_in_d, warp, slots);
    else
        finish_patches<T, false>(launch, gemm, patches, mine_in_d, warp, slots);
}

template <typename T> KERNEL_INLINE void run_block(const gemm_args &args)
{
    const launch_config &launch = args.launch;
    const uint32_t warp = warp_id();

    if (launch.consumers == 0)
        return pdl_wait();

    const uint32_t tile = block_id() / launch.splits;
    const WorkUnit unit = k_range_of(
        args.gemm.schedule, tile,
        tile / args.gemm.schedule.tiles_per_k_slice * launch.splits.value + rank_in_cluster());
    if (warp < producer_warp(launch)) {
        set_up_pipeline(launch, warp, 1);
        run_consumer<T>(launch, args.gemm, unit, warp);
    } else if (warp == producer_warp(launch)) {
        if (elect_one()) {
            PipelineState pipe(launch);

            load_work_unit<T>(launch, args.gemm, unit, pipe, true);
            producer_tail(launch, pipe);
        }
    } else if (elect_one()) {
        pass_set_up(launch);
        prefetch_tensor_maps(args.gemm);
        prefetch_unit(launch, args.gemm, unit);
        pdl_hand_over(launch, args.signal);
        leave_set_up(launch);
    }
}

#define DEFINE_KERNEL(kind, m64_blocks, cols, registers)                              \
    extern "C" __global__ void BOUNDS(registers)                                      \
        hopper_##kind##_##m64_blocks##x##cols(const __grid_constant__ gemm_args args) \
    {                                                                                 \
        run_block<Tile<m64_blocks, cols, registers>>(args);                           \
    }
SPLIT_KERNEL_LIST(DEFINE_KERNEL)
