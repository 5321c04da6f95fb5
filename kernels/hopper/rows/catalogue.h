/* What the kernels for row operations and transforms share with their solutions. */
#ifndef KERNELS_HOPPER_ROWS_CATALOGUE_H
#define KERNELS_HOPPER_ROWS_CATALOGUE_H

#include "kernels/common/args.h"
#include "kernels/hopper/caches.h"

#define WARP_LANES 32
#define VECTOR_BYTES 16

/* Softmax and the norms. A team of threads holds a row: a part of a block, or a whole cluster. */
#define MIN_TEAM 4
#define MAX_HELD_THREADS 512

/* A thread holds this many vectors. Short rows of 16-bit elements take more threads with fewer, so
 * that a team's accesses still cover whole cache lines. */
#define MANY_VECTORS 8
#define FEW_VECTORS 4

/* What a unit of a team tells the rest. There is room for two rows' worth. */
#define PARTIAL_BYTES 32

/* A row's first vector starts at a multiple of this many of Y's vectors. A sector that two warps
 * shared would be fetched twice, and written in two parts. */
#define ALIGNED_VECTORS (SECTOR_BYTES / VECTOR_BYTES)

struct held_args {
    struct signal signal;
    struct rows_args rows; /* its threads_per_row is a block's share: a multiple of MIN_TEAM */
    uint32_t cluster_blocks;
    uint32_t unit_lanes;   /* a team is made of units: lanes of one warp, a power of two of them */
    uint32_t gather_lanes; /* of a unit, among which the partials are shared out; likewise */
    uint32_t shifts;       /* a matrix's rows are not all aligned alike */
    uint32_t y_shift;      /* the base-2 logarithm of the bytes of Y's elements */
    uint32_t mask_or_gamma_offset, bias_offset, partials_offset; /* in shared memory, after X */
    double length, inverse_n;                                    /* n, and its inverse */

    /* In a turn, each team of a cluster does one row. */
    uint32_t turns, clusters; /* for each matrix */
    uint32_t looks_ahead; /* it knows its next turn, and fetches it, before the team's exchange */
    uint64_t counter;     /* to draw turns from; 0: they are dealt in order */
};

/* Softmax and the norms of packed rows, which the copy engine moves in tiles. One more warp drives
 * it. A thread has up to SLOT_BYTES of a row, and its code is compiled for each multiple of
 * SLOT_GROUP elements. Teams of half a warp take only the shortest rows. */
#define TILED_TEAM_THREADS 256
#define TILED_THREADS (TILED_TEAM_THREADS + WARP_LANES)
#define TILED_BLOCKS_AT_ONCE 2
#define SLOT_BYTES 128
#define FEWEST_SLOTS 20
#define HALF_WARP_SLOTS 32
#define SLOT_GROUP 4
#define MOST_TILE_STAGES 6
#define TILED_SHARED_BYTES (111 << 10)

struct tiled_args {
    struct held_args held; /* in a turn, a cluster does a tile */
    uint32_t slots, tile_rows;
    uint32_t stages, stage_bytes;
};

/* Amax and the straight transform. Rows are cut into pieces, and a team takes each. */
#define PIECE_THREADS 256
#define MIN_PIECE_TEAM 4
#define AMAX_VECTORS 8

struct pieces {
    uint32_t team_shift; /* the base-2 logarithm of a team's threads */
    uint32_t per_row, count;
};

struct amax_args {
    struct signal signal;
    struct rows_args rows;
    struct pieces pieces;
    uint64_t counters;
};

/* A transform's thread takes this many elements, and where all is aligned this many at once. */
#define THREAD_ELEMENTS 32
#define WIDE_RUN 4

/* A transform that turns an operand takes it through shared memory in tiles. */
#define TILE_ROWS 64
#define TILE_COLS 128
#define TILE_THREADS (TILE_ROWS * TILE_COLS / THREAD_ELEMENTS)
#define TILE_BYTES (TILE_ROWS * TILE_COLS * 4)

/* Or a lone operand arrives in shared memory as it lies, and runs of D are gathered from there. A
 * tile has as many lines as make a stretch of D, where D has the operand's type. Memory takes
 * whole, aligned stretches fastest. */
#define STRETCH_BYTES 256
#define GATHERED_ROWS 128
#define TALL_ROWS 272
#define TALL_THREADS (2 * TILE_THREADS)

/* A line takes one more vector, since it may be unaligned, and each run of lines starts another one
 * later, which spreads a warp's gathers over the banks. Gathers past the last row read a little
 * more. */
#define GATHERED_PITCH(rows, element_bytes) ((rows) * (element_bytes) + VECTOR_BYTES)
#define GATHERED_BYTES(rows, element_bytes)                                                      \
    (STRETCH_BYTES / (element_bytes) * (GATHERED_PITCH(rows, element_bytes) + (element_bytes)) + \
     1024)

struct stream_args {
    struct signal signal;
    struct transform_args transform;
    struct pieces pieces;
    uint32_t tile_rows, tiles_down, tiles_across, band;
};

#endif
