/* The gemv family multiplies a few tokens by many lines of f16 or bf16 weights, as a decoder does.
 * Such a product is as fast as its weights can be read, so it starts on them while the kernels
 * before it are still running. Tiles have any number of lines, so every SM gets an equal share.
 *
 * matmul.cu is the kernel, layout.c divides a product among its blocks, and family.c has the
 * solutions. A line is one token, or the weights of one output, along k. */
#ifndef KERNELS_HOPPER_GEMV_CATALOGUE_H
#define KERNELS_HOPPER_GEMV_CATALOGUE_H

#include "kernels/common/args.h"
#include "kernels/hopper/tensor_map.h"
#include "kernels/ops/end_signal.h"

/* The most tokens of each kernel. */
#define GEMV_TOKENS_LIST(X) X(8) X(16) X(32)
#define MAX_GEMV_TOKENS 32

/* The consumer warps are followed by a producer warp. */
#define GEMV_WARPS 8
#define GEMV_CONSUMER_THREADS (32 * GEMV_WARPS)
#define GEMV_THREADS (GEMV_CONSUMER_THREADS + 32)

/* A k-tile has this many elements of each line, which is the span of TMA's swizzle. */
#define GEMV_K_TILE 64
#define GEMV_LINE_BYTES 128

/* A strip is the lines of weights that one mma.sync takes. A warp's sums for a strip are a piece.
 * They are kept, added up and stored in runs of neighbouring tokens. */
#define GEMV_STRIP_LINES 16
#define GEMV_RUN 4

/* Shared memory has the barriers, then the stages, and then the pieces. */
#define MAX_GEMV_STAGES 16
#define GEMV_BARRIER_BYTES 1024

/* Tiles of weights are dealt out in rounds to clusters, whose blocks split k. A step is the k-tiles
 * that fill one stage, with a box of weights for each half of a gate, and a box of tokens. */
struct gemv_layout {
    uint32_t tiles, tile_lines; /* of each half */
    uint32_t halves;            /* 2 if the product is gated, and else 1 */
    uint32_t clusters, rounds, last_round_tiles;
    uint32_t split_shift; /* a cluster has 2^this blocks, and if several, only one tile */
    uint32_t strip_shift; /* the warps take 2^this strips of each half */
    uint32_t slot_shift;  /* a block adds up and stores 2^this of those */
    uint32_t k_parts;     /* the warps that share a strip, each with one k-tile of a step */
    uint32_t steps;       /* of a tile */
    uint32_t stages, stage_bytes, box_bytes;
};

/* The results are activation(alpha * sums + beta * C + bias), or for a gate that times the same of
 * the other half with no activation. Each tensor has a row for each token. */
struct gemv_epilogue {
    struct tensor c, bias, d;
    float alpha, beta, clamp_min, clamp_max;
    gemmd_activation activation;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the signals must come first */
struct gemv_args {
    struct signal signal;
    struct end_signal end_signal;
    struct gemv_layout layout;
    uint32_t tokens, lines, up_line; /* the last is where a gate's second half starts */
    uint32_t step_bytes;             /* that the boxes of a step bring */
    uint32_t has_constant_weights;   /* they may go into the stages before the wait */
    uint32_t prefetched_steps;       /* otherwise these are asked into the L2 cache */
    struct gemv_epilogue epilogue;
    struct tensor_map weight_map, token_map;
};

#endif
