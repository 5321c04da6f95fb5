// The thread that fills the ring, through the copy engine.
#ifndef KERNELS_HOPPER_MATMUL_LOAD_CUH
#define KERNELS_HOPPER_MATMUL_LOAD_CUH

#include "kernels/hopper/matmul/ring.cuh"

// Along either side of a tile.
constexpr int MOST_SLABS = 4;

#define LOAD_BOX "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"

// If it is shared, the box and the barrier's credit arrive at the same addresses in each of the
// blocks.
KERNEL_INLINE void load_box_for(uint32_t to, const tensor_map &map, Coordinates at,
                                uint32_t barrier, bool is_shared, uint16_t blocks, uint64_t policy)
{
    if (is_shared)
        asm volatile(LOAD_BOX ".multicast::cluster.L2::cache_hint"
                              " [%0], [%1, {%2, %3, %4, %5}], [%6], %7, %8;" ::"r"(to),
                     "l"(&map), "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer),
                     "r"(barrier), "h"(blocks), "l"(policy)
                     : "memory");
    else
        asm volatile(LOAD_BOX ".L2::cache_hint [%0], [%1, {%2, %3, %4, %5}], [%6], %7;" ::"r"(to),
                     "l"(&map), "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer),
                     "r"(barrier), "l"(policy)
                     : "memory");
}

KERNEL_INLINE void prefetch_box(const tensor_map &map, Coordinates at)
{
    asm volatile("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%1, %2, %3, %4}];" ::"l"(&map),
                 "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer));
}

KERNEL_INLINE void load_bytes(uint32_t to, uint64_t from, uint32_t bytes, uint32_t barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(barrier)
                 : "memory");
}

// This block's boxes of one operand, for one tile.
struct Boxes {
    uint32_t first, end, line, batch, outer;
    uint16_t sharers;

    __device__ Boxes(const crew &team, const job &work, bool is_a, const Corner &corner)
    {
        const feed &from = is_a ? work.a : work.b;
        const uint32_t shift = is_a == bool(work.schedule.shares_a) ? team.sharer_shift : 0;
        const uint32_t count = from.boxes >> shift;

        first = shift ? sharer_rank(team) * count : 0;
        end = first + count;
        line = min(is_a ? corner.row : corner.col, from.last_start);
        batch =
            batch_in(team, is_a ? team.scatter.a : team.scatter.b, corner.batch) & from.batch_mask;
        outer = corner.outer & from.outer_mask;
        sharers = shift ? ((1u << (1u << shift)) - 1) << (split_rank(team) << shift) : 0;
    }

    __device__ Coordinates at(const feed &from, uint32_t box, uint32_t k) const
    {
        const uint32_t mine =
            line + box * from.box_lines + (box >= from.first_up_box ? from.up_by : 0);

        return {int(from.lies_across ? mine : k), int(from.lies_across ? k : mine), int(batch),
                int(outer)};
    }

    __device__ void load(const feed &from, const tensor_map &map, uint32_t k, uint32_t to,
                         uint32_t barrier) const
    {
        uint32_t box = first;

        NO_UNROLL
        do
            load_box_for(to + box * from.box_bytes, map, at(from, box, k), barrier, sharers != 0,
                         sharers, from.cache_policy);
        while (++box < end);
    }

    __device__ void prefetch(const feed &from, const tensor_map &map, uint32_t k) const
    {
        NO_UNROLL
        for (uint32_t box = first; box < end; box++)
            prefetch_box(map, at(from, box, k));
    }
};

KERNEL_INLINE uint64_t scales_at(const step_scales &scales, const Corner &corner, uint32_t line,
                                 uint32_t step)
{
    // They lie in the workspace, so 32 bits are enough.
    return scales.address + 4 * (line + step * scales.pitch + corner.batch * scales.batch_stride +
                                 corner.outer * scales.outer_stride);
}

template <int COLS>
KERNEL_INLINE void load_scales(const crew &team, const job &work, const Corner &corner,
                               uint32_t step, const Cursor &cursor)
{
    const uint32_t to = shared_base() + cursor.scales<COLS>(team);

    load_bytes(to, scales_at(work.a_scales, corner, corner.row, step), team.tile_rows * 4,
               cursor.full);
    load_bytes(to + team.tile_rows * 4, scales_at(work.b_scales, corner, corner.col, step),
               COLS * 4, cursor.full);
}

// An operand of which this block loads one box a step, or a row of slabs that lie across.
template <bool IS_SHARED, bool HAS_SEVERAL> struct BoxRow {
    Coordinates at;
    uint32_t offset, inner_step, line_step, count;
    uint16_t sharers;

    __device__ BoxRow(const Boxes &boxes, const feed &from, uint32_t k, uint32_t depth,
                      uint32_t start)
        : at(boxes.at(from, boxes.first, k)), offset(start + boxes.first * from.box_bytes),
          inner_step(from.lies_across ? 0 : depth), line_step(from.lies_across ? depth : 0),
          count(boxes.end - boxes.first), sharers(boxes.sharers)
    {
    }

    __device__ void load_next(const feed &from, const tensor_map &map, const Cursor &cursor)
    {
        FOR_EACH_INDEX(box, HAS_SEVERAL ? MOST_SLABS : 1) {
            if (box > 0 && box == count)
                break;
            load_box_for(cursor.data + offset + box * SLAB_BYTES, map,
                         {at.inner + box * SLAB_ROWS, at.line, at.batch, at.outer}, cursor.full,
                         IS_SHARED, sharers, from.cache_policy);
        }
        at.inner += inner_step;
        at.line += line_step;
    }
};

