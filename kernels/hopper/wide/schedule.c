#include "kernels/hopper/wide/schedule.h"

#include <math.h>

#include "kernels/hopper/wide/rates.h"

/* So that two waves' slices can be counted in 31 bits. */
#define MOST_STREAMED_SLICES (1 << 21)

/* Blocks that stream are out of step, so only the cache can share their operands. */
#define CACHED_BYTES 40e6

/* The large workspace makes lanes take turns, and keeps a product out of graphs. */
#define BORROWING_NS 2000.0

struct rates {
    double products_per_ns, loaded_per_ns, least_ns_per_loaded, sum_bytes;
};

/* An f32 warp with only 32 rows reads more of shared memory for each product. */
static struct rates rates_of(const struct wide_tile *tile)
{
    bool has_short_warps =
        tile->m < 64 || (tile->way != ONE_TO_A_CLUSTER && tile->m * tile->n < 128 * 256);

    if (tile->type == GEMMD_F32)
        return (struct rates){F32_PRODUCTS_PER_NS / (has_short_warps ? F32_SHORT_WARP_SLOWING : 1),
                              F32_LOADED_PER_NS, 0, 4};
    if (tile->type == GEMMD_F64)
        return (struct rates){F64_PRODUCTS_PER_NS, F64_LOADED_PER_NS, F64_LEAST_NS_PER_LOADED, 8};
    return (struct rates){60, tile->type == GEMMD_C32 ? 56 : 28, 0, 16};
}

bool wide_can_stream(const struct wide_tile *tile, const struct matmul_args *args)
{
    return args->k > tile->depth && args->k / tile->depth < MOST_STREAMED_SLICES;
}

static double sums_bytes(const struct wide_tile *tile)
{
    return (double)tile->m * tile->n * rates_of(tile).sum_bytes;
}

static struct tiling tiling_of(const struct wide_tile *tile, const struct matmul_args *args)
{
    const struct rates rate = rates_of(tile);
    double loaded = tile->m + tile->n;
    double step_ns =
        fmax((double)tile->m * tile->n / rate.products_per_ns + loaded / rate.loaded_per_ns,
             loaded * rate.least_ns_per_loaded);

    return (struct tiling){.tiles = matmul_tile_count(args, tile->m, tile->n),
                           .slices = ceil_div(args->k, tile->depth),
                           .tile_ns = tile->way == ONE_TO_A_CLUSTER
                                          ? FILL_NS + sums_bytes(tile) / SUM_BYTES_PER_NS
                                          : sums_bytes(tile) / RESIDENT_SUM_BYTES_PER_NS,
                           .slice_ns = tile->depth * step_ns,
                           .split_ns = SPLIT_NS};
}

/* With a whole wave beside the ragged one, a tile has only two parts to join. */
static uint64_t streamed_tiles(const struct wide_tile *tile, const struct matmul_args *args,
                               uint64_t tiles, uint64_t blocks)
{
    double input_bytes = (double)(args->m + args->n) * (double)args->k * (double)args->batch *
                         (double)args->outer_batch * rates_of(tile).sum_bytes;
    uint64_t ragged = tiles % blocks;

    return ragged + (ragged && tiles > blocks && input_bytes < CACHED_BYTES ? blocks : 0);
}

/* A share is never so short that joining a tile's parts would take longer than summing one. Returns
 * a block's time. */
static double stream(const struct wide_tile *tile, const struct tiling *tiling, uint64_t blocks,
                     struct wide_schedule *out)
{
    double part_ns = sums_bytes(tile) / JOINED_BYTES_PER_NS, slices = (double)tiling->slices;
    double shortest = fmin(ceil(sqrt(slices * part_ns / tiling->slice_ns)), slices - 1);
    struct wide_stream *stream = &out->stream;

    stream->slices = (uint32_t)((tiling->tiles - stream->first_tile) * tiling->slices);
    stream->share = (uint32_t)max_u64((uint64_t)shortest, ceil_div(stream->slices, blocks));
    if (stream->first_tile == 0)
        out->resident_blocks = (uint32_t)ceil_div(stream->slices, stream->share);

    double places = (double)(out->resident_blocks + tiling->tiles - stream->first_tile);
    double parts = 1 + slices / stream->share;
    out->cuts = stream->share % tiling->slices ? CUT_STREAM_K : 0;
    out->needs_large_workspace = out->cuts && places * sums_bytes(tile) > WORKSPACE_BYTES;
    return stream->share * tiling->slice_ns * OUT_OF_STEP_SLOWING +
           ceil(stream->share / slices) * tiling->tile_ns + (1 + parts) * part_ns +
           out->needs_large_workspace * BORROWING_NS;
}

struct wide_schedule wide_schedule_of(const struct wide_tile *tile, const struct matmul_args *args,
                                      const struct target *target)
{
    const struct tiling tiling = tiling_of(tile, args);

    if (tile->way == ONE_TO_A_CLUSTER) {
        struct split split = best_split(&tiling, target);

        return (struct wide_schedule){split, cuts_of_split(split)};
    }

    uint64_t blocks =
        min_u64(min_u64(target->compute_units, MOST_UNITS), clusters_allowed(target, 1));
    uint64_t whole = tiling.tiles -
                     (tile->way == STREAMED ? streamed_tiles(tile, args, tiling.tiles, blocks) : 0);
    double tile_ns = tiling.tile_ns + (double)tiling.slices * tiling.slice_ns;
    struct wide_schedule out = {
        {1, tiling.tiles, 1, RESIDENT_FILL_NS + (double)ceil_div(whole, blocks) * tile_ns},
        .resident_blocks = (uint32_t)min_u64(tiling.tiles, blocks),
        .stream.first_tile = (uint32_t)whole};

    if (whole < tiling.tiles)
        out.split.ns += stream(tile, &tiling, blocks, &out);
    return out;
}
