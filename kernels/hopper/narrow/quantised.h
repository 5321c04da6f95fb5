/* The quantised kernels (quantised.cu): int4, int8 or FP4 weights with block scales, against 16-bit
 * tokens. This file has their arguments and their use of shared memory. */
#ifndef KERNELS_HOPPER_NARROW_QUANTISED_H
#define KERNELS_HOPPER_NARROW_QUANTISED_H

#include "kernels/hopper/narrow/catalogue.h"

/* X(tokens, blocks that an SM has registers for) */
#define QUANTISED_TILE_LIST(X) X(8, 2) X(16, 2) X(32, 2) X(64, 2) X(128, 1)

/* Few tokens go through mma.sync, and the scales multiply sums. More go through wgmma, and the
 * scales multiply the weights. */
#define QUANTISED_USES_WGMMA(tokens) ((tokens) > 16)

/* Two consumer warpgroups, a warp that runs TMA, and three warps that load scales. */
#define QUANTISED_THREADS (3 * 128)
#define QUANTISED_SCALE_WARPS 3

/* A tile has up to this many lines of weights, in whole bands. With a gate, its second half has the
 * up lines that belong to its first. */
#define QUANTISED_LINES 128
#define QUANTISED_MIN_LINES 64
#define QUANTISED_BAND_LINES 16

/* A stage has its tokens, its weights, and for each group a word for each line. For mma.sync the
 * word is the scale in f32, and any zero points follow likewise. For wgmma it is the scale and
 * -zero * scale, in 16 bits each. In a band, lines i and i + 8 have neighbouring words. */
#define QUANTISED_DEPTH(bits, tokens) (QUANTISED_USES_WGMMA(tokens) ? 128 : 1024 / (bits))
#define QUANTISED_LINE_BYTES(bits, tokens) (QUANTISED_DEPTH(bits, tokens) / 8 * (bits))
#define QUANTISED_TOKEN_BYTES(bits, tokens) (2 * (tokens)*QUANTISED_DEPTH(bits, tokens))
#define QUANTISED_GROUP_BYTES (4 * QUANTISED_LINES)

/* The warps that load scales take turns. A turn has up to this many bytes of each line's. */
#define QUANTISED_TURN_BYTES 8

/* With its sign flipped, an integer in the low byte of a half counts steps of the fraction: above
 * 1024 in f16, and above 0 in bf16, whose fraction is too short for any other start. One
 * multiply-add then gives the integer times 2^this, exactly. */
#define DECODED_INTEGER_EXPONENT(in_f16) ((in_f16) ? 0 : -6)

/* FP4 is decoded likewise. */
#define DECODED_FP4_EXPONENT(in_f16) ((in_f16) ? -14 : 0)

/* Each is for both halves of a word. */
struct integer_decoding {
    uint32_t flips, factors, offsets;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the signal must come first */
struct quantised_args {
    struct signal signal;
    struct integer_decoding decoding;
    uint32_t high_flips; /* for mma.sync, whose pairs are of two low nibbles or of two high ones */
    float sum_factor;    /* undoes the power of two that decoding leaves in the weights */
    uint32_t weight_bits, k_tiles;
    uint32_t token_tiles, line_tiles, tile_lines;
    uint32_t box_lines; /* of the weights' map, and from tile to tile: with a gate, half a tile's */

    uint32_t stages, stage_bytes, loaded_bytes; /* the last is what TMA brings to a stage */
    uint32_t scales_offset, zeros_distance;     /* in a stage */

    /* A stage has 2^groups_shift groups, which take 2^turns_shift turns. */
    uint32_t groups, groups_shift, turns_shift;
    uint32_t scale_bytes, scale_pitch, zero_pitch; /* the pitches are from line to line */
    uint32_t groups_in_vectors; /* up to here, a turn's scales of a line take one aligned load */

    uint32_t weights_are_constant, scales_are_constant;
    uint32_t vector_tensors; /* bit i: the epilogue's stage i adds whole vectors; the next: D lies
                                in them */
    uint64_t cache_policy;   /* for the weights */

    struct tensor_map tokens, weights;
    struct tensor scales, zeros; /* each spans under 4 GiB */
    struct matmul_args matmul;
};

#endif
