// Which part of which packing a block copies.
#ifndef KERNELS_HOPPER_MATMUL_PATCH_CUH
#define KERNELS_HOPPER_MATMUL_PATCH_CUH

#include "kernels/hopper/matmul/device.cuh"

// A block's tile. `inner` counts along the source's contiguous dimension.
struct Patch {
    const packing &job;
    uint32_t inner_tile, outer_tile, batch, outer_batch;
    bool across; // the source's lines adjoin, not its k

    __device__ uint32_t inner_count() const
    {
        return across ? job.lines : job.depth;
    }

    __device__ uint32_t outer_count() const
    {
        return across ? job.depth : job.lines;
    }

    __device__ place in_copy(uint32_t inner, uint32_t outer) const
    {
        return {across ? inner : outer, across ? outer : inner, batch, outer_batch};
    }

    __device__ place in_source(uint32_t inner, uint32_t outer) const
    {
        const place at = in_copy(inner, outer);

        return {job.origin.row + at.row, at.col, job.origin.batch + batch,
                job.origin.outer + outer_batch};
    }
};

KERNEL_INLINE Patch patch_of(const pack_args &args)
{
    uint32_t index = 0;

    while (block_id() >= args.packings[index].end_block)
        index++;

    const packing &job = args.packings[index];
    const uint32_t tile = block_id() - (index ? args.packings[index - 1].end_block : 0);
    const uint32_t band = tile / job.inner_tiles, matrix = band / job.outer_tiles;
    return {job,
            tile % job.inner_tiles,
            band % job.outer_tiles,
            matrix % job.batch,
            matrix / job.batch,
            lies_by_columns(&job.from)};
}

#endif
