/* The host's side of kernels that split k among a cluster and end in split_k.cuh. */
#ifndef KERNELS_HOPPER_SPLIT_K_H
#define KERNELS_HOPPER_SPLIT_K_H

#include "kernels/hopper/split_k_rules.h"
#include "kernels/ops/product_args.h"

/* Whether this member of a group has outputs that take a kernel of their own, once D is complete.
 */
static inline bool has_later_outputs(const struct call *call)
{
    return call_has(call, GEMMD_ROLE_AMAX_D) || call_has(call, GEMMD_ROLE_SUM_A) ||
           call_has(call, GEMMD_ROLE_SUM_B);
}

/* Whether split_k.cuh can run this member's whole epilogue, its inputs are unswizzled and
 * unrounded, and a grid of these tiles can cover it. */
bool suits_split_k_epilogue(const struct call *call, const struct matmul_args *outline);

/* A product's tiles. A block takes `tile_ns`, and `k_tile_ns` for each k-tile that it multiplies,
 * and `split_ns` more if it shares its tile. */
struct tiling {
    uint64_t tiles, k_tiles;
    double tile_ns, k_tile_ns, split_ns;
};

/* A cluster has one tile, so a plan's cap on blocks takes a launch for each wave. */
struct split {
    uint32_t blocks; /* of a cluster */
    uint64_t tiles_per_launch, launches;
    double ns; /* INFINITY: it takes too many launches */
};

/* The fastest that the plan allows. One that must cut k is still whole if nothing else can be. */
struct split best_split(const struct tiling *tiling, const struct target *target);

static inline unsigned decompositions_of_split(struct split split)
{
    return split.blocks > 1 ? DECOMPOSITION_SPLIT_K : 0;
}

/* The blocks of the launch after the one that `range` has, which starts as zeros; or 0. */
uint64_t next_launch(struct split split, uint64_t tiles, struct tile_range *range);

/* To move the least that the call must. */
double min_memory_ns(const struct call *call, const struct target *target);

#endif
