// The tile scheduler: which tiles a block works on, and where they lie.
#ifndef KERNELS_HOPPER_MATMUL_SCHEDULER_CUH
#define KERNELS_HOPPER_MATMUL_SCHEDULER_CUH

#include "kernels/hopper/matmul/device.cuh"

// For a kernel that does not split k in its clusters. The special registers for these are slow,
// since the compiler works them out in floating point.
KERNEL_INLINE uint32_t cluster_id(const launch_config &launch)
{
    return block_id() >> launch.multicast_shift;
}

KERNEL_INLINE uint32_t cluster_count(const launch_config &launch)
{
    return block_count() >> launch.multicast_shift;
}

KERNEL_INLINE uint32_t multicast_rank(const launch_config &launch)
{
    return block_id() & ((1u << launch.multicast_shift) - 1);
}

KERNEL_INLINE uint32_t rank_in_cluster()
{
    uint32_t rank;

    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
    return rank;
}

// Some k-tiles of one tile.
struct WorkUnit {
    uint32_t tile, first_k_tile, k_tiles;
};

// The corner of a block's tile. Past D's edge, a block still loads its part for the others.
struct TileCoord {
    uint32_t row, col, batch, outer, k_slice;
};

// Here the row and the column count the tiles of whole clusters.
KERNEL_INLINE TileCoord cluster_coord_of(const tile_schedule &schedule, uint32_t tile)
{
    const uint32_t k_slice = tile / schedule.tiles_per_k_slice,
                   in_slice = tile % schedule.tiles_per_k_slice;

    // Most blocks begin here, where nothing hides the time that the arithmetic takes.
    if (__builtin_expect(in_slice < schedule.tiles_per_raster_group.value, true))
        return {in_slice % schedule.raster_group_rows, in_slice / schedule.raster_group_rows, 0, 0,
                k_slice};

    const uint32_t matrix = in_slice / schedule.tiles_per_matrix;
    const uint32_t in_matrix = in_slice % schedule.tiles_per_matrix;
    const uint32_t group = in_matrix / schedule.tiles_per_raster_group,
                   in_group = in_matrix % schedule.tiles_per_raster_group;
    const divisor rows = group == schedule.last_raster_group ? schedule.last_raster_group_rows
                                                             : schedule.raster_group_rows;

    // Every other raster group runs backwards, to begin with the columns that the last left in the
    // cache.
    return {group * schedule.raster_group_rows.value + in_group % rows,
            group % 2 ? schedule.tiles_per_row - 1 - in_group / rows : in_group / rows,
            matrix % schedule.batch, matrix / schedule.batch, k_slice};
}

// A cluster's ranks run along its rows of blocks.
KERNEL_INLINE TileCoord block_coord_of(const launch_config &launch, const tile_schedule &schedule,
                                       TileCoord coord)
{
    const uint32_t row = multicast_rank(launch) >> schedule.col_shift;
    const uint32_t col = multicast_rank(launch) - (row << schedule.col_shift);

    coord.row = ((coord.row << schedule.row_shift) + row) * schedule.tile_rows;
    coord.col = ((coord.col << schedule.col_shift) + col) * schedule.tile_cols;
    return coord;
}

KERNEL_INLINE TileCoord tile_coord_of(const launch_config &launch, const tile_schedule &schedule,
                                      uint32_t tile)
{
    return block_coord_of(launch, schedule, cluster_coord_of(schedule, tile));
}

// How many batch strides along a matrix lies.
KERNEL_INLINE uint32_t batch_offset_of(const launch_config &launch, const uint32_t *offsets,
                                       uint32_t batch)
{
    return launch.is_pointer_batch ? offsets[batch] : batch;
}

KERNEL_INLINE WorkUnit k_range_of(const tile_schedule &schedule, uint32_t tile, uint32_t k_range)
{
    return {tile, k_range * schedule.range_k_tiles + min(k_range, schedule.longer_range_count),
            schedule.range_k_tiles + (k_range < schedule.longer_range_count)};
}

// The producer and each consumer have a copy, and so see the same work units: whole tiles first,
// and then the cluster's part of stream-K. It carries on from one GEMM of a group to the next.
struct TileScheduler {
    uint32_t tile, streamed = 0;

    __device__ explicit TileScheduler(const launch_config &launch) : tile(cluster_id(launch))
    {
    }

    __device__ bool next(const launch_config &launch, const tile_schedule &schedule, WorkUnit &unit)
    {
        if (__builtin_expect(tile < schedule.end_tile, true)) {
            const uint32_t own = tile - schedule.first_tile;

            unit = k_range_of(schedule, own, own / schedule.tiles_per_k_slice);
            tile += cluster_count(launch);
            return true;
        }

        const uint32_t k_tile = cluster_id(launch) * schedule.k_tiles_per_cluster.value + streamed;
        if (k_tile >= schedule.streamed_k_tiles || streamed == schedule.k_tiles_per_cluster.value)
            return false;
        unit.tile = schedule.end_tile + k_tile / schedule.k_tiles;
        unit.first_k_tile = k_tile % schedule.k_tiles;
        unit.k_tiles = min(schedule.k_tiles.value - unit.first_k_tile,
                           schedule.k_tiles_per_cluster.value - streamed);
        streamed += unit.k_tiles;
        return true;
    }
};

#endif
