/* The tokens family multiplies weights by tens or hundreds of tokens. The matmul family puts the
 * tokens on the side of wgmma that comes in steps of 64. Here the weights are on that side, and the
 * tokens on the one that comes in steps of 8.
 *
 * A line is one token, or the weights of one output, along k. A block has one tile: a range of the
 * weights' lines, a range of the tokens and a range of k-tiles. A tile's sides are arguments, so
 * the host can cut a product into about as many tiles as there are SMs.
 *
 * matmul.cu has the kernels. geometry.c chooses the tiles, by the times that cost.c estimates, and
 * family.c fills in the arguments. */
#ifndef KERNELS_HOPPER_TOKENS_CATALOGUE_H
#define KERNELS_HOPPER_TOKENS_CATALOGUE_H

#include "kernels/hopper/tensor_map.h"
#include "kernels/ops/end_signal.h"

/* A kernel has a mainloop for each width of tile, in tokens, above the first of a pair of numbers
 * and up to the second. Wider tiles take more registers, so a block has fewer consumers.
 * X(registers a thread, most consumer warpgroups, the pair for 16 bits, the pair for FP8) */
#define TOKENS_KERNEL_LIST(X)    \
    X(96, 4, 0, 136, 0, 64)      \
    X(128, 3, 136, 200, 64, 144) \
    X(168, 2, 200, 256, 144, 200)

/* FP8 takes a second set of accumulators, which wider tiles have for only half of their tokens. */
#define MAX_WHOLE_FP8_WIDTH 96

/* The numbers of blocks that may share a tile's k. Only with 2 can they also be in pairs. */
#define TOKENS_SPLIT_LIST(X) X(2) X(3) X(4) X(6) X(8)

/* Tiles' sides are multiples of this many lines, after which TMA's swizzle repeats. */
#define LINE_STEP 8
#define CONSUMER_LINES 64
#define K_TILE_BYTES 128 /* of each line */

/* Two producer warps follow the consumer warpgroups. */
#define TOKENS_PRODUCER_THREADS 64
#define TOKENS_THREADS(consumers) (128 * (consumers) + TOKENS_PRODUCER_THREADS)

/* Shared memory has the barriers, then the stages, and last any tables of factors. At the end the
 * tile's results replace the stages. */
#define MAX_TOKENS_STAGES 16
#define TOKENS_BARRIER_BYTES 1024
#define MAX_TILE_SIDE 256

/* Consecutive parts, which have `size` units, or one more from `first_longer` on. */
struct partition {
    uint32_t size, first_longer;
};

/* The commonest epilogues are sum * LINE_SCALE * TOKEN_SCALE + BIAS, which runs on the
 * accumulators. */
enum factor_kind {
    LINE_SCALE,
    TOKEN_SCALE,
    BIAS,
    FACTOR_COUNT
};

/* The tensor's element, or without a tensor the constant. */
struct factor {
    struct tensor tensor;
    float constant;
};

/* What every block needs at its start comes first, since each line of the arguments is a miss in
 * the constant cache. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct tokens_args {
    struct signal signal;
    struct end_signal end_signal;

    /* The lines are counted in steps. Tiles are numbered along the tokens first. */
    struct partition lines, tokens, k_tiles;
    uint32_t token_tiles, token_tiles_reciprocal; /* 2^31 / token_tiles, rounded up */
    /* With a shift of 1, pairs of blocks have the same weights, and multicast them. A block's rank
     * in its cluster is then its split * 2 + its place in the pair. */
    uint32_t splits, multicast_shift;

    uint32_t width, k_tile_depth; /* wgmma's n, and the elements of a k-tile */
    uint32_t stages, stage_bytes, weight_bytes, token_bytes;
    uint32_t weights_are_constant, evicts_weights_first, prefetched_k_tiles;
    uint32_t trigger_k_tiles; /* the next kernel may start when so many are left to load */
    uint32_t up_line;         /* as matmul.up_col */

    /* Whether the accumulators are rounded to D's 16 bits, and only copied from there on. */
    uint32_t rounds_in_registers;
    uint32_t result_pitch;   /* the bytes from one token's results to the next's */
    uint32_t factors_offset; /* of their tables; 0: there are none */

    struct tensor_map weight_map, token_map;
    struct matmul_args matmul; /* its A is the tokens, and its B the weights */
    struct factor factors[FACTOR_COUNT];
};

#endif
