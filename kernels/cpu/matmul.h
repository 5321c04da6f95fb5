/* Real products, compiled once for each kind of `real`. Each task computes a block of D: it
 * converts the inputs a slice at a time, has OpenBLAS sum them and runs the epilogue, all in its
 * own cache. */
#ifndef KERNELS_CPU_MATMUL_H
#define KERNELS_CPU_MATMUL_H

#include <limits.h>
#include <string.h>

#include "kernels/common/product.h"
#include "kernels/cpu/blas.h"
#include "kernels/cpu/blocks.h"
#include "kernels/cpu/f32_conversion.h"
#include "kernels/cpu/functions.h"
#include "kernels/cpu/pool.h"
#include "proto/base/util.h"

#define REAL_TYPE (IS_DOUBLE ? GEMMD_F64 : GEMMD_F32)

struct staging {
    real a[MAX_SIDE * SLICE_DEPTH], b[MAX_SIDE * SLICE_DEPTH];
    real acc[MAX_SIDE * MAX_SIDE], gate[MAX_SIDE * MAX_SIDE];
};

_Static_assert(sizeof(struct staging) <= SCRATCH_BYTES, "it must fit a thread's scratch memory");

struct job {
    const struct product *product;
    struct blocks blocks;
};

struct block {
    const struct product *product;
    struct staging *staging;
    double *row_sums;
    struct place origin;
    int rows, cols;
};

static bool suits_blas(const struct tensor *tensor, const struct conversion *conversion)
{
    return tensor->type == REAL_TYPE && tensor->row_stride <= INT_MAX &&
           tensor->col_stride <= INT_MAX && is_read_as_stored(tensor, conversion);
}

static real *element_address(const struct tensor *tensor, struct place place)
{
    return (real *)tensor->address + tensor_index(tensor, place);
}

/* Of integer weights along k. The line starts where a block of scales does. */
VECTORISED static void dequantise_row(const struct conversion *how, struct place start, int length,
                                      real *restrict values)
{
    const int depth = 1 << how->col_shift;

    start.col >>= how->col_shift;
    for (int first = 0; first < length; first += depth, start.col++) {
        const real scale = tensor_get(&how->scales, start);
        const real zero = how->zeros.address ? tensor_get(&how->zeros, start) : 0;
        const int end = first + depth < length ? first + depth : length;

        for (int i = first; i < end; i++)
            values[i] = (values[i] - zero) * scale;
    }
}

/* Of integer weights across their lines, so that each has a scale of its own. */
VECTORISED static void dequantise_column(const struct conversion *how, struct place start,
                                         int length, real *restrict values)
{
    float loaded[MAX_SIDE];

    start.col >>= how->col_shift;
    if (how->zeros.address) {
        load_strided(&how->zeros, tensor_index(&how->zeros, start), how->zeros.row_stride, length,
                     loaded);
        for (int i = 0; i < length; i++)
            values[i] -= loaded[i];
    }
    load_strided(&how->scales, tensor_index(&how->scales, start), how->scales.row_stride, length,
                 loaded);
    for (int i = 0; i < length; i++)
        values[i] *= loaded[i];
}

/* `length` elements from `start`, down a column or along a row. */
static void stage_line(const struct tensor *tensor, const struct conversion *conversion,
                       struct place start, bool down, int length, real *to)
{
    if (!IS_DOUBLE && is_read_as_stored(tensor, conversion) && !is_integer_type(tensor->type)) {
        load_strided(tensor, tensor_index(tensor, start),
                     down ? tensor->row_stride : tensor->col_stride, length, (float *)to);
        return;
    }
    if (!IS_DOUBLE && has_integer_lines(tensor)) {
        load_integers(tensor, tensor_index(tensor, start), length, (float *)to);
        if (conversion->scales.address)
            (down ? dequantise_column : dequantise_row)(conversion, start, length, to);
        return;
    }
    for (int i = 0; i < length; i++, ++*(down ? &start.row : &start.col))
        to[i] = input_get(tensor, conversion, start);
}

/* The rows x cols block of an input that starts at `origin`, converted if it must be. */
static struct blas_matrix input_block(const struct tensor *tensor,
                                      const struct conversion *conversion, struct place origin,
                                      int rows, int cols, real *staging)
{
    bool transposed = lies_by_columns(tensor);
    uint64_t ld = transposed ? tensor->col_stride : tensor->row_stride;
    int lines = transposed ? cols : rows, length = transposed ? rows : cols;

    if (suits_blas(tensor, conversion))
        return (struct blas_matrix){element_address(tensor, origin), ld ? (int)ld : length,
                                    transposed};
    for (int line = 0; line < lines; line++, ++*(transposed ? &origin.col : &origin.row)) {
        if (line + LINES_AHEAD < lines && !tensor->swizzle_run)
            prefetch_elements(tensor, tensor_index(tensor, origin) + LINES_AHEAD * ld, length);
        stage_line(tensor, conversion, origin, transposed, length,
                   staging + (ptrdiff_t)line * length);
    }
    return (struct blas_matrix){staging, length, transposed};
}

