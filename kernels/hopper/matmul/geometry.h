/* A kernel configuration laid over one product: its grid, its tile schedule, the TMA loads of a
 * stage, and how a block's shared memory is divided. */
#ifndef KERNELS_HOPPER_MATMUL_GEOMETRY_H
#define KERNELS_HOPPER_MATMUL_GEOMETRY_H

#include "kernels/hopper/matmul/config.h"

struct launch_geometry {
    struct launch_config launch;
    struct tile_schedule schedule;
    struct operand_load loads[SIDE_COUNT];
    uint32_t reach[SIDE_COUNT];         /* how far into a stage wgmma reads, but at an edge */
    uint32_t loaded_bytes;              /* that TMA delivers to each stage, scales included */
    uint32_t tiles, k_slices, clusters; /* `tiles` counts those of one k-slice */
    uint32_t shared_bytes;
};

static inline uint32_t cluster_blocks_of(const struct launch_config *launch)
{
    return launch->splits.value << launch->multicast_shift;
}

/* `size` is that of a panel. */
void compute_geometry(const struct kernel_config *config, const struct operand_path *path,
                      struct place size, const struct target *target, struct launch_geometry *out);

/* The loads of an operand of so many lines, with its edge, which only a launch needs. */
struct operand_load operand_load_with_edge(const struct launch_geometry *geometry, enum side side,
                                           uint64_t lines);

/* What the schedule's `partials` must have room for. compute_geometry() leaves that address out. */
uint64_t stream_k_partials_bytes(const struct kernel_config *config,
                                 const struct launch_geometry *geometry);

bool keeps_to_cap(const struct launch_geometry *geometry, const struct target *target);

/* A mask of enum k_decomposition. Stream-K cuts nothing if each cluster's k-tiles end with a tile.
 */
unsigned decompositions_of_geometry(const struct launch_geometry *geometry);

/* 0 if a plan's cap is less than one cluster. */
uint32_t clusters_at_once(const struct kernel_config *config, uint32_t blocks,
                          const struct target *target);

#endif
