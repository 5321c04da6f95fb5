// The tile scheduler: which tiles a block works on, and where they lie.
#ifndef KERNELS_HOPPER_MATMUL_SCHEDULER_CUH
#define KERNELS_HOPPER_MATMUL_SCHEDULER_CUH

#include "kernels/hopper/matmul/device.cuh"

#define DEFINE_SPECIAL_REGISTER(function, name)       \
    KERNEL_INLINE uint32_t function()                 \
    {                                                 \
        uint32_t value;                               \
                                                      \
        asm("mov.u32 %0, %%" name ";" : "=r"(value)); \
        return value;                                 \
    }
DEFINE_SPECIAL_REGISTER(cluster_id, "clusterid.x")
DEFINE_SPECIAL_REGISTER(cluster_count, "nclusterid.x")
DEFINE_SPECIAL_REGISTER(rank_in_cluster, "cluster_ctarank")

KERNEL_INLINE uint32_t multicast_rank(const launch_config &launch)
{
    return rank_in_cluster() & ((1u << launch.multicast_shift) - 1);
}

KERNEL_INLINE uint32_t split_rank(const launch_config &launch)
{
    return rank_in_cluster() >> launch.multicast_shift;
}

// Some k-tiles of one tile.
struct WorkUnit {
    uint32_t tile, first_k_tile, k_tiles;
};

// The corner of a block's tile. Past D's edge, a block still loads its part for the others.
struct TileCoord {
    uint32_t row, col, batch, outer, k_slice;
};

KERNEL_INLINE TileCoord tile_coord_of(const launch_config &launch, const tile_schedule &schedule,
                                      uint32_t tile)
{
    const uint32_t matrix = tile % schedule.tiles_per_k_slice / schedule.tiles_per_matrix;
    const uint32_t in_matrix = tile % schedule.tiles_per_matrix;
    const uint32_t group = in_matrix / schedule.tiles_per_raster_group,
                   in_group = in_matrix % schedule.tiles_per_raster_group;
    const divisor rows = group == schedule.last_raster_group ? schedule.last_raster_group_rows
                                                             : schedule.raster_group_rows;
    // Every other raster group runs backwards, to begin with the columns that the last left in the
    // cache.
    uint32_t col = group % 2 ? schedule.tiles_per_row - 1 - in_group / rows : in_group / rows;
    uint32_t row = group * schedule.raster_group_rows.value + in_group % rows;

    if (schedule.multicasts_a)
        col = (col << launch.multicast_shift) + multicast_rank(launch);
    else
        row = (row << launch.multicast_shift) + multicast_rank(launch);
    return {row * schedule.tile_rows, col * schedule.tile_cols, matrix % schedule.batch,
            matrix / schedule.batch, tile / schedule.tiles_per_k_slice};
}

// How many batch strides along a matrix lies.
KERNEL_INLINE uint32_t batch_offset_of(const launch_config &launch, const uint32_t *offsets,
                                       uint32_t batch)
{
    return launch.is_pointer_batch ? offsets[batch] : batch;
}

KERNEL_INLINE WorkUnit k_range_of(const launch_config &launch, const tile_schedule &schedule,
                                  uint32_t tile)
{
    const uint32_t k_range =
        tile / schedule.tiles_per_k_slice * launch.splits.value + split_rank(launch);

    return {tile, k_range * schedule.range_k_tiles + min(k_range, schedule.longer_range_count),
            schedule.range_k_tiles + (k_range < schedule.longer_range_count)};
}

// The producer and each consumer have a copy, and so see the same work units: whole tiles first,
// and then the cluster's part of stream-K. It carries on from one GEMM of a group to the next.
struct TileScheduler {
    uint32_t tile = cluster_id(), streamed = 0;

    __device__ bool next(const launch_config &launch, const tile_schedule &schedule, WorkUnit &unit)
    {
        if (tile < schedule.end_tile) {
            unit = k_range_of(launch, schedule, tile - schedule.first_tile);
            tile += cluster_count();
            return true;
        }

        const uint32_t k_tile = cluster_id() * schedule.k_tiles_per_cluster.value + streamed;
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
