/* The scaled family: products of E4M3 operands that each have an f32 scale for every 128 elements
 * of k, either for each line or for each 128 lines. This file lists its kernels, for both their
 * source and the host code that launches them.
 *
 * A k-tile is one block of k. wgmma sums it apart, and the sum is then promoted: multiplied by its
 * scales and added in f32. Both kernels have that mainloop (mainloop.cuh) and its producers
 * (pipeline.cuh). persistent.cu is for many tokens and for groups, and split.cu for few tokens.
 * operands.c decides which of a call's operands gives wgmma its rows, and family.c has the
 * solutions. */
#ifndef KERNELS_HOPPER_SCALED_CATALOGUE_H
#define KERNELS_HOPPER_SCALED_CATALOGUE_H

#include "kernels/common/args.h"
#include "kernels/hopper/matmul/catalogue.h"
#include "kernels/hopper/tensor_map.h"

#define SCALED_K_TILE LINE_BYTES

/* The lines that share a scale, if any do. */
#define SCALE_BLOCK_LINES 128

/* A stage of scales holds those of this many k-tiles, so that each sector of memory that is fetched
 * gives several, whichever way they lie. The padding keeps the k-tiles in different banks. */
#define SCALE_STAGE_K_TILES 4
#define SCALE_PITCH(rows, cols) ((rows) + (cols) + 8)
#define SCALE_STAGE_BYTES(rows, cols) (4 * SCALE_STAGE_K_TILES * SCALE_PITCH(rows, cols))

/* Shared memory has a ring of stages for each of these. Each stage has two mbarriers. */
enum scaled_ring {
    RING_OF_OPERANDS,
    RING_OF_SCALES,
    RING_OF_TILES, /* the places of a persistent block's tiles */
    RING_COUNT
};

#define SCALED_MAX_STAGES 16
#define SCALED_BARRIER_BYTES (RING_COUNT * SCALED_MAX_STAGES * 16)
#define SCALED_TILE_STAGES 4
#define SCALED_TILE_STAGE_BYTES 32

/* The barriers, and then the ring of tiles. */
#define SCALED_TAIL_BYTES (SCALED_BARRIER_BYTES + SCALED_TILE_STAGES * SCALED_TILE_STAGE_BYTES)

/* Of shared memory, which begins with the operands' stages. */
struct scaled_layout {
    uint32_t stages[RING_COUNT];
    uint32_t stage_bytes;
    uint32_t b_offset; /* in a stage. A may have fewer lines than wgmma reads, so it comes first */
    uint32_t staging_offset, staging_buffers; /* of each consumer warp: 0, 1 or 2 */
    uint32_t scales_offset, barriers_offset;
};

/* One product. In the persistent kernel A gives wgmma its rows, and in the split kernel B does. */
struct scaled_product {
    struct tensor_map a_map, b_map, d_map;
    uint32_t first_tile, end_tile; /* of a cluster's size, numbered through the whole group */
    uint32_t tile_rows, a_box_lines;
    uint32_t has_quick_activation;
    struct conversion a_scales, b_scales;
    struct matmul_args matmul;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the signal must come first */
struct scaled_args {
    struct signal signal;
    struct scaled_layout layout;
    uint32_t tiles;
    uint64_t group, group_count;   /* its products lie in the workspace */
    uint64_t counter;              /* from which a group's tiles are claimed */
    struct scaled_product product; /* if there is no group */
};

/* Of the persistent kernel's consumer warpgroups, two have two m64 blocks each, or three have one.
 */
#define SCALED_MAX_ROWS(consumers) ((consumers) == 2 ? 4 * WGMMA_M : 3 * WGMMA_M)
#define SCALED_PERSISTENT_THREADS(consumers) (((consumers) + 1) * WARPGROUP_THREADS)

/* A staging buffer holds a warp's 16 rows of 16-bit results. They leave in swizzled boxes of 128
 * bytes if they divide into those, and otherwise in one box. */
#define SCALED_STAGING_BYTES(cols) (WARP_TILE_ROWS * (cols)*2)
#define SCALED_SWIZZLES_RESULTS(cols) ((cols)*2 % LINE_BYTES == 0)

/* X(kind, consumers, columns). code.cmake has the same list. A tile that is not as wide as a block
 * of scales takes only 16-bit results, and only columns that share their scales. */
#define SCALED_PERSISTENT_LIST(X) \
    X(single, 2, 128) X(single, 2, 112) X(single, 3, 128) X(group, 2, 128)

/* X(tokens, lines of weights, blocks that an SM has registers for). Two consumer warpgroups take 64
 * lines each, or with 64 lines in all, every other k-tile. */
#define SCALED_SPLIT_LIST(X) \
    X(32, 64, 2)             \
    X(64, 64, 1)             \
    X(64, 128, 1)

/* The consumers, and a warp each to load the operands and the scales. */
#define SCALED_SPLIT_THREADS (2 * WARPGROUP_THREADS + 2 * 32)

#endif
