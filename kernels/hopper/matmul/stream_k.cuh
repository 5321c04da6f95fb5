// Where a warp's 16 rows of a streamed tile meet those of the other clusters.
#ifndef KERNELS_HOPPER_MATMUL_STREAM_K_CUH
#define KERNELS_HOPPER_MATMUL_STREAM_K_CUH

#include "kernels/hopper/joint.cuh"
#include "kernels/hopper/matmul/walk.cuh"

// Returns whether this warp now has the whole sums. `row` is its first in the block's tile.
template <int COUNT>
KERNEL_INLINE bool join_parts(const crew &team, const schedule &plan, uint32_t tile, uint32_t row,
                              float (&sums)[COUNT])
{
    const uint32_t streamed = tile - plan.end_tile, steps = plan.steps.value;
    const Joint<float, COUNT> joint(
        streamed * steps / plan.share, ((streamed + 1) * steps - 1) / plan.share, plan.counters,
        plan.partial_sums, streamed, (sharer_rank(team) * team.tile_rows + row) / STRIP_ROWS,
        team.tile_rows / STRIP_ROWS << team.sharer_shift);

    return joint.join(cluster_id(), sums);
}

#endif
