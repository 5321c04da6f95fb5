// The producer: the thread that fills the pipeline by TMA. A box is what one TMA load brings.
#ifndef KERNELS_HOPPER_MATMUL_PRODUCER_CUH
#define KERNELS_HOPPER_MATMUL_PRODUCER_CUH

#include "kernels/hopper/matmul/pipeline.cuh"

// Along either side of a tile.
constexpr int MAX_M64_BLOCKS = 4;

#define TMA_LOAD "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"

// With multicast, the box and its count of bytes on the barrier arrive at the same addresses in
// each of the blocks.
KERNEL_INLINE void tma_load_hinted(uint32_t to, const tensor_map &map, Coordinates at,
                                   uint32_t barrier, bool is_multicast, uint16_t blocks,
                                   uint64_t policy)
{
    if (is_multicast)
        asm volatile(TMA_LOAD ".multicast::cluster.L2::cache_hint"
                              " [%0], [%1, {%2, %3, %4, %5}], [%6], %7, %8;" ::"r"(to),
                     "l"(&map), "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer),
                     "r"(barrier), "h"(blocks), "l"(policy)
                     : "memory");
    else
        asm volatile(TMA_LOAD ".L2::cache_hint [%0], [%1, {%2, %3, %4, %5}], [%6], %7;" ::"r"(to),
                     "l"(&map), "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer),
                     "r"(barrier), "l"(policy)
                     : "memory");
}

KERNEL_INLINE void tma_prefetch(const tensor_map &map, Coordinates at)
{
    asm volatile("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%1, %2, %3, %4}];" ::"l"(&map),
                 "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer));
}

KERNEL_INLINE void tma_load_bytes(uint32_t to, uint64_t from, uint32_t bytes, uint32_t barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(barrier)
                 : "memory");
}

// This block's boxes of one operand, for one tile.
struct Boxes {
    uint32_t first, end, line, batch, outer;
    uint32_t depth; // at which its share of each box begins
    uint16_t multicast_mask;

    __device__ Boxes(const launch_config &launch, const gemm_params &gemm, bool is_a,
                     const TileCoord &coord)
    {
        const operand_load &from = is_a ? gemm.a : gemm.b;
        const uint32_t own_bits = block_id() & from.rank_mask, share = own_bits >> from.rank_shift;

        first = share * from.boxes_per_share;
        end = first + from.own_boxes;
        depth = share * from.depth_per_share;
        line = min(is_a ? coord.row : coord.col, from.last_start);
        batch = batch_offset_of(launch, is_a ? launch.batch_offsets.a : launch.batch_offsets.b,
                                coord.batch) &
                from.batch_mask;
        outer = coord.outer & from.outer_mask;
        multicast_mask = from.multicast_mask << (multicast_rank(launch) - own_bits);
    }

    __device__ uint32_t offset(const operand_load &from, uint32_t box) const
    {
        return box * from.box_bytes + depth * LINE_BYTES;
    }

    __device__ Coordinates at(const operand_load &from, uint32_t box, uint32_t k) const
    {
        const uint32_t mine =
            line + box * from.box_lines + (box >= from.first_up_box ? from.up_by : 0);

        return {int(from.is_mn_major ? mine : k), int(from.is_mn_major ? k + depth : mine),
                int(batch), int(outer)};
    }

    __device__ void load(const operand_load &from, const tensor_map &map, uint32_t k, uint32_t to,
                         uint32_t barrier) const
    {
        uint32_t box = first;

        NO_UNROLL
        do
            tma_load_hinted(to + offset(from, box), map, at(from, box, k), barrier,
                            multicast_mask != 0, multicast_mask, from.cache_policy);
        while (++box < end);
    }

    __device__ void prefetch(const operand_load &from, const tensor_map &map, uint32_t k) const
    {
        NO_UNROLL
        for (uint32_t box = first; box < end; box++)
            tma_prefetch(map, at(from, box, k));
    }
};

KERNEL_INLINE uint64_t scales_at(const k_tile_scales &scales, const TileCoord &coord, uint32_t line,
                                 uint32_t k_tile)
{
    // They lie in the workspace, so 32 bits are enough.
    return scales.address + 4 * (line + k_tile * scales.pitch + coord.batch * scales.batch_stride +
                                 coord.outer * scales.outer_stride);
}

template <int COLS>
KERNEL_INLINE void load_scales(const launch_config &launch, const gemm_params &gemm,
                               const TileCoord &coord, uint32_t k_tile, const PipelineState &pipe)
{
    const uint32_t to = shared_base() + pipe.scales<COLS>(launch);

    tma_load_bytes(to, scales_at(gemm.a_scales, coord, coord.row, k_tile), launch.tile_rows * 4,
                   pipe.full);
    tma_load_bytes(to + launch.tile_rows * 4, scales_at(gemm.b_scales, coord, coord.col, k_tile),
                   COLS * 4, pipe.full);
}

