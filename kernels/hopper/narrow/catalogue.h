/* The narrow family: mixed-input GEMMs of FP4, FP6 or FP8 weights and a few 16-bit tokens. This
 * file lists its kernels, for both their source and the host code that launches them.
 *
 * The kernel (matmul.cu) decodes the weights in registers, so they are read once and never copied.
 * The tokens are always its A and the weights its B; operands.c turns a call into that form. Tokens
 * that TMA cannot load as they are first go through widen.cu. family.c has a solution for each
 * tile. Integer weights, and FP4 against the fewest tokens, have kernels of their own
 * (quantised.h). A line is one token, or the weights of one output, along k. */
#ifndef KERNELS_HOPPER_NARROW_CATALOGUE_H
#define KERNELS_HOPPER_NARROW_CATALOGUE_H

#include "kernels/common/args.h"
#include "kernels/hopper/tensor_map.h"

/* X(tokens, lines of weights, blocks that an SM has registers for). Two warpgroups each take a
 * chunk of weights from every stage: one below the other, or with 64 lines, along k. */
#define NARROW_TILE_LIST(X) \
    X(8, 64, 2)             \
    X(16, 64, 2)            \
    X(32, 64, 2)            \
    X(32, 128, 2)           \
    X(64, 128, 1)           \
    X(128, 128, 1)

/* Two consumer warpgroups and a producer warp. */
#define NARROW_THREADS (2 * 128 + 32)
#define NARROW_CHUNK_LINES 64
#define NARROW_CHUNK_DEPTH 128
#define NARROW_TOKEN_BOX_DEPTH 64

/* The barriers come first, and leave the stages aligned for their swizzle. */
#define NARROW_HEADER_BYTES 1024
#define NARROW_STAGE_DEPTH(lines) (2 * NARROW_CHUNK_DEPTH * NARROW_CHUNK_LINES / (lines))
#define NARROW_CHUNK_BYTES(bits) (NARROW_CHUNK_LINES * NARROW_CHUNK_DEPTH / 8 * (bits))
#define NARROW_STAGE_BYTES(bits, tokens, lines) \
    (2 * (tokens)*NARROW_STAGE_DEPTH(lines) + 2 * NARROW_CHUNK_BYTES(bits))

/* Where block scales are applied. A power of two goes into a bf16 weight without rounding; any
 * other scale must wait for the sum of its block. */
enum narrow_scaling {
    NARROW_UNSCALED,
    NARROW_SCALES_WEIGHTS,
    NARROW_SCALES_ACC_PER_128,
    NARROW_SCALES_ACC_PER_32,
};

/* Scaled accumulators take a second set of registers. */
#define NARROW_CAN_SCALE_ACC(tokens) ((tokens) <= 64)

/* Turns two codes, one at the bottom of each half of a word, into two 16-bit floats. */
struct narrow_decoding {
    uint32_t shifter;    /* a power of two that lines their fractions up with the floats' */
    uint32_t sign_carry; /* adding it carries their signs to the top */
    uint32_t mask;       /* then leaves the signs and the magnitudes */
    uint32_t rebias;     /* two floats to multiply by, which also normalises subnormals */
    /* Where a code's `special_mask` bits equal `special_code`, the float gets `special_bits`. */
    uint32_t special_mask, special_code, special_bits;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the signal must come first */
struct narrow_args {
    struct signal signal;
    struct narrow_decoding decoding;
    uint32_t weight_bits, scaling;
    uint32_t stages;
    struct tensor_map tokens, weights;
    struct conversion token_conversion,
        weight_conversion; /* only their scales, which span under 4 GiB */
    struct matmul_args matmul;
};

/* Copies tokens that TMA cannot bring as they are to `to`, whose lines are padded to 16 bytes. f16
 * stays f16, and all else becomes bf16, times its UE8M0 block scale. */
#define WIDEN_THREADS 256
#define WIDEN_RUN 2
#define WIDEN_LINE_MULTIPLE 8

struct widen_args {
    struct signal signal;
    struct tensor from, to;
    struct conversion conversion;
    uint32_t runs, runs_in_line, lines, batch, depth;
};

#endif
