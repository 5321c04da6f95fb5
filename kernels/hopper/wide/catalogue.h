/* The wide family: GEMMs in FP32, FP64 and complex types, which wgmma cannot do. This file lists
 * its kernels, for both their source and the host code that launches them.
 *
 * matmul.cuh has the algorithm. f32.cu, f64.cu and complex.cu each give it a `Warp`, which holds a
 * warp's accumulators and multiplies a stage. family.c has the solutions, and schedule.c divides
 * the tiles among blocks and estimates the time. The matmul family borrows these kernels through
 * no_epilogue.h. terms_args.h describes the kernels that bring f32 to wgmma after all, for a plan
 * that allows it. */
#ifndef KERNELS_HOPPER_WIDE_CATALOGUE_H
#define KERNELS_HOPPER_WIDE_CATALOGUE_H

#include "kernels/common/args.h"

/* X(type, tile_m, tile_n, depth of a stage, stages). A warp keeps many accumulators however small
 * the tile, so in the smaller tiles groups of warps share out each stage's depth. */
#define WIDE_F32_TILE_LIST(X) \
    X(f32, 128, 256, 32, 3)   \
    X(f32, 128, 128, 32, 4)   \
    X(f32, 128, 64, 64, 3)    \
    X(f32, 64, 64, 64, 5)     \
    X(f32, 32, 64, 64, 6)
#define WIDE_F64_TILE_LIST(X) \
    X(f64, 128, 128, 16, 5)   \
    X(f64, 128, 64, 32, 4)    \
    X(f64, 64, 64, 32, 5)     \
    X(f64, 32, 64, 64, 4)
#define WIDE_C32_TILE_LIST(X) X(c32, 64, 64, 32, 5)
#define WIDE_C64_TILE_LIST(X) X(c64, 64, 64, 16, 5)

/* The persistent kernels have no groups of warps, and no epilogue but alpha and beta * C. */
#define WIDE_PERSISTENT_F32_TILE_LIST(X) X(f32, 128, 256, 32, 3) X(f32, 128, 128, 32, 5)
#define WIDE_PERSISTENT_F64_TILE_LIST(X) \
    X(f64, 128, 128, 32, 3) X(f64, 128, 64, 32, 4) X(f64, 64, 96, 32, 5)

#define WIDE_KERNEL_NAME(type, m, n) hopper_wide_##type##_##m##x##n
#define WIDE_PERSISTENT_NAME(type, m, n) hopper_wide_##type##_##m##x##n##_persistent

/* Eight consumer warps and four producer warps. */
#define WIDE_THREADS 384

/* Lines in shared memory are longer by this many elements, which spreads them over the banks. */
#define WIDE_PADDING 4

/* A stage has room for A and B, K-major or MN-major. The accumulators later take the stages' place.
 * The f32 kernel reads one line ahead, even at the last stage's end. */
#define WIDE_OPERAND_ELEMENTS(rows, depth) \
    ((rows) * (depth) + WIDE_PADDING * ((rows) > (depth) ? (rows) : (depth)))
#define WIDE_BARRIER_BYTES 128
#define WIDE_BYTES_OF_f32 4
#define WIDE_BYTES_OF_f64 8
#define WIDE_BYTES_OF_c32 8
#define WIDE_BYTES_OF_c64 16
#define WIDE_SHARED_BYTES(type, m, n, depth, stages) \
    (WIDE_BARRIER_BYTES + 4 * (n) +                  \
     (stages)*WIDE_BYTES_OF_##type *                 \
         (WIDE_OPERAND_ELEMENTS(m, depth) + WIDE_OPERAND_ELEMENTS(n, depth)))

/* A persistent block multiplies whole tiles until `first_tile`. The k-tiles of the rest, end to
 * end, are then divided among the blocks: that is stream-K. */
struct wide_stream_k {
    uint32_t first_tile, k_tiles, k_tiles_per_block;
    uint64_t partials, counters;
};

struct wide_args {
    struct signal signal;
    struct matmul_args matmul;
    uint64_t complex_epilogue; /* the address of a complex product's */
    struct wide_stream_k stream_k;
};

#endif
