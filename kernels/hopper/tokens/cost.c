/* A launch takes about as long as its blocks' mainloops, or as the memory or the power limit allow,
 * whichever is longest, plus the start and the end of each wave. */
#include <math.h>

#include "kernels/hopper/tokens/catalogue.h"
#include "kernels/hopper/tokens/geometry.h"
#include "kernels/hopper/tokens/rates.h"

/* These are not fitted. */
#define EPILOGUE_NS 300.0
#define NS_PER_STAGE_VALUE 0.04
#define NS_PER_FACTORED_VALUE 0.01
#define SLOWEST_CLOCK_AFTER_NS 50000.0

struct launch {
    const struct tokens_config *config;
    const struct tokens_product *product;
    const struct tokens_geometry *geometry;
    const struct target *target;
    bool is_half;
    double tiles, waves, blocks; /* the last are those of one wave */
    /* Lines of 128 bytes: the weights', those of them that are loaded again, and all loads of
     * tokens. */
    double weights, reread_weights, token_loads;
};

static double fourth_power(double x)
{
    return x * x * (x * x);
}

/* A little more than the longest of overlapping times, the more the closer they are. */
static double longest_of(double a, double b, double c, double d)
{
    return sqrt(sqrt(sqrt(fourth_power(a * a) + fourth_power(b * b) + fourth_power(c * c) +
                          fourth_power(d * d))));
}

static double mma_ns(const struct tokens_geometry *g)
{
    return g->consumers * g->width * TOKENS_NS_PER_COLUMN;
}

static double k_tile_ns(const struct launch *l)
{
    const struct tokens_geometry *g = l->geometry;
    double reading = g->consumers * (CONSUMER_LINES + g->width) * TOKENS_NS_PER_READ_LINE;
    double loading =
        g->tile_lines * TOKENS_NS_PER_WEIGHT_LINE + g->tile_tokens * TOKENS_NS_PER_TOKEN_LINE;
    double one_consumer = l->product->is_fp8
                              ? g->width * TOKENS_NS_PER_COLUMN +
                                    TOKENS_PROMOTION_NS * (g->width > MAX_WHOLE_FP8_WIDTH ? 2 : 1)
                              : TOKENS_MIN_K_TILE_NS;

    return sqrt(sqrt(fourth_power(longest_of(mma_ns(g), reading, loading, 0)) +
                     fourth_power(one_consumer) +
                     fourth_power(TOKENS_LOAD_LATENCY_NS / (g->stages - 1))));
}

static double mainloops_ns(const struct launch *l)
{
    return l->waves * ceil((double)l->product->k_tiles / l->config->splits) * k_tile_ns(l) *
           (l->is_half ? TOKENS_HALF_BLOCK_FRACTION : 1);
}

static double memory_ns(const struct launch *l)
{
    const struct tokens_product *p = l->product;
    double inputs = l->weights + (double)p->tokens * p->k_tiles;
    double results = (double)p->lines * p->tokens * sizeof(uint16_t) / K_TILE_BYTES;
    double lines = (inputs + results * TOKENS_RESULT_FRACTION) * TOKENS_MEMORY_SLOWING +
                   l->reread_weights * TOKENS_REREAD_WEIGHT_FRACTION +
                   l->token_loads * TOKENS_REREAD_TOKEN_FRACTION;

    return lines * K_TILE_BYTES / memory_bytes_per_ns(l->target) *
           (1 + l->is_half * TOKENS_HALF_MEMORY_SLOWING / l->geometry->stages);
}

static bool uses_most_sms(const struct launch *l)
{
    return 2 * l->blocks > l->target->compute_units;
}

static double drawing_ns(const struct launch *l)
{
    double lines = l->weights + l->reread_weights * TOKENS_DRAWN_WEIGHT_FRACTION +
                   l->token_loads * TOKENS_DRAWN_TOKEN_FRACTION;

    return lines / l->blocks *
           (uses_most_sms(l) ? TOKENS_NS_PER_PAIRED_LINE : TOKENS_NS_PER_DRAWN_LINE) *
           (l->is_half ? TOKENS_HALF_DRAWN_FRACTION : 1);
}

