#include "kernels/hopper/tokens/geometry.h"

#include <math.h>
#include <string.h>

#include "kernels/hopper/tokens/catalogue.h"

#define MIN_STAGES 3
#define REMEMBERED_SEARCHES 16

/* Tiles are not made smaller than this for the sake of using more SMs. */
#define MIN_WIDTH 16
#define MIN_TILE_LINES 24

struct kernel_limits {
    uint32_t consumers, width[2]; /* for 16 bits, and for FP8 */
};

#define AS_LIMITS(registers, consumers, low, high, fp8_low, fp8_high) {consumers, {high, fp8_high}},
static const struct kernel_limits limits[] = {TOKENS_KERNEL_LIST(AS_LIMITS)};

/* Two blocks share an SM only if their registers fit too. */
static uint32_t max_consumers(const struct tokens_config *config, uint32_t kernel)
{
    return limits[kernel].consumers / (WHOLE_SHARED_BYTES / config->shared_bytes);
}

static uint32_t max_width(const struct tokens_config *config, const struct tokens_product *product,
                          uint32_t consumers)
{
    uint32_t width = 0;

    for (uint32_t kernel = 0; kernel < COUNT_OF(limits); kernel++)
        if (consumers <= max_consumers(config, kernel))
            width = limits[kernel].width[product->is_fp8];
    return width;
}

/* In 32 bits, since every launch makes many of these divisions. */
static uint32_t parts_for(uint32_t whole, uint32_t part)
{
    return (whole + part - 1) / part;
}

uint32_t tokens_stage_bytes(const struct tokens_geometry *geometry)
{
    return (geometry->tile_lines + geometry->width) * K_TILE_BYTES;
}

/* The odd 16 bytes spread a warp's stores over the banks. */
uint32_t tokens_result_pitch(const struct tokens_geometry *geometry, uint32_t result_bytes)
{
    return 32 * parts_for(geometry->tile_lines, 32) * result_bytes + 16;
}

uint32_t tokens_factors_offset(const struct tokens_config *config)
{
    return config->shared_bytes - (uint32_t)sizeof(float[FACTOR_COUNT][MAX_TILE_SIDE]);
}

/* Works out the rest from the counts of tiles. Returns false if shared memory is too small. */
static bool complete(const struct tokens_config *config, const struct tokens_product *product,
                     struct tokens_geometry *g)
{
    g->tile_lines =
        product->boxes * LINE_STEP * parts_for(product->lines, LINE_STEP * g->line_tiles);
    g->tile_tokens = parts_for(product->tokens, g->token_tiles);
    g->width = LINE_STEP * parts_for(g->tile_tokens, LINE_STEP);
    g->consumers = parts_for(g->tile_lines, CONSUMER_LINES);
    for (g->kernel = 0; g->width > limits[g->kernel].width[product->is_fp8];)
        g->kernel++;

    /* The last consumer may read past the end of a stage, but not past that of shared memory. */
    uint32_t stage_bytes = tokens_stage_bytes(g);
    uint32_t read_bytes = max_u64(stage_bytes, g->consumers * CONSUMER_LINES * K_TILE_BYTES);
    uint32_t room = tokens_factors_offset(config) - TOKENS_BARRIER_BYTES;
    g->stages = min_u64(MAX_TOKENS_STAGES, 1 + (room - read_bytes) / stage_bytes);
    return g->stages >= MIN_STAGES && g->width * tokens_result_pitch(g, sizeof(float)) <= room;
}

struct search {
    const struct tokens_config *config;
    const struct tokens_product *product;
    const struct target *target;
    struct tokens_geometry best;
};

static void consider(struct search *search, uint32_t line_tiles, uint32_t token_tiles)
{
    const struct tokens_product *product = search->product;
    struct tokens_geometry geometry = {line_tiles, token_tiles};
    uint64_t blocks = (uint64_t)line_tiles * token_tiles * search->config->splits;

    if ((search->target->max_blocks && blocks > search->target->max_blocks) ||
        !complete(search->config, product, &geometry))
        return;
    geometry.ns = tokens_geometry_ns(search->config, product, &geometry, search->target);
    if (geometry.ns < search->best.ns)
        search->best = geometry;
}

/* Tries the tiles for so many consumers that nearly fill the fewest waves. */
static void search_with(struct search *search, uint32_t consumers, uint32_t width, uint32_t wave)
{
    const struct tokens_product *product = search->product;
    const uint32_t pair = search->config->multicast_blocks, steps = product->lines / LINE_STEP;
    const uint32_t fewest_line_tiles =
        parts_for(product->lines * product->boxes, consumers * CONSUMER_LINES);
    const uint32_t fewest_token_tiles = pair * parts_for(product->tokens, pair * width);
    const uint32_t tiles = wave * parts_for(fewest_line_tiles * fewest_token_tiles, wave);
    uint32_t most = min_u64(tiles / fewest_line_tiles, parts_for(product->tokens, MIN_WIDTH));

    most = max_u64(fewest_token_tiles, most - most % pair);
    for (uint32_t token_tiles = most; token_tiles >= fewest_token_tiles && token_tiles + 2 >= most;
         token_tiles -= pair) {
        /* As many as there is room for, less those that would make no tile smaller. */
        uint32_t line_tiles = parts_for(steps, parts_for(steps, tiles / token_tiles));

        consider(search, fewest_line_tiles, token_tiles);
        if (line_tiles > fewest_line_tiles &&
            parts_for(steps, line_tiles) * LINE_STEP * product->boxes >= MIN_TILE_LINES)
            consider(search, line_tiles, token_tiles);
    }
}

struct tokens_geometry best_tokens_geometry(const struct tokens_config *config,
                                            const struct tokens_product *product,
                                            const struct target *target)
{
    const uint32_t wave = tokens_tiles_in_a_wave(config, target);
    struct search search = {config, product, target, {.ns = INFINITY}};

    for (uint32_t consumers = 1, width; (width = max_width(config, product, consumers));
         consumers++)
        search_with(&search, consumers, width, wave);
    return search.best;
}

/* All that a search depends on. It has no padding, so it can be compared as bytes. */
struct search_key {
    struct tokens_product product;
    struct tokens_config config;
    uint32_t wave, compute_units, max_blocks, memory_bytes_per_ns;
};

struct tokens_geometry remembered_tokens_geometry(const struct tokens_config *config,
                                                  const struct tokens_product *product,
                                                  const struct target *target)
{
    static _Thread_local struct remembered {
        struct search_key key;
        struct tokens_geometry geometry;
    } recent[REMEMBERED_SEARCHES];
    static _Thread_local unsigned next;
    const struct search_key key = {*product,
                                   *config,
                                   tokens_tiles_in_a_wave(config, target),
                                   target->compute_units,
                                   target->max_blocks,
                                   (uint32_t)memory_bytes_per_ns(target)};

    for (unsigned i = 0; i < REMEMBERED_SEARCHES; i++)
        if (memcmp(&recent[i].key, &key, sizeof key) == 0)
            return recent[i].geometry;

    struct remembered *oldest = &recent[next++ % REMEMBERED_SEARCHES];
    *oldest = (struct remembered){key, best_tokens_geometry(config, product, target)};
    return oldest->geometry;
}