static void multiply_block(const struct block *block, struct place origin)
{
    const struct product *product = block->product;
    const struct matmul_args *args = &product->matmul;
    struct staging *staging = block->staging;

    if (args->k == 0)
        memset(staging->acc, 0, (size_t)block->rows * (size_t)block->cols * sizeof(real));
    for (uint64_t k = 0; k < args->k; k += SLICE_DEPTH) {
        int depth = (int)min_u64(SLICE_DEPTH, args->k - k);
        struct place in_a = {origin.row, k, origin.batch, origin.outer};
        struct place in_b = {origin.col, k, origin.batch, origin.outer};

        blas_multiply(
            REAL_TYPE, block->rows, block->cols, depth,
            input_block(&args->a, &product->a_conversion, in_a, block->rows, depth, staging->a),
            input_block(&args->b, &product->b_conversion, in_b, block->cols, depth, staging->b),
            k > 0, staging->acc, block->cols);
    }
}

VECTORISED static void finish_row(const struct block *block, int phase, int row)
{
    const struct product *product = block->product;
    struct fragment run = {pattern_of_run(block->cols), block->origin, 1, block->cols};
    real *values = block->staging->acc + (ptrdiff_t)row * block->cols, scratch[MAX_SIDE];

    run.origin.row += (uint64_t)row;
    run_phase(&product->matmul, phase, run, values,
              block->staging->gate + (ptrdiff_t)row * block->cols, scratch);
    if (phase != PHASE_RESULT)
        return;
    if (IS_DOUBLE)
        fragment_store(&run, &product->matmul.d, values);
    else
        row_store(&product->matmul.d, run.origin, block->cols, (float *)values);
    for (int i = 0; product->row_sums.address && i < block->cols; i++)
        block->row_sums[row] += values[i];
}

static void compute_block(const struct block *block)
{
    const struct matmul_args *args = &block->product->matmul;

    for (int phase = first_phase(args); phase <= PHASE_RESULT; phase++) {
        if (phase_has_accumulators(args, phase))
            multiply_block(block, place_in_phase(args, phase, block->origin));
        for (int row = 0; row < block->rows; row++)
            finish_row(block, phase, row);
    }
}

static void compute_task(const void *blocks_job, uint64_t task, void *scratch)
{
    const struct job *job = blocks_job;
    const struct product *product = job->product;
    const struct matmul_args *args = &product->matmul;
    struct place start =
        place_of_row(task / job->blocks.across, ceil_div(args->m, job->blocks.rows), args->batch);
    double row_sums[MAX_SIDE] = {0};

    start.row *= job->blocks.rows;
    start.col = task % job->blocks.across * job->blocks.cols;

    uint64_t end =
        job->blocks.across == 1 ? args->n : min_u64(args->n, start.col + job->blocks.cols);
    struct block block = {product, scratch, row_sums, start,
                          (int)min_u64(job->blocks.rows, args->m - start.row)};
    for (; block.origin.col < end; block.origin.col += job->blocks.cols) {
        block.cols = (int)min_u64(job->blocks.cols, end - block.origin.col);
        compute_block(&block);
    }
    for (int row = 0; product->row_sums.address && row < block.rows; row++, start.row++)
        tensor_set(&product->row_sums, start, (real)row_sums[row]);
}

struct finishing {
    const struct product *product;
    uint64_t tasks;
};

static void finish_share(const void *job, uint64_t task, void *scratch)
{
    const struct finishing *finishing = job;

    (void)scratch;
    finish_product(finishing->product, task, finishing->tasks);
}

static void compute_product(const struct product *product)
{
    const struct matmul_args *args = &product->matmul;
    bool sums_lines = product->sum_a.address || product->sum_b.address;
    struct finishing finishing = {product,
                                  sums_lines ? operand_sum_tasks(args, product->stored_k) : 1};

    /* With no tiles, the batch may be vast and still have nothing in it. */
    if (args->tiles.end > args->tiles.first) {
        struct job job = {product, cut_into_blocks(args, product->row_sums.address != 0)};

        cpu_pool_run(compute_task, &job, job.blocks.tasks);
    }
    cpu_pool_run(finish_share, &finishing, finishing.tasks);
}

void FOR_REAL(cpu_matmul)(const void *product_list, void *workspace)
{
    const struct product_list *list = product_list;

    (void)workspace;
    for (uint64_t i = 0; i < list->count; i++)
        compute_product((const struct product *)list->address + i);
}

#endif
