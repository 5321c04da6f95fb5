#include "kernels/hopper/split_k.h"

#include <math.h>

#include "kernels/hopper/chip.h"
#include "kernels/ops/type_rules.h"

/* These leave every count of blocks, lines and elements along k room in an int. */
#define MAX_DIMENSION (UINT64_C(1) << 30)
#define MAX_TILES (UINT64_C(1) << 27)
#define MIN_TILE_SIDE 8

#define MEMORY_EFFICIENCY 0.9

bool suits_split_k_epilogue(const struct call *call, const struct matmul_args *outline)
{
    const gemmd_problem *problem = &call->problem;

    if (has_later_outputs(call) || call_has(call, GEMMD_ROLE_BIAS_GRADIENT) || is_gated(outline) ||
        rounds_an_input(problem) || outline->a.swizzle_run || outline->b.swizzle_run)
        return false;
    return outline->k > 0 &&
           max_u64(outline->k, max_u64(outline->m, outline->n)) <= MAX_DIMENSION &&
           matmul_tile_count(outline, MIN_TILE_SIDE, MIN_TILE_SIDE) <= MAX_TILES;
}

static struct split split_among(uint32_t blocks, const struct tiling *tiling,
                                const struct target *target)
{
    uint64_t allowed = max_u64(1, clusters_allowed(target, blocks));
    uint64_t wave = min_u64(clusters_in_a_wave(target, blocks), allowed);
    uint64_t per_launch = tiling->tiles > allowed ? wave : allowed;
    struct split split = {blocks, per_launch, ceil_div(tiling->tiles, per_launch), INFINITY};

    if (split.launches <= MAX_LAUNCHES)
        split.ns = (double)ceil_div(tiling->tiles, wave) *
                   (tiling->tile_ns + (blocks > 1 ? tiling->split_ns : 0) +
                    (double)ceil_div(tiling->k_tiles, blocks) * tiling->k_tile_ns);
    return split;
}

struct split best_split(const struct tiling *tiling, const struct target *target)
{
    uint64_t limit = target->forbidden_decompositions & DECOMPOSITION_SPLIT_K
                         ? 1
                         : min_u64(tiling->k_tiles, MAX_SPLITS);

    if (target->max_blocks)
        limit = min_u64(limit, target->max_blocks);

    struct split best = split_among(
        target->forced_decompositions & DECOMPOSITION_SPLIT_K && limit > 1 ? 2 : 1, tiling, target);
    for (uint32_t blocks = best.blocks + 1; blocks <= limit; blocks++) {
        struct split split = split_among(blocks, tiling, target);

        if (split.ns < best.ns)
            best = split;
    }
    return best;
}

uint64_t next_launch(struct split split, uint64_t tiles, struct tile_range *range)
{
    range->first = range->end;
    range->end = min_u64(tiles, range->first + split.tiles_per_launch);
    return (range->end - range->first) * split.blocks;
}

double min_memory_ns(const struct call *call, const struct target *target)
{
    return call_bytes(call) / (MEMORY_EFFICIENCY * memory_bytes_per_ns(target));
}
