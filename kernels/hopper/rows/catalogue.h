/* The rows family: softmax, the norms, amax and transforms, all of which memory bandwidth limits.
 * This file has what the kernels share with their solutions.
 *
 * Softmax and the norms read each element once. A row group, the threads that share a row, reduces
 * it in one exchange (row_group.cuh). The row is either resident in registers (softmax.cu and
 * normalise.cu, planned by register_rows.c), or moved through shared memory by TMA (tiled.cu and
 * tiled.c). transposed.c first transposes matrices that lie by columns. amax.cu and transform.cu
 * have C files of the same names, and gather.cu is a second way to transpose. A run is a few
 * neighbouring elements that one instruction loads or stores. */
#ifndef KERNELS_HOPPER_ROWS_CATALOGUE_H
#define KERNELS_HOPPER_ROWS_CATALOGUE_H

#include "kernels/common/args.h"
#include "kernels/hopper/caches.h"

#define WARP_LANES 32
#define VECTOR_BYTES 16

/* Softmax and the norms. A row group is a part of a block, or a whole cluster. */
#define MIN_ROW_GROUP 4
#define MAX_ROW_THREADS 512

/* A thread holds this many vectors. Short rows of 16-bit elements take more threads with fewer, so
 * that a row group's accesses still cover whole cache lines. */
#define MANY_VECTORS 8
#define FEW_VECTORS 4

/* What a subgroup of a row group tells the rest. There is room for two rows' worth. */
#define PARTIAL_BYTES 32

/* A row's first vector starts at a multiple of this many of Y's vectors. A sector that two warps
 * shared would be fetched twice, and written in two parts. */
#define ALIGNED_VECTORS (SECTOR_BYTES / VECTOR_BYTES)

struct register_rows_args {
    struct signal signal;
    struct rows_args rows; /* its threads_per_row is a block's share: a multiple of MIN_ROW_GROUP */
    uint32_t cluster_blocks;
    uint32_t subgroup_lanes; /* a row group is made of subgroups: lanes of one warp, a power of two
                                of them */
    uint32_t reduce_lanes;   /* of a subgroup, among which the partials are shared out; likewise */
    uint32_t shifts;         /* a matrix's rows are not all aligned alike */
    uint32_t y_shift;        /* the base-2 logarithm of the bytes of Y's elements */
    uint32_t mask_or_gamma_offset, bias_offset, partials_offset; /* in shared memory, after X */
    double length, inverse_n;                                    /* n, and its inverse */

    /* In a work item, each row group of a cluster does one row. */
    uint32_t work_count, clusters; /* for each matrix */
    uint32_t prefetches_early; /* it claims and fetches its next work item before the exchange */
    uint64_t counter;          /* to claim work items from; 0: they are assigned round-robin */
};

/* Softmax and the norms of packed rows, which TMA moves in tiles, driven by a producer warp. A
 * thread has up to SLOT_BYTES of a row, and its code is compiled for each multiple of SLOT_GROUP
 * elements. Row groups of half a warp take only the shortest rows. */
#define TILED_CONSUMER_THREADS 256
#define TILED_THREADS (TILED_CONSUMER_THREADS + WARP_LANES)
#define TILED_BLOCKS_PER_SM 2
#define SLOT_BYTES 128
#define MIN_SLOTS 20
#define HALF_WARP_SLOTS 32
#define SLOT_GROUP 4
#define MAX_TILE_STAGES 6
#define TILED_SHARED_BYTES (111 << 10)

struct tiled_args {
    struct register_rows_args base; /* a work item is one tile */
    uint32_t slots, tile_rows;
    uint32_t stages, stage_bytes;
};

/* Amax and the straight transform. Rows are cut into pieces, and a row group takes each. */
#define PIECE_THREADS 256
#define MIN_PIECE_GROUP 4
#define AMAX_VECTORS 8

struct pieces {
    uint32_t group_shift; /* the base-2 logarithm of a row group's threads */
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

/* A transform that transposes an operand takes it through shared memory in tiles. */
#define TILE_ROWS 64
#define TILE_COLS 128
#define TILE_THREADS (TILE_ROWS * TILE_COLS / THREAD_ELEMENTS)
#define TILE_BYTES (TILE_ROWS * TILE_COLS * 4)

/* Or a lone operand arrives in shared memory as it lies, and runs of D are gathered from there. A
 * tile has as many lines as make a span of D, where D has the operand's type. Memory takes
 * whole, aligned spans fastest. */
#define SPAN_BYTES 256
#define GATHERED_ROWS 128
#define TALL_ROWS 272
#define TALL_THREADS (2 * TILE_THREADS)

/* A line takes one more vector, since it may be unaligned, and each run of lines starts another one
 * later, which spreads a warp's gathers over the banks. Gathers past the last row read a little
 * more. */
#define GATHERED_PITCH(rows, element_bytes) ((rows) * (element_bytes) + VECTOR_BYTES)
#define GATHERED_BYTES(rows, element_bytes) \
    (SPAN_BYTES / (element_bytes) * (GATHERED_PITCH(rows, element_bytes) + (element_bytes)) + 1024)

struct transform_kernel_args {
    struct signal signal;
    struct transform_args transform;
    struct pieces pieces;
    uint32_t tile_rows, tiles_down, tiles_across, raster_group;
};

#endif