// An operand of which this block loads one box for each k-tile, or a row of MN-major m64 blocks.
template <bool IS_MULTICAST, bool HAS_SEVERAL> struct BoxRow {
    Coordinates at;
    uint32_t offset, inner_step, line_step, count;
    uint16_t multicast_mask;
    uint64_t cache_policy;

    __device__ BoxRow(const Boxes &boxes, const operand_load &from, uint32_t k, uint32_t depth,
                      uint32_t start)
        : at(boxes.at(from, boxes.first, k)), offset(start + boxes.offset(from, boxes.first)),
          inner_step(from.is_mn_major ? 0 : depth), line_step(from.is_mn_major ? depth : 0),
          count(from.own_boxes), multicast_mask(boxes.multicast_mask),
          cache_policy(from.cache_policy)
    {
    }

    __device__ BoxRow(const first_unit_load &from, uint32_t tile, uint32_t depth, uint32_t start)
        : at{}, offset(start), inner_step(from.is_mn_major ? 0 : depth),
          line_step(from.is_mn_major ? depth : 0), count(from.boxes), multicast_mask(0),
          cache_policy(uint64_t{from.cache_policy} << 32)
    {
        const int line = int(min(tile * from.tile_lines, from.last_start));

        at.inner = from.is_mn_major ? line : 0;
        at.line = from.is_mn_major ? 0 : line;
    }

    __device__ void load_next(const tensor_map &map, const PipelineState &pipe)
    {
        FOR_EACH_INDEX(box, HAS_SEVERAL ? MAX_M64_BLOCKS : 1) {
            if (box > 0 && box == count)
                break;
            tma_load_hinted(pipe.data + offset + box * M64_BYTES, map,
                            {at.inner + box * WGMMA_M, at.line, at.batch, at.outer}, pipe.full,
                            IS_MULTICAST, multicast_mask, cache_policy);
        }
        at.inner += inner_step;
        at.line += line_step;
    }
};

// A block's first k-tile waits for the kernel before, as late as it can.
KERNEL_INLINE void acquire_stage(const PipelineState &pipe, uint32_t bytes, bool is_first)
{
    mbarrier_wait(pipe.empty(), pipe.phase ^ 1); // passes at once on the first lap
    mbarrier_arrive_expect_tx(pipe.full, bytes);
    if (is_first)
        pdl_wait();
}

// The producer's loop for operands whose boxes lie evenly in a row. It exists because a small
// tile's k-tile takes less time than the arithmetic of the general loop in load_work_unit().
template <typename RowOfA, typename RowOfB>
KERNEL_INLINE void load_box_rows(const launch_config &launch, const gemm_params &gemm, RowOfA a,
                                 RowOfB b, uint32_t k_tiles, uint32_t bytes, PipelineState &pipe,
                                 bool is_first)
{
    if (is_first)
        await_set_up(launch);
    NO_UNROLL
    for (; k_tiles > 0; k_tiles--, pipe.advance(launch), is_first = false) {
        acquire_stage(pipe, bytes, is_first);
        b.load_next(gemm.b_map, pipe);
        a.load_next(gemm.a_map, pipe);
    }
}

template <bool MULTICASTS_A, bool MULTICASTS_B, bool HAS_SEVERAL>
KERNEL_INLINE void load_k_tiles_fast_as(const launch_config &launch, const gemm_params &gemm,
                                        const WorkUnit &unit, const Boxes &a_boxes,
                                        const Boxes &b_boxes, PipelineState &pipe, bool is_first)
{
    const uint32_t depth = gemm.schedule.tile_k, k = unit.first_k_tile * depth;
    const BoxRow<MULTICASTS_A, HAS_SEVERAL> a(a_boxes, gemm.a, k, depth, 0);
    const BoxRow<MULTICASTS_B, HAS_SEVERAL> b(b_boxes, gemm.b, k, depth, launch.b_offset);

    load_box_rows(launch, gemm, a, b, unit.k_tiles, gemm.loaded_bytes, pipe, is_first);
}

template <bool HAS_SEVERAL>
KERNEL_INLINE void load_k_tiles_fast(const launch_config &launch, const gemm_params &gemm,
                                     const WorkUnit &unit, const Boxes &a, const Boxes &b,
                                     PipelineState &pipe, bool is_first)
{
    if (gemm.a.multicast_mask && gemm.b.multicast_mask)
        load_k_tiles_fast_as<true, true, HAS_SEVERAL>(launch, gemm, unit, a, b, pipe, is_first);
    else if (gemm.a.multicast_mask)
        load_k_tiles_fast_as<true, false, HAS_SEVERAL>(launch, gemm, unit, a, b, pipe, is_first);
    else if (gemm.b.multicast_mask)
        load_k_tiles_fast_as<false, true, HAS_SEVERAL>(launch, gemm, unit, a, b, pipe, is_first);
    else
        load_k_tiles_fast_as<false, false, HAS_SEVERAL>(launch, gemm, unit, a, b, pipe, is_first);
}

