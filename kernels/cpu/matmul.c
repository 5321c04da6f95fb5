/* OpenBLAS does the products, in f32. What it cannot use where it lies goes through the workspace
 * in square blocks. */
#include <limits.h>
#include <string.h>

#include "kernels/cpu/blas.h"
#include "kernels/cpu/functions.h"
#include "kernels/ops/solution.h"
#include "proto/util.h"

#define BLOCK RUN_ELEMENTS

/* With nothing to stage, a block only has to fit OpenBLAS's int. */
#define WHOLE_BLOCK (1 << 30)

struct staging {
    float a[BLOCK * BLOCK], b[BLOCK * BLOCK], sums[BLOCK * BLOCK];
};

_Static_assert(sizeof(struct staging) <= WORKSPACE_BYTES, "the blocks must fit the workspace");

struct job {
    const struct matmul_args *args;
    struct staging *staging;
    bool sums_in_d;
    uint64_t block;
};

static bool suits_blas(const struct tensor *tensor)
{
    return tensor->type == GEMMD_F32 && tensor->row_stride <= INT_MAX &&
           tensor->col_stride <= INT_MAX;
}

static float *element_address(const struct tensor *tensor, struct place place)
{
    return (float *)tensor->address + tensor_index(tensor, place);
}

/* The rows x cols block of an input that starts at `origin`, converted if it must be. */
static struct blas_matrix input_block(const struct tensor *tensor, struct place origin, int rows,
                                      int cols, float *staging)
{
    bool transposed = tensor->row_stride == 1 || tensor->col_stride > 1;
    uint64_t ld = transposed ? tensor->col_stride : tensor->row_stride;
    int lines = transposed ? cols : rows, length = transposed ? rows : cols;
    struct tensor by_lines = {.row_stride = ld, .col_stride = 1, .type = tensor->type};

    if (suits_blas(tensor))
        return (struct blas_matrix){element_address(tensor, origin), ld ? (int)ld : length,
                                    transposed};
    by_lines.address = tensor->address + tensor_index(tensor, origin) * type_bytes(tensor->type);
    for (int line = 0; line < lines; line++) {
        struct fragment run = run_at((struct place){.row = (uint64_t)line}, (uint64_t)length);

        fragment_load(&run, &by_lines, staging + (ptrdiff_t)line * length);
    }
    return (struct blas_matrix){staging, length, transposed};
}

static void sum_block(const struct job *job, struct place origin, int rows, int cols, float *sums,
                      int ld)
{
    const struct matmul_args *args = job->args;

    for (int row = 0; args->k == 0 && row < rows; row++)
        memset(sums + (ptrdiff_t)row * ld, 0, (size_t)cols * sizeof *sums);
    for (uint64_t k = 0; k < args->k; k += job->block) {
        int depth = (int)min_u64(job->block, args->k - k);
        struct place in_a = {origin.row, k, origin.batch, origin.outer};
        struct place in_b = {origin.col, k, origin.batch, origin.outer};

        blas_multiply(rows, cols, depth, args->epilogue.alpha,
                      input_block(&args->a, in_a, rows, depth, job->staging->a),
                      input_block(&args->b, in_b, cols, depth, job->staging->b), k == 0 ? 0 : 1,
                      sums, ld);
    }
}

static void finish_row(const struct job *job, const struct epilogue *epilogue, struct place start,
                       int cols, float *sums)
{
    uint64_t end = start.col + (uint64_t)cols;
    float scratch[RUN_ELEMENTS];

    for (struct place at = start; at.col < end; at.col += RUN_ELEMENTS) {
        struct fragment run = run_at(at, end);
        float *values = sums + (at.col - start.col);

        epilogue_apply(epilogue, &run, values, scratch);
        if (!job->sums_in_d)
            fragment_store(&run, &job->args->d, values);
    }
}

static void compute_block(const struct job *job, struct place origin)
{
    const struct matmul_args *args = job->args;
    int rows = (int)min_u64(job->block, args->m - origin.row);
    int cols = (int)min_u64(job->block, args->n - origin.col);
    float *sums = job->sums_in_d ? element_address(&args->d, origin) : job->staging->sums;
    int ld = job->sums_in_d && args->d.row_stride ? (int)args->d.row_stride : cols;
    struct epilogue rest = args->epilogue;

    sum_block(job, origin, rows, cols, sums, ld);
    if (job->sums_in_d && rest.addend_count == 0 && rest.activation == GEMMD_ACT_NONE)
        return;
    rest.alpha = 1; /* OpenBLAS has applied it */
    for (int row = 0; row < rows; row++, origin.row++)
        finish_row(job, &rest, origin, cols, sums + (ptrdiff_t)row * ld);
}

static bool reads_d(const struct matmul_args *args)
{
    return args->epilogue.addend_count > 0 &&
           args->epilogue.addends[0].tensor.address == args->d.address;
}

void cpu_matmul(const void *matmul_args, void *workspace)
{
    const struct matmul_args *args = matmul_args;
    struct job job = {args, workspace, suits_blas(&args->d) && !reads_d(args), BLOCK};
    struct place at;

    if (job.sums_in_d && suits_blas(&args->a) && suits_blas(&args->b))
        job.block = WHOLE_BLOCK;
    for (at.outer = 0; at.outer < args->outer_batch; at.outer++)
        for (at.batch = 0; at.batch < args->batch; at.batch++)
            for (at.row = 0; at.row < args->m; at.row += job.block)
                for (at.col = 0; at.col < args->n; at.col += job.block)
                    compute_block(&job, at);
}