static double power_ns(const struct launch *l)
{
    double ns = l->tiles * l->product->k_tiles * mma_ns(l->geometry) * TOKENS_POWER_SLOWING /
                    l->target->compute_units +
                (l->reread_weights + l->token_loads) * TOKENS_POWER_NS_PER_REREAD_LINE;

    return ns * (1 + fmin(ns, SLOWEST_CLOCK_AFTER_NS) * TOKENS_POWER_SLOWING_PER_NS) +
           (l->config->splits > 1) * l->token_loads * TOKENS_SPLIT_NS_PER_TOKEN_LINE;
}

static double epilogue_ns(const struct launch *l, double values)
{
    const struct tokens_product *p = l->product;

    if (p->has_only_factors && l->config->splits == 1)
        return (p->epilogue_stages > 0) * values * NS_PER_FACTORED_VALUE;
    if (p->has_only_factors && p->epilogue_stages == 0)
        return 0;
    return EPILOGUE_NS +
           values * NS_PER_STAGE_VALUE * (p->epilogue_stages + (l->config->splits == 1));
}

static double start_and_end_ns(const struct launch *l)
{
    double sums = (double)l->geometry->tile_lines * l->geometry->tile_tokens;
    double own = sums / l->config->splits;

    return TOKENS_START_NS + (!l->is_half && uses_most_sms(l)) * TOKENS_LATE_START_NS +
           (l->config->multicast_blocks > 1) * TOKENS_MULTICAST_NS +
           (l->config->splits > 1) * TOKENS_SPLIT_NS + (sums - own) * TOKENS_NS_PER_SENT_SUM +
           own * (TOKENS_NS_PER_RESULT + l->is_half * TOKENS_HALF_NS_PER_RESULT) +
           epilogue_ns(l, own);
}

/* Blocks that load the same lines drift apart over a long k, and the chip then merges fewer of
 * their loads. Like what follows, this is the same for every tile. */
static double drift_slowing(const struct launch *l)
{
    double k_tiles = (double)l->product->k_tiles / l->config->splits;

    if (l->product->tokens <= MAX_TILE_SIDE || l->config->multicast_blocks > 1)
        return 1;
    return 1 + TOKENS_MANY_DRIFT_SLOWING * fmin(1, k_tiles / TOKENS_MANY_DRIFTING_K_TILES);
}

/* This is the same for every tile, so it affects only the choice of a solution. */
static double many_tokens_slowing(const struct launch *l)
{
    if (l->product->tokens <= MAX_TILE_SIDE)
        return 1;
    if (l->product->straddles)
        return l->config->multicast_blocks > 1 ? TOKENS_MANY_STRADDLING_MULTICAST_SLOWING
                                               : TOKENS_MANY_STRADDLING_SLOWING;
    if (l->config->multicast_blocks > 1)
        return TOKENS_MANY_MULTICAST_SLOWING;
    return l->config->splits > 1 ? TOKENS_MANY_SPLIT_SLOWING : TOKENS_MANY_SLOWING;
}

double tokens_geometry_ns(const struct tokens_config *config, const struct tokens_product *product,
                          const struct tokens_geometry *geometry, const struct target *target)
{
    const double wave = tokens_tiles_in_a_wave(config, target), k_tiles = product->k_tiles;
    struct launch l = {config, product, geometry, target,
                       config->shared_bytes == HALF_SHARED_BYTES};

    l.tiles = (double)geometry->line_tiles * geometry->token_tiles;
    l.waves = ceil(l.tiles / wave);
    l.blocks = fmin(l.tiles, wave) * config->splits;
    l.weights = k_tiles * product->lines * product->boxes;
    l.reread_weights =
        k_tiles * l.tiles * geometry->tile_lines / config->multicast_blocks - l.weights;
    l.token_loads = k_tiles * geometry->line_tiles * product->tokens;

    double ns = longest_of(mainloops_ns(&l), memory_ns(&l), drawing_ns(&l), power_ns(&l)) *
                (l.is_half ? TOKENS_HALF_SLOWING : 1);
    return (ns + l.waves * start_and_end_ns(&l)) * many_tokens_slowing(&l) * drift_slowing(&l) *
           TOKENS_ESTIMATE_FRACTION;
}
