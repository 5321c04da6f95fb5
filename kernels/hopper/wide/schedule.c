#include "kernels/hopper/wide/schedule.h"

#include <math.h>

#include "kernels/hopper/wide/rates.h"

/* So that two waves' k-tiles can be counted in 31 bits. */
#define MAX_STREAMED_K_TILES (1 << 21)

/* Under stream-K the blocks are at different places along k, so only the cache can share their
 * operands. */
#define CACHED_BYTES 40e6

/* The large workspace makes streams wait for each other, and keeps a product out of graphs. */
#define BORROWING_NS 2000.0

struct rates {
    double products_per_ns, loaded_per_ns, min_ns_per_loaded, acc_bytes;
};

/* An f32 warp with only 32 rows reads more of shared memory for each product. */
static struct rates rates_of(const struct wide_tile *tile)
{
    bool has_short_warps =
        tile->m < 64 || (tile->scheduling != TILE_PER_CLUSTER && tile->m * tile->n < 128 * 256);

    if (tile->type == GEMMD_F32)
        return (struct rates){F32_PRODUCTS_PER_NS / (has_short_warps ? F32_SHORT_WARP_SLOWING : 1),
                              F32_LOADED_PER_NS, 0, 4};
    if (tile->type == GEMMD_F64)
        return (struct rates){F64_PRODUCTS_PER_NS, F64_LOADED_PER_NS, F64_MIN_NS_PER_LOADED, 8};
    return (struct rates){60, tile->type == GEMMD_C32 ? 56 : 28, 0, 16};
}

bool wide_suits_stream_k(const struct wide_tile *tile, const struct matmul_args *args)
{
    return args->k > tile->depth && args->k / tile->depth < MAX_STREAMED_K_TILES;
}

static double tile_acc_bytes(const struct wide_tile *tile)
{
    return (double)tile->m * tile->n * rates_of(tile).acc_bytes;
}

static struct tiling tiling_of(const struct wide_tile *tile, const struct matmul_args *args)
{
    const struct rates rate = rates_of(tile);
    double loaded = tile->m + tile->n;
    double step_ns =
        fmax((double)tile->m * tile->n / rate.products_per_ns + loaded / rate.loaded_per_ns,
             loaded * rate.min_ns_per_loaded);

    return (struct tiling){.tiles = matmul_tile_count(args, tile->m, tile->n),
                           .k_tiles = ceil_div(args->k, tile->depth),
                           .tile_ns = tile->scheduling == TILE_PER_CLUSTER
                                          ? FILL_NS + tile_acc_bytes(tile) / ACC_BYTES_PER_NS
                                          : tile_acc_bytes(tile) / PERSISTENT_ACC_BYTES_PER_NS,
                           .k_tile_ns = tile->depth * step_ns,
                           .split_ns = SPLIT_NS};
}

/* With a whole wave beside the ragged one, a tile has only two parts for the fix-up to add. */
static uint64_t streamed_tiles(const struct wide_tile *tile, const struct matmul_args *args,
                               uint64_t tiles, uint64_t blocks)
{
    double input_bytes = (double)(args->m + args->n) * (double)args->k * (double)args->batch *
                         (double)args->outer_batch * rates_of(tile).acc_bytes;
    uint64_t ragged = tiles % blocks;

    return ragged + (ragged && tiles > blocks && input_bytes < CACHED_BYTES ? blocks : 0);
}

/* A block never has so few k-tiles that a tile's fix-up would take longer than multiplying a part.
 * Returns a block's time. */
static double schedule_stream_k(const struct wide_tile *tile, const struct tiling *tiling,
                                uint64_t blocks, struct wide_schedule *out)
{
    double part_ns = tile_acc_bytes(tile) / FIXUP_BYTES_PER_NS, k_tiles = (double)tiling->k_tiles;
    double shortest = fmin(ceil(sqrt(k_tiles * part_ns / tiling->k_tile_ns)), k_tiles - 1);
    struct wide_stream_k *stream_k = &out->stream_k;

    stream_k->k_tiles = (uint32_t)((tiling->tiles - stream_k->first_tile) * tiling->k_tiles);
    stream_k->k_tiles_per_block =
        (uint32_t)max_u64((uint64_t)shortest, ceil_div(stream_k->k_tiles, blocks));
    if (stream_k->first_tile == 0)
        out->persistent_blocks = (uint32_t)ceil_div(stream_k->k_tiles, stream_k->k_tiles_per_block);

    double places = (double)(out->persistent_blocks + tiling->tiles - stream_k->first_tile);
    double parts = 1 + k_tiles / stream_k->k_tiles_per_block;
    out->decompositions =
        stream_k->k_tiles_per_block % tiling->k_tiles ? DECOMPOSITION_STREAM_K : 0;
    out->needs_large_workspace =
        out->decompositions && places * tile_acc_bytes(tile) > WORKSPACE_BYTES;
    return stream_k->k_tiles_per_block * tiling->k_tile_ns * OUT_OF_STEP_SLOWING +
           ceil(stream_k->k_tiles_per_block / k_tiles) * tiling->tile_ns + (1 + parts) * part_ns +
           out->needs_large_workspace * BORROWING_NS;
}

struct wide_schedule wide_schedule_of(const struct wide_tile *tile, const struct matmul_args *args,
                                      const struct target *target)
{
    const struct tiling tiling = tiling_of(tile, args);

    if (tile->scheduling == TILE_PER_CLUSTER) {
        struct split split = best_split(&tiling, target);

        return (struct wide_schedule){split, decompositions_of_split(split)};
    }

    uint64_t blocks = min_u64(min_u64(target->compute_units, MAX_SMS), clusters_allowed(target, 1));
    uint64_t whole =
        tiling.tiles -
        (tile->scheduling == STREAM_K ? streamed_tiles(tile, args, tiling.tiles, blocks) : 0);
    double tile_ns = tiling.tile_ns + (double)tiling.k_tiles * tiling.k_tile_ns;
    struct wide_schedule out = {
        {1, tiling.tiles, 1, PERSISTENT_FILL_NS + (double)ceil_div(whole, blocks) * tile_ns},
        .persistent_blocks = (uint32_t)min_u64(tiling.tiles, blocks),
        .stream_k.first_tile = (uint32_t)whole};

    if (whole < tiling.tiles)
        out.split.ns += schedule_stream_k(tile, &tiling, blocks, &out);
    return out;
}
