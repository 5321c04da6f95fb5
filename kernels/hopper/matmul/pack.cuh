// Which part of which packing a block copies.
#ifndef KERNELS_HOPPER_MATMUL_PACK_CUH
#define KERNELS_HOPPER_MATMUL_PACK_CUH

#include "kernels/hopper/matmul/device.cuh"

// A block's tile. `inner` counts along the source's contiguous dimension.
struct Patch {
    const packing &task;
    uint32_t inner_tile, outer_tile, batch, outer_batch;
    bool is_mn_major; // of the source

    __device__ uint32_t inner_count() const
    {
        return is_mn_major ? task.lines : task.depth;
    }

    __device__ uint32_t outer_count() const
    {
        return is_mn_major ? task.depth : task.lines;
    }

    __device__ place in_copy(uint32_t inner, uint32_t outer) const
    {
        return {is_mn_major ? inner : outer, is_mn_major ? outer : inner, batch, outer_batch};
    }

    __device__ place in_source(uint32_t inner, uint32_t outer) const
    {
        const place at = in_copy(inner, outer);

        return {task.origin.row + at.row, at.col, task.origin.batch + batch,
                task.origin.outer + outer_batch};
    }
};

KERNEL_INLINE Patch patch_of(const pack_args &args)
{
    uint32_t index = 0;

    while (block_id() >= args.packings[index].end_block)
        index++;

    const packing &task = args.packings[index];
    const uint32_t tile = block_id() - (index ? args.packings[index - 1].end_block : 0);
    const uint32_t tile_line = tile / task.inner_tiles, matrix = tile_line / task.outer_tiles;
    return {task,
            tile % task.inner_tiles,
            tile_line % task.outer_tiles,
            matrix % task.batch,
            matrix / task.batch,
            lies_by_columns(&task.from)};
}

#endif
