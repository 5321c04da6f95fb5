/* How a product is divided among the blocks of the batched kernel, and how long it then takes. */
#ifndef KERNELS_HOPPER_BATCHED_TILES_H
#define KERNELS_HOPPER_BATCHED_TILES_H

#include "kernels/hopper/batched/catalogue.h"
#include "kernels/ops/solution.h"

/* What a solution fixes. Larger tiles load less twice, and smaller ones give an SM more blocks. */
struct batched_limits {
    uint32_t rows, cols;
    uint32_t k_tile_bytes; /* of A and B together */
};

struct batched_tiles {
    uint32_t rows, cols, k;
    uint32_t warps;
    uint64_t blocks;
};

struct batched_tiles batched_tiles_of(const struct matmul_args *outline,
                                      const struct batched_limits *limits);

double batched_ns(const struct matmul_args *outline, const struct batched_tiles *tiles,
                  const struct target *target);

/* How many blocks the GPU holds at once. */
uint64_t batched_blocks_in_a_wave(const struct batched_tiles *tiles, const struct target *target);

#endif
