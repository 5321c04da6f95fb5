// Which tiles a block works on, and where they lie.
#ifndef KERNELS_HOPPER_MATMUL_WALK_CUH
#define KERNELS_HOPPER_MATMUL_WALK_CUH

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

KERNEL_INLINE uint32_t sharer_rank(const crew &team)
{
    return rank_in_cluster() & ((1u << team.sharer_shift) - 1);
}

KERNEL_INLINE uint32_t split_rank(const crew &team)
{
    return rank_in_cluster() >> team.sharer_shift;
}

// Some steps of one tile.
struct Share {
    uint32_t tile, first_step, steps;
};

// The corner of a block's tile. Past D's edge, a block still loads its part for the others.
struct Corner {
    uint32_t row, col, batch, outer, slice;
};

KERNEL_INLINE Corner corner_of(const crew &team, const schedule &plan, uint32_t tile)
{
    const uint32_t matrix = tile % plan.per_slice / plan.per_matrix;
    const uint32_t in_matrix = tile % plan.per_matrix;
    const uint32_t band = in_matrix / plan.per_band, in_band = in_matrix % plan.per_band;
    const divisor rows = band == plan.last_band ? plan.last_band_rows : plan.band_rows;
    // Every other band runs backwards, to begin with the columns that the last left in the cache.
    uint32_t col = band % 2 ? plan.cols - 1 - in_band / rows : in_band / rows;
    uint32_t row = band * plan.band_rows.value + in_band % rows;

    if (plan.shares_a)
        col = (col << team.sharer_shift) + sharer_rank(team);
    else
        row = (row << team.sharer_shift) + sharer_rank(team);
    return {row * plan.tile_rows, col * plan.tile_cols, matrix % plan.batch, matrix / plan.batch,
            tile / plan.per_slice};
}

// How many batch strides along a matrix lies.
KERNEL_INLINE uint32_t batch_in(const crew &team, const uint32_t *places, uint32_t batch)
{
    return team.is_scattered ? places[batch] : batch;
}

KERNEL_INLINE Share piece_of(const crew &team, const schedule &plan, uint32_t tile)
{
    const uint32_t piece = tile / plan.per_slice * team.splits.value + split_rank(team);

    return {tile, piece * plan.piece_steps + min(piece, plan.longer_pieces),
            plan.piece_steps + (piece < plan.longer_pieces)};
}

// The loading thread and each warpgroup make the same walk. It carries on from one job to the next.
struct Walk {
    uint32_t tile = cluster_id(), streamed = 0;

    __device__ bool next(const crew &team, const schedule &plan, Share &share)
    {
        if (tile < plan.end_tile) {
            share = piece_of(team, plan, tile - plan.first_tile);
            tile += cluster_count();
            return true;
        }

        const uint32_t step = cluster_id() * plan.share.value + streamed;
        if (step >= plan.streamed_steps || streamed == plan.share.value)
            return false;
        share.tile = plan.end_tile + step / plan.steps;
        share.first_step = step % plan.steps;
        share.steps = min(plan.steps.value - share.first_step, plan.share.value - streamed);
        streamed += share.steps;
        return true;
    }
};

#endif
