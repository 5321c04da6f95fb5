// The helping warp fetches each tile's epilogue operands while the tile is summed. Afterwards, a
// load that missed the L1 cache would queue behind the next tile's stages.
#ifndef KERNELS_HOPPER_MATMUL_LOOKAHEAD_CUH
#define KERNELS_HOPPER_MATMUL_LOOKAHEAD_CUH

#include "kernels/hopper/matmul/ring.cuh"

KERNEL_INLINE uint32_t dump_offset(const crew &team)
{
    return team.barriers_offset + BARRIER_BYTES;
}

// How many shares the loading thread has begun. Until the first, it holds anything, which can
// only make a fetch early.
KERNEL_INLINE volatile uint32_t &shares_begun(const crew &team)
{
    return *(volatile uint32_t *)(shared_memory + dump_offset(team) + DUMP_BYTES - 4);
}

// A true load, which nothing waits for. It reads the aligned word around the address.
KERNEL_INLINE void fetch_into_l1(const crew &team, uint64_t address)
{
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(
                     shared_base() + dump_offset(team) + lane_id() * 4),
                 "l"(address & ~uint64_t{3}));
}

// Of a vector, a lane takes 8 elements, which are at most a sector.
KERNEL_INLINE void fetch_tensor(const crew &team, const tensor &from, const Corner &corner,
                                uint32_t rows, uint32_t cols, uint64_t up_col)
{
    const uint32_t shift = from.type == GEMMD_F32 ? 2 : 1;
    const uint64_t first =
        from.address +
        (tensor_index(&from, {corner.row, corner.col, corner.batch, corner.outer}) << shift);

    if (!from.row_stride || !from.col_stride) {
        const uint64_t mine = first + ((min(lane_id() * 8, rows - 1) * from.row_stride +
                                        min(lane_id() * 8, cols - 1) * from.col_stride)
                                       << shift);

        fetch_into_l1(team, mine);
        if (up_col)
            fetch_into_l1(team, mine + (up_col * from.col_stride << shift));
        return;
    }
    NO_UNROLL
    for (uint32_t row = lane_id(); row < rows; row += 32)
        NO_UNROLL
    for (uint32_t col = 0; col < cols; col += 32)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(
            first + ((row * from.row_stride + col * from.col_stride) << shift)));
}

KERNEL_INLINE void fetch_for_tile(const crew &team, const job &work, uint32_t tile)
{
    const matmul_args &args = work.matmul;
    Corner corner = corner_of(team, work.schedule, tile);
    const int rows = min(int(args.m) - int(corner.row), int(work.schedule.tile_rows));
    const int cols = min(int(args.n) - int(corner.col), int(work.schedule.tile_cols));

    corner.batch = batch_in(team, team.scatter.d, corner.batch);
    NO_UNROLL
    for (uint32_t index = 0; index < args.epilogue.count && rows > 0 && cols > 0; index++) {
        const stage &step = args.epilogue.stages[index];

        if (step.factor.held_address)
            fetch_into_l1(team, step.factor.held_address);
        if (step.factor.scale_address)
            fetch_into_l1(team, step.factor.scale_address);
        if (step.tensor.address && args.epilogue.kinds[index] <= STAGE_GRADIENT)
            fetch_tensor(team, step.tensor, corner, rows, cols, args.up_col);
    }
}

template <typename Jobs> KERNEL_INLINE void look_ahead(const Jobs &jobs)
{
    constexpr uint32_t NAP_NS = 256;
    const crew &team = jobs.args.crew;
    uint32_t seen = 0;
    Walk walk;

    if (!Jobs::IS_LIST && jobs[0].matmul.epilogue.count == 0)
        return;
    await_earlier_kernels();
    for (uint32_t i = 0; i < jobs.count(); i++) {
        for (Share share; walk.next(team, jobs[i].schedule, share); seen++) {
            while (seen > 0 && shares_begun(team) <= seen)
                __nanosleep(NAP_NS);
            fetch_for_tile(team, jobs[i], share.tile);
        }
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
}

#endif
