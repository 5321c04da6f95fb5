/* How a product is cut into tiles, and how long it then takes. */
#ifndef KERNELS_HOPPER_TOKENS_GEOMETRY_H
#define KERNELS_HOPPER_TOKENS_GEOMETRY_H

#include "kernels/hopper/chip.h"

/* What tells one solution from the others. */
struct tokens_config {
    uint32_t splits;
    uint32_t multicast_blocks; /* that share their weights: 1 or 2 */
    uint32_t shared_bytes;
};

struct tokens_product {
    uint32_t lines, tokens, k_tiles; /* the lines are D's */
    uint32_t boxes;                  /* of weights in a stage: two if the product is gated */
    uint32_t is_fp8;
    uint32_t straddles; /* a pitch is no multiple of a k-tile, so loads span two cache lines */
    uint32_t epilogue_stages, has_only_factors; /* roughly, since they are only for the estimate */
};

struct tokens_geometry {
    uint32_t line_tiles, token_tiles;
    /* Of the largest tile. Its lines are those of all its boxes, and its width is wgmma's n. */
    uint32_t tile_lines, tile_tokens, width;
    uint32_t kernel, consumers, stages;
    double ns; /* INFINITY: the plan allows no geometry */
};

static inline uint32_t tokens_tiles_in_a_wave(const struct tokens_config *config,
                                              const struct target *target)
{
    return config->multicast_blocks *
           (uint32_t)clusters_in_a_wave(target, config->multicast_blocks * config->splits);
}

uint32_t tokens_stage_bytes(const struct tokens_geometry *geometry);
uint32_t tokens_result_pitch(const struct tokens_geometry *geometry, uint32_t result_bytes);

/* Where the tables of factors lie. They are the last thing in shared memory. */
uint32_t tokens_factors_offset(const struct tokens_config *config);

/* The one with the least estimate. */
struct tokens_geometry best_tokens_geometry(const struct tokens_config *config,
                                            const struct tokens_product *product,
                                            const struct target *target);

/* The same for a launch. The search takes up to 2 us, so each thread keeps its recent results. */
struct tokens_geometry remembered_tokens_geometry(const struct tokens_config *config,
                                                  const struct tokens_product *product,
                                                  const struct target *target);

double tokens_geometry_ns(const struct tokens_config *config, const struct tokens_product *product,
                          const struct tokens_geometry *geometry, const struct target *target);

#endif