// A small tile's step takes less time than the general loop's arithmetic.
template <bool SHARES_A, bool SHARES_B, bool HAS_SEVERAL>
KERNEL_INLINE void load_rows_as(const crew &team, const job &work, const Share &share,
                                const Boxes &a_boxes, const Boxes &b_boxes, Cursor &cursor,
                                bool is_first)
{
    const uint32_t depth = work.schedule.step_depth, k = share.first_step * depth;
    BoxRow<SHARES_A, HAS_SEVERAL> a(a_boxes, work.a, k, depth, 0);
    BoxRow<SHARES_B, HAS_SEVERAL> b(b_boxes, work.b, k, depth, team.b_offset);

    if (is_first)
        await_start(team, loader_gate());
    NO_UNROLL
    for (uint32_t left = share.steps; left > 0; left--, cursor.advance(team)) {
        barrier_wait(cursor.empty(), cursor.phase ^ 1); // passes at once on the first lap
        barrier_arrive_expecting(cursor.full, work.loaded_bytes);
        b.load_next(work.b, work.b_map, cursor);
        a.load_next(work.a, work.a_map, cursor);
    }
}

template <bool HAS_SEVERAL>
KERNEL_INLINE void load_rows(const crew &team, const job &work, const Share &share, const Boxes &a,
                             const Boxes &b, Cursor &cursor, bool is_first)
{
    if (a.sharers)
        load_rows_as<true, false, HAS_SEVERAL>(team, work, share, a, b, cursor, is_first);
    else if (b.sharers)
        load_rows_as<false, true, HAS_SEVERAL>(team, work, share, a, b, cursor, is_first);
    else
        load_rows_as<false, false, HAS_SEVERAL>(team, work, share, a, b, cursor, is_first);
}

template <typename T>
KERNEL_INLINE void load_share(const crew &team, const job &work, const Share &share, Cursor &cursor,
                              bool is_first)
{
    const Corner corner = corner_of(team, work.schedule, share.tile);
    const Boxes a(team, work, true, corner), b(team, work, false, corner);

    if (a.end - a.first == 1 && b.end - b.first == 1 && !work.a_scales.address)
        return load_rows<false>(team, work, share, a, b, cursor, is_first);
    // Only a gate's halves make several boxes in any other way. The largest tiles have time for the
    // general loop, and no registers for another.
    if (T::SLABS * T::COLS < 256 && work.b.first_up_box == work.b.boxes && !work.a_scales.address)
        return load_rows<true>(team, work, share, a, b, cursor, is_first);
    if (is_first)
        await_start(team, loader_gate());
    NO_UNROLL
    for (uint32_t step = share.first_step; step < share.first_step + share.steps; step++) {
        const uint32_t k = step * work.schedule.step_depth, full = cursor.full;

        barrier_wait(cursor.empty(), cursor.phase ^ 1);
        barrier_arrive_expecting(full, work.loaded_bytes);
        b.load(work.b, work.b_map, k, cursor.data + team.b_offset, full);
        a.load(work.a, work.a_map, k, cursor.data, full);
        if (work.a_scales.address)
            load_scales<T::COLS>(team, work, corner, step, cursor);
        cursor.advance(team);
    }
}

// This may run while the kernel before is still writing A or B, since all its writes pass through
// the same cache. It keeps the memory busy from one kernel to the next.
KERNEL_INLINE void prefetch_first_share(const crew &team, const job &work)
{
    Share share;

    prefetch_map(work.b_map);
    prefetch_map(work.a_map);
    if (work.outlets[OUTLET_D].is_mapped)
        prefetch_map(work.outlet_maps[OUTLET_D]);
    if (!team.prefetched_steps || !Walk().next(team, work.schedule, share))
        return;

    const Corner corner = corner_of(team, work.schedule, share.tile);
    const Boxes a(team, work, true, corner), b(team, work, false, corner);
    NO_UNROLL
    for (uint32_t i = 0; i < min(share.steps, team.prefetched_steps); i++) {
        const uint32_t k = (share.first_step + i) * work.schedule.step_depth;

        // One block fetches for all those that read the same lines.
        if (corner.row == 0)
            b.prefetch(work.b, work.b_map, k);
        if (corner.col == 0)
            a.prefetch(work.a, work.a_map, k);
    }
}

// For one thread of the helping warp.
KERNEL_INLINE void help(const crew &team, const signal &done)
{
    await_earlier_kernels();
    if (!team.holds_next_back)
        let_next_kernel_start();
    if (block_id() == block_count() - 1)
        send_signal(done);
}

KERNEL_INLINE void finish_loading(const crew &team, Cursor &cursor)
{
    let_next_kernel_start();
    // No block may exit while another can still arrive on its barriers.
    for (uint32_t i = 0; team.sharer_shift && i < team.stages.value; i++, cursor.advance(team))
        barrier_wait(cursor.empty(), cursor.phase ^ 1);
}

#endif
