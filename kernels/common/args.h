/* The arguments of the kernels, laid out alike by the host's and the GPUs' compilers. A kernel
 * given all zeros does nothing, which is how it is warmed. */
#ifndef KERNELS_COMMON_ARGS_H
#define KERNELS_COMMON_ARGS_H

#include "kernels/common/complex.h"
#include "kernels/common/epilogue.h"
#include "kernels/common/input.h"

/* Tells the host that the kernels before this one have finished. An address of 0 is no signal. */
struct signal {
    uint64_t address, value;
};

/* The tiles that one launch computes. Its blocks share them out, however many there are. */
struct tile_range {
    uint64_t first, end;
};

/* D (m x n) = epilogue(A (m x k) * B (n x k) transposed). */
struct matmul_args {
    struct tensor a, b, d;
    uint64_t m, n, k, batch, outer_batch;
    /* If gated, where the second half lies in A or B and in the epilogue's tensors. */
    uint64_t up_row, up_col;
    struct tile_range tiles;
    struct epilogue epilogue;
};

/* A product with all that only the general kernels do. */
struct product {
    struct matmul_args matmul; /* its tiles are numbered through the whole list */
    struct conversion a_conversion, b_conversion;

    struct tensor row_sums;     /* of the results before rounding */
    struct tensor sum_a, sum_b; /* of each row of A and of B, as stored */
    uint64_t stored_k;          /* for those, since k is 0 when alpha is */

    struct tensor amax;
    uint32_t amax_bits; /* gathered here, where atomics work, and then copied */
    uint32_t continues_amax;

    struct complex_epilogue complex_epilogue;
};

/* Products in the device's memory. One launch computes them all. */
struct product_list {
    uint64_t address, count;
};

/* D (m x n) = alpha * A + beta * B, with rows that are contiguous in D. */
struct transform_args {
    struct tensor a, b, d;
    struct conversion a_conversion;
    struct multiplier alpha, beta;
    uint64_t m, n, batch, outer_batch;
    uint64_t padded_m, padded_n; /* of a swizzled D, which gets zeros there */
    struct tile_range tiles;
};

/* Operations on each of the m rows of n elements of a batch of matrices. */
struct rows_args {
    struct tensor x, y, gamma, bias, mean, invvar, mask;
    uint64_t m, n, batch, outer_batch;
    uint64_t causal_rows; /* of the whole matrix, from the first of these m on; 0: no causal mask */
    struct tile_range tiles;
    double epsilon, wide_scale;
    float scale;              /* the same, for kernels that compute in f32 */
    uint32_t threads_per_row; /* a power of two */
    uint32_t subtracts_mean, continues_amax;
};

struct copy_args {
    uint64_t from, to, bytes;
};

/* Tiles are numbered down raster groups of this many rows, so that those in flight together share
 * their operands in the cache. */
#define MATMUL_RASTER_ROWS 8

KERNEL_INLINE struct place tile_origin(const struct matmul_args *args, uint32_t tile_m,
                                       uint32_t tile_n, uint64_t tile)
{
    uint64_t rows = (args->m + tile_m - 1) / tile_m, cols = (args->n + tile_n - 1) / tile_n;
    uint64_t matrix = tile / (rows * cols), in_matrix = tile % (rows * cols);
    uint64_t group_row = in_matrix / (MATMUL_RASTER_ROWS * cols) * MATMUL_RASTER_ROWS;
    uint64_t group_rows =
        rows - group_row < MATMUL_RASTER_ROWS ? rows - group_row : MATMUL_RASTER_ROWS;
    uint64_t in_group = in_matrix - group_row * cols;
    struct place origin = {(group_row + in_group % group_rows) * tile_m,
                           in_group / group_rows * tile_n, matrix % args->batch,
                           matrix / args->batch};

    return origin;
}

KERNEL_INLINE bool is_gated(const struct matmul_args *args)
{
    return args->up_row || args->up_col;
}

/* The start of a row, numbered through a whole batch of matrices of `rows` rows. */
KERNEL_INLINE struct place place_of_row(uint64_t row, uint64_t rows, uint64_t batch)
{
    struct place origin = {row % rows, 0, row / rows % batch, row / rows / batch};

    return origin;
}

KERNEL_INLINE real larger_magnitude(real a, real b)
{
    if (!IS_DOUBLE)
        return max_magnitude((float)a, (float)b);
    a = (real)__builtin_fabs(a);
    b = (real)__builtin_fabs(b);
    return a > b || a != a ? a : b;
}

/* A slice of a longer call continues from what the slices before it have stored. */
KERNEL_INLINE void store_amax(const struct tensor *to, real amax, bool continues)
{
    element_set(to, 0, continues ? larger_magnitude(amax, element_get(to, 0)) : amax);
}

KERNEL_INLINE uint64_t row_count(const struct rows_args *args)
{
    return args->m * args->batch * args->outer_batch;
}

KERNEL_INLINE struct place row_origin(const struct rows_args *args, uint64_t row)
{
    return place_of_row(row, args->m, args->batch);
}

#endif
