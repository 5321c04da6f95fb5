/* The arguments of the kernels, laid out alike by the host's and the GPUs' compilers. A kernel
 * given all zeros does nothing, which is how it is warmed. */
#ifndef KERNELS_COMMON_ARGS_H
#define KERNELS_COMMON_ARGS_H

#include "kernels/common/epilogue.h"

/* The tiles that one launch computes. Its blocks share them out, however many there are. */
struct tile_range {
    uint64_t first, end;
};

/* D (m x n) = epilogue(A (m x k) * B (n x k) transposed). D's rows are contiguous. */
struct matmul_args {
    struct tensor a, b, d;
    struct epilogue epilogue;
    uint64_t m, n, k, batch, outer_batch;
    struct tile_range tiles;
};

/* Operations on each of the m rows of n elements of a batch of matrices. */
struct rows_args {
    struct tensor x, y, gamma, bias, mean, invvar;
    uint64_t m, n, batch, outer_batch;
    struct tile_range tiles;
    uint32_t threads_per_row; /* a power of two */
    float epsilon;
};

struct copy_args {
    uint64_t from, to, bytes;
};

/* Tiles are numbered down bands of this many rows, so that those in flight together share their
 * operands in the cache. */
#define TILE_BAND_ROWS 8

KERNEL_INLINE struct place tile_origin(const struct matmul_args *args, uint32_t tile_m,
                                       uint32_t tile_n, uint64_t tile)
{
    uint64_t rows = (args->m + tile_m - 1) / tile_m, cols = (args->n + tile_n - 1) / tile_n;
    uint64_t matrix = tile / (rows * cols), in_matrix = tile % (rows * cols);
    uint64_t band_row = in_matrix / (TILE_BAND_ROWS * cols) * TILE_BAND_ROWS;
    uint64_t band_rows = rows - band_row < TILE_BAND_ROWS ? rows - band_row : TILE_BAND_ROWS;
    uint64_t in_band = in_matrix - band_row * cols;
    struct place origin = {(band_row + in_band % band_rows) * tile_m, in_band / band_rows * tile_n,
                           matrix % args->batch, matrix / args->batch};

    return origin;
}

KERNEL_INLINE uint64_t row_count(const struct rows_args *args)
{
    return args->m * args->batch * args->outer_batch;
}

/* The start of a row, numbered through the whole batch. */
KERNEL_INLINE struct place row_origin(const struct rows_args *args, uint64_t row)
{
    uint64_t matrix = row / args->m;
    struct place origin = {row % args->m, 0, matrix % args->batch, matrix / args->batch};

    return origin;
}

#endif
