#include "kernels/ops/kernel_args.h"

#include "proto/util.h"

static struct tensor tensor_of(const struct call *call, gemmd_role role, bool transposed)
{
    struct tensor tensor = call->operands[role].tensor;

    if (transposed) {
        tensor.row_stride = call->operands[role].tensor.col_stride;
        tensor.col_stride = call->operands[role].tensor.row_stride;
    }
    return tensor;
}

static void add_addend(struct epilogue *epilogue, struct tensor tensor, double scale)
{
    if (tensor.address)
        epilogue->addends[epilogue->addend_count++] = (struct addend){tensor, (float)scale, 0};
}

/* Where D's columns are the contiguous lines, the kernels compute its transpose from B and A. */
struct matmul_args matmul_args_of(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;
    const struct tensor *d = &call->operands[GEMMD_ROLE_D].tensor;
    bool flip = d->row_stride == 1 || d->col_stride > 1;
    struct tensor a = tensor_of(call, GEMMD_ROLE_A, false), b = tensor_of(call, GEMMD_ROLE_B, true);
    struct matmul_args args = {
        .a = flip ? b : a,
        .b = flip ? a : b,
        .d = tensor_of(call, GEMMD_ROLE_D, flip),
        .epilogue.activation = problem->activation,
        .m = flip ? problem->n : problem->m,
        .n = flip ? problem->m : problem->n,
        .k = a.address ? problem->k : 0,
        .batch = problem->batch,
        .outer_batch = problem->outer_batch,
    };

    /* An empty sum stays zero even if alpha is not finite. */
    args.epilogue.alpha = args.k ? (float)call_scalar(call, GEMMD_SCALAR_ALPHA) : 0;
    add_addend(&args.epilogue, tensor_of(call, GEMMD_ROLE_C, flip),
               call_scalar(call, GEMMD_SCALAR_BETA));
    add_addend(&args.epilogue, tensor_of(call, GEMMD_ROLE_BIAS, flip), 1);
    return args;
}

uint64_t matmul_tile_count(const struct matmul_args *args, uint32_t tile_m, uint32_t tile_n)
{
    return ceil_div(args->m, tile_m) * ceil_div(args->n, tile_n) * args->batch * args->outer_batch;
}

struct rows_args rows_args_of(const struct call *call)
{
    return (struct rows_args){
        .x = call->operands[GEMMD_ROLE_X].tensor,
        .y = call->operands[GEMMD_ROLE_Y].tensor,
        .gamma = call->operands[GEMMD_ROLE_GAMMA].tensor,
        .bias = call->operands[GEMMD_ROLE_BIAS].tensor,
        .mean = call->operands[GEMMD_ROLE_MEAN].tensor,
        .invvar = call->operands[GEMMD_ROLE_INVVAR].tensor,
        .m = call->problem.m,
        .n = call->problem.n,
        .batch = call->problem.batch,
        .outer_batch = call->problem.outer_batch,
        .epsilon = (float)call_scalar(call, GEMMD_SCALAR_EPSILON),
    };
}

/* Drops an axis that repeats the same elements, and joins one that continues the rows. */
static void absorb_axis(struct rows_args *args, uint64_t *count, uint64_t stride)
{
    bool continues = stride == args->n * args->x.col_stride;

    if (stride != 0 && continues)
        args->n *= *count;
    if (stride == 0 || continues)
        *count = 1;
}

struct rows_args flat_rows_args_of(const struct call *call)
{
    struct rows_args args = rows_args_of(call);

    if (call->operands[GEMMD_ROLE_X].extent_bytes == 0) {
        args.m = 0;
        return args;
    }
    if (args.x.row_stride == 1) {
        args.x = tensor_of(call, GEMMD_ROLE_X, true);
        args.m = call->problem.n;
        args.n = call->problem.m;
    }
    absorb_axis(&args, &args.m, args.x.row_stride);
    absorb_axis(&args, &args.batch, args.x.batch_stride);
    absorb_axis(&args, &args.outer_batch, args.x.outer_stride);
    return args;
}

struct copy_args copy_args_of(const struct call *call)
{
    return (struct copy_args){call->operands[GEMMD_ROLE_X].tensor.address,
                              call->operands[GEMMD_ROLE_Y].tensor.address, call->problem.n};
}
