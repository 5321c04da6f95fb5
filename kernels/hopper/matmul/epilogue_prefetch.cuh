// The prefetch warp fetches each tile's epilogue operands during the tile's mainloop. Afterwards, a
// load that missed the L1 cache would queue behind the next tile's stages.
#ifndef KERNELS_HOPPER_MATMUL_EPILOGUE_PREFETCH_CUH
#define KERNELS_HOPPER_MATMUL_EPILOGUE_PREFETCH_CUH

#include "kernels/hopper/matmul/pipeline.cuh"

KERNEL_INLINE uint32_t prefetch_sink_offset(const launch_config &launch)
{
    return launch.barriers_offset + BARRIER_BYTES;
}

// How many work units the producer has begun. Until the first, it holds anything, which can only
// make a fetch early.
KERNEL_INLINE volatile uint32_t &units_begun(const launch_config &launch)
{
    return *(volatile uint32_t *)(shared_memory + prefetch_sink_offset(launch) +
                                  PREFETCH_SINK_BYTES - 4);
}

// A true load, which nothing waits for. It reads the aligned word around the address.
KERNEL_INLINE void fetch_into_l1(const launch_config &launch, uint64_t address)
{
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(
                     shared_base() + prefetch_sink_offset(launch) + lane_id() * 4),
                 "l"(address & ~uint64_t{3}));
}

// Of a vector, a lane takes 8 elements, which are at most a sector.
KERNEL_INLINE void fetch_tensor(const launch_config &launch, const tensor &from,
                                const TileCoord &coord, uint32_t rows, uint32_t cols,
                                uint64_t up_col)
{
    const uint32_t shift = from.type == GEMMD_F32 ? 2 : 1;
    const uint64_t first =
        from.address +
        (tensor_index(&from, {coord.row, coord.col, coord.batch, coord.outer}) << shift);

    if (!from.row_stride || !from.col_stride) {
        const uint64_t mine = first + ((min(lane_id() * 8, rows - 1) * from.row_stride +
                                        min(lane_id() * 8, cols - 1) * from.col_stride)
                                       << shift);

        fetch_into_l1(launch, mine);
        if (up_col)
            fetch_into_l1(launch, mine + (up_col * from.col_stride << shift));
        return;
    }
    NO_UNROLL
    for (uint32_t row = lane_id(); row < rows; row += 32)
        NO_UNROLL
    for (uint32_t col = 0; col < cols; col += 32)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(
            first + ((row * from.row_stride + col * from.col_stride) << shift)));
}

KERNEL_INLINE void fetch_for_tile(const launch_config &launch, const gemm_params &gemm,
                                  uint32_t tile)
{
    const matmul_args &args = gemm.matmul;
    TileCoord coord = tile_coord_of(launch, gemm.schedule, tile);
    const int rows = min(int(args.m) - int(coord.row), int(gemm.schedule.tile_rows));
    const int cols = min(int(args.n) - int(coord.col), int(gemm.schedule.tile_cols));

    coord.batch = batch_offset_of(launch, launch.batch_offsets.d, coord.batch);
    NO_UNROLL
    for (uint32_t index = 0; index < args.epilogue.count && rows > 0 && cols > 0; index++) {
        const stage &current = args.epilogue.stages[index];

        if (current.multiplier.device_value_address)
            fetch_into_l1(launch, current.multiplier.device_value_address);
        if (current.multiplier.scale_address)
            fetch_into_l1(launch, current.multiplier.scale_address);
        if (current.tensor.address && args.epilogue.kinds[index] <= STAGE_GRADIENT)
            fetch_tensor(launch, current.tensor, coord, rows, cols, args.up_col);
    }
}

template <typename Gemms> KERNEL_INLINE void prefetch_epilogue_operands(const Gemms &gemms)
{
    constexpr uint32_t NAP_NS = 256;
    const launch_config &launch = gemms.args.launch;
    uint32_t seen = 0;
    TileScheduler scheduler(launch);

    if (!Gemms::IS_GROUPED && (gemms[0].bare_store_type || gemms[0].matmul.epilogue.count == 0))
        return;
    pdl_wait();
    for (uint32_t i = 0; i < gemms.count(); i++) {
        for (WorkUnit unit; scheduler.next(launch, gemms[i].schedule, unit); seen++) {
            while (seen > 0 && units_begun(launch) <= seen)
                __nanosleep(NAP_NS);
            fetch_for_tile(launch, gemms[i], unit.tile);
        }
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
}

#endif
