#include "kernels/hopper/batched/tiles.h"

#include <math.h>

#include "kernels/hopper/batched/rates.h"
#include "kernels/hopper/chip.h"
#include "kernels/ops/product_args.h"

/* The kernel's registers allow so many. */
#define WARPS_PER_SM 32

/* A k-tile that is cut from a longer k is whole cache lines. */
#define SHORTEST_CUT_K 64

static uint32_t tile_side(uint64_t side, uint32_t most)
{
    if (side <= most)
        return (uint32_t)round_up(side, BATCHED_CHUNK);
    return (uint32_t)round_up(ceil_div(side, ceil_div(side, most)), BATCHED_WARP_SIDE);
}

static uint32_t tile_k(uint64_t k, uint32_t lines, const struct batched_limits *limits)
{
    uint64_t most = min_u64(limits->k_tile_bytes / (lines * sizeof(uint16_t)), MAX_BATCHED_TILE_K);

    if (round_up(k, BATCHED_MMA_K) <= most)
        return (uint32_t)round_up(k, BATCHED_MMA_K);
    return most >= 2 * SHORTEST_CUT_K ? 2 * SHORTEST_CUT_K : SHORTEST_CUT_K;
}

struct batched_tiles batched_tiles_of(const struct matmul_args *outline,
                                      const struct batched_limits *limits)
{
    uint32_t rows = tile_side(outline->m, limits->rows), cols = tile_side(outline->n, limits->cols);

    return (struct batched_tiles){
        rows, cols, tile_k(outline->k, rows + cols, limits),
        .warps = (uint32_t)(ceil_div(rows, BATCHED_WARP_SIDE) * ceil_div(cols, BATCHED_WARP_SIDE)),
        .blocks = matmul_tile_count(outline, rows, cols)};
}

uint64_t batched_blocks_in_a_wave(const struct batched_tiles *tiles, const struct target *target)
{
    uint64_t bytes = sizeof(uint16_t) * (tiles->rows + tiles->cols) * tiles->k;

    return target->compute_units * min_u64(WARPS_PER_SM / tiles->warps,
                                           SHARED_BYTES_PER_SM / (bytes + RESERVED_SHARED_BYTES));
}

static double memory_ns(const struct matmul_args *outline, const struct batched_tiles *tiles,
                        const struct target *target)
{
    double m = (double)outline->m, n = (double)outline->n, k = (double)outline->k;
    double reread = k * (m * (ceil(n / tiles->cols) - 1) + n * (ceil(m / tiles->rows) - 1));
    double elements =
        k * (m + n) + m * n * BATCHED_RESULT_FRACTION + reread * BATCHED_REREAD_FRACTION;

    return (double)(outline->batch * outline->outer_batch) * elements * sizeof(uint16_t) *
           BATCHED_MEMORY_SLOWING / memory_bytes_per_ns(target);
}

static double last_block_ns(const struct matmul_args *outline, const struct batched_tiles *tiles)
{
    double k = (double)outline->k;
    double copies = k * (tiles->rows + tiles->cols) / BATCHED_CHUNK / (32 * tiles->warps);

    return BATCHED_START_NS + ceil(k / tiles->k) * BATCHED_K_TILE_NS +
           ceil(k / BATCHED_MMA_K) * BATCHED_STEP_NS + copies * BATCHED_COPY_NS;
}

/* A launch takes a little longer than the memory, an SM's instructions or its starting of blocks,
 * whichever is slowest. */
double batched_ns(const struct matmul_args *outline, const struct batched_tiles *tiles,
                  const struct target *target)
{
    double blocks = (double)ceil_div(tiles->blocks, target->compute_units);
    double waves = fmax(1, (double)tiles->blocks / (double)batched_blocks_in_a_wave(tiles, target));
    double warp_ns =
        BATCHED_NS_PER_WARP + ceil((double)outline->k / BATCHED_MMA_K) * BATCHED_NS_PER_WARP_STEP;
    double moving = memory_ns(outline, tiles, target), issuing = blocks * tiles->warps * warp_ns,
           starting = blocks * BATCHED_NS_PER_BLOCK;
    double longest = sqrt(hypot(hypot(moving * moving, issuing * issuing), starting * starting));

    return last_block_ns(outline, tiles) + longest * (1 + BATCHED_FIRST_WAVE_SLOWING / waves);
}