template <typename T>
KERNEL_INLINE void load_work_unit(const launch_config &launch, const gemm_params &gemm,
                                  const WorkUnit &unit, PipelineState &pipe, bool is_first)
{
    const TileCoord coord = tile_coord_of(launch, gemm.schedule, unit.tile);
    const Boxes a(launch, gemm, true, coord), b(launch, gemm, false, coord);

    if (gemm.a.own_boxes == 1 && gemm.b.own_boxes == 1 && !gemm.is_scaled)
        return load_k_tiles_fast<false>(launch, gemm, unit, a, b, pipe, is_first);
    // Only a gate's halves make several boxes in any other way. The largest tiles have time for the
    // general loop, and no registers for another.
    if (T::M64_BLOCKS * T::COLS < 256 && gemm.b.first_up_box == gemm.b.boxes && !gemm.is_scaled)
        return load_k_tiles_fast<true>(launch, gemm, unit, a, b, pipe, is_first);
    if (is_first)
        await_set_up(launch);
    NO_UNROLL
    for (uint32_t k_tile = unit.first_k_tile; k_tile < unit.first_k_tile + unit.k_tiles; k_tile++) {
        const uint32_t k = k_tile * gemm.schedule.tile_k, full = pipe.full;

        acquire_stage(pipe, gemm.loaded_bytes, is_first);
        is_first = false;
        b.load(gemm.b, gemm.b_map, k, pipe.data + launch.b_offset, full);
        a.load(gemm.a, gemm.a_map, k, pipe.data, full);
        if (gemm.is_scaled)
            load_scales<T::COLS>(launch, gemm, coord, k_tile, pipe);
        pipe.advance(launch);
    }
}

// A block that starts as the kernel before ends has nothing to hide its set-up behind, and
// load_work_unit() takes a microsecond to reach its first load. This takes about half of that.
template <bool HAS_SEVERAL>
KERNEL_INLINE void load_first_unit(const gemm_args &args, PipelineState &pipe)
{
    const first_unit &first = args.first_unit;
    const BoxRow<false, HAS_SEVERAL> a(first.a, block_id() % first.raster_group_rows, first.tile_k,
                                       0);
    const BoxRow<false, HAS_SEVERAL> b(first.b, block_id() / first.raster_group_rows, first.tile_k,
                                       args.launch.b_offset);

    load_box_rows(args.launch, args.gemm, a, b, first.k_tiles, first.loaded_bytes, pipe, true);
}

KERNEL_INLINE void prefetch_tensor_maps(const gemm_params &gemm)
{
    prefetch_tensor_map(gemm.b_map);
    prefetch_tensor_map(gemm.a_map);
}

// This may run while the kernel before is still writing A or B, since all its writes pass through
// the same cache. It keeps the memory busy from one kernel to the next. A block's own loads queue
// behind its prefetches, so the clusters that read the same lines take their k-tiles in turn.
KERNEL_INLINE void prefetch_unit(const launch_config &launch, const gemm_params &gemm,
                                 const WorkUnit &unit)
{
    const TileCoord cluster = cluster_coord_of(gemm.schedule, unit.tile);
    const TileCoord coord = block_coord_of(launch, gemm.schedule, cluster);
    const Boxes a(launch, gemm, true, coord), b(launch, gemm, false, coord);
    const uint32_t count = min(unit.k_tiles, uint32_t{launch.prefetched_k_tiles});
    uint32_t next_a = cluster.col < gemm.a.readers ? cluster.col : count;
    uint32_t next_b = cluster.row < gemm.b.readers ? cluster.row : count;

    NO_UNROLL
    while (min(next_a, next_b) < count) {
        const uint32_t k = (unit.first_k_tile + min(next_a, next_b)) * gemm.schedule.tile_k;

        if (next_b <= next_a) {
            b.prefetch(gemm.b, gemm.b_map, k);
            next_b += gemm.b.readers;
        } else {
            a.prefetch(gemm.a, gemm.a_map, k);
            next_a += gemm.a.readers;
        }
    }
}

// For one thread of the prefetch warp. It waits for the kernel before, lets the next one start its
// set-up, and tells the host that the call before is done.
KERNEL_INLINE void pdl_hand_over(const launch_config &launch, const signal &done)
{
    pdl_wait();
    if (!launch.delays_dependents)
        pdl_launch_dependents();
    if (block_id() == block_count() - 1)
        send_signal(done);
}

KERNEL_INLINE void producer_tail(const launch_config &launch, PipelineState &pipe)
{
    pdl_launch_dependents();
    // No block may exit while another can still arrive on its barriers.
    for (uint32_t i = 0; launch.multicast_shift && i < launch.stages.value;
         i++, pipe.advance(launch))
        mbarrier_wait(pipe.empty(), pipe.phase ^ 1);
}

#endif
