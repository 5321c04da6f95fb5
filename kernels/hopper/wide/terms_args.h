/* f32 products on the tensor cores, for plans whose compute type is GEMMD_F32_TERMS. This file has
 * what the kernels and the host must agree on.
 *
 * terms_pack.cu splits each element of A and B exactly into three bf16 terms, each at most 2^-8 of
 * the one before. terms.cu multiplies six of the nine pairs of terms; the other three together are
 * at most 2^-23 of the product. terms.c has the solution. */
#ifndef KERNELS_HOPPER_WIDE_TERMS_ARGS_H
#define KERNELS_HOPPER_WIDE_TERMS_ARGS_H

#include "kernels/common/args.h"

#define TERMS_COUNT 3
#define TERMS_TILE 128 /* both sides */
#define TERMS_DEPTH 32
#define TERMS_STAGES 4

/* A packed operand is a row of k-tiles for each TERMS_TILE lines, padded with zeros. A k-tile has
 * its terms one after the other, each K-major with wgmma's 64-byte swizzle, so one bulk copy brings
 * it to shared memory. */
#define TERMS_LINE_BYTES (2 * TERMS_DEPTH)
#define TERMS_TERM_BYTES (TERMS_TILE * TERMS_LINE_BYTES)
#define TERMS_K_TILE_BYTES (TERMS_COUNT * TERMS_TERM_BYTES)

/* The barriers and the room to align the stages come first. */
#define TERMS_SHARED_BYTES (2048 + TERMS_STAGES * 2 * TERMS_K_TILE_BYTES)

#define TERMS_PACK_THREADS 256
#define TERMS_PACK_LINES 16 /* of a block */

/* No packed element's exponent is above this, so no sum over the longest k overflows. */
#define TERMS_TOP_EXPONENT 53
#define TERMS_MAX_K (1 << 18)

#define TERMS_SPECIAL_EXPONENT 128 /* of infinities and NaNs */

/* A line's elements were multiplied by 2^shift as they were packed. `highest` and `lowest` are the
 * exponents of its largest element and of its smallest but 0, before that. Subnormals count as
 * -126. */
struct line_range {
    __attribute__((aligned(8))) int16_t shift;
    int16_t highest, lowest;
};

/* The strides count tiles of lines, and are 0 where one matrix serves a whole batch. */
struct packed_terms {
    uint64_t k_tiles, ranges; /* addresses */
    uint32_t batch_stride, outer_stride;
};

struct terms_pack_input {
    struct tensor from;
    struct packed_terms to;
    uint32_t lines, batch;
    uint32_t blocks; /* 0: it is packed already */
};

/* A's blocks come first, and then B's. */
struct terms_pack_args {
    struct signal signal;
    struct terms_pack_input inputs[2];
    uint32_t k;
};

struct terms_args {
    struct matmul_args matmul;
    struct packed_terms a, b;
};

#endif
