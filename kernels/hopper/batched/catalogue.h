/* The batched family multiplies many small matrices of f16 or bf16. Such a product is as fast as
 * its operands can be moved, if a tile takes few instructions to find, load and store. So a block
 * has one tile, of any size, and runs straight through it. Many blocks share an SM, and some of
 * them are always loading.
 *
 * matmul.cu is the kernel, tiles.c chooses the tile and estimates the time, and family.c has the
 * solutions. */
#ifndef KERNELS_HOPPER_BATCHED_CATALOGUE_H
#define KERNELS_HOPPER_BATCHED_CATALOGUE_H

#include "kernels/common/args.h"
#include "kernels/hopper/divisor.h"
#include "kernels/ops/end_signal.h"

/* A block has a warp for each square of this side in its tile. */
#define BATCHED_WARP_SIDE 32
#define MAX_BATCHED_WARPS 16

/* A thread copies a chunk at a time. A tile's sides are whole chunks. */
#define BATCHED_CHUNK_BYTES 16
#define BATCHED_CHUNK 8 /* in elements */

/* The elements of k that one mma.sync takes. */
#define BATCHED_MMA_K 16

/* One warp can copy a whole line of a k-tile at once. */
#define MAX_BATCHED_TILE_K (32 * BATCHED_CHUNK)

/* A, B or D, and the place of a block's part of it in shared memory. Its lines are whichever of
 * its rows and columns are contiguous. */
struct batched_operand {
    uint64_t address, line_bytes, batch_bytes, outer_bytes;
    uint32_t shared_offset, shared_pitch;
    uint32_t swizzle_step, swizzle_mask; /* a line's chunks are permuted by line * step & mask */
    struct divisor chunks;               /* of a line of that part */
    uint32_t lines_at_once;              /* that the block's threads copy */
};

struct batched_args {
    struct signal signal;
    struct end_signal end_signal;
    uint32_t m, n, k;
    uint32_t tile_rows, tile_cols, tile_k;
    struct divisor col_tiles, matrix_tiles, batch;
    struct divisor warps_in_a_row;
    uint32_t a_is_mn_major, b_is_mn_major;
    uint32_t early_blocks; /* so many may start before the previous kernel has ended */
    float alpha;
    struct batched_operand a, b, d;
};

#endif
