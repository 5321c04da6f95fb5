#include "kernels/ops/kernel_args.h"

#include "proto/base/util.h"

struct tensor tensor_of(const struct call *call, gemmd_role role, bool transposed)
{
    struct tensor tensor = call->operands[role].tensor;

    if (transposed) {
        tensor.row_stride = call->operands[role].tensor.col_stride;
        tensor.col_stride = call->operands[role].tensor.row_stride;
    }
    return tensor;
}

struct multiplier multiplier_of(const struct call *call, double given, gemmd_role device_value,
                                gemmd_role scale)
{
    const struct tensor *value = &call->operands[device_value].tensor;

    return (struct multiplier){given, value->address, call->operands[scale].tensor.address,
                               value->type, 0};
}

struct conversion scaling_conversion(const struct call *call, gemmd_role scale, bool transposed)
{
    struct scale_block block = scale_block_of(scale_mode_of(&call->problem, scale));
    gemmd_role zero = scale == GEMMD_ROLE_SCALE_A ? GEMMD_ROLE_ZERO_A : GEMMD_ROLE_ZERO_B;

    return (struct conversion){tensor_of(call, scale, transposed),
                               transposed ? block.depth_shift : block.row_shift,
                               transposed ? block.row_shift : block.depth_shift,
                               .zeros = tensor_of(call, zero, transposed)};
}

struct transform_args transform_args_of(const struct call *call)
{
    const struct operand *d = &call->operands[GEMMD_ROLE_D];
    bool flip = lies_by_columns(&d->tensor);

    return (struct transform_args){
        .a = tensor_of(call, GEMMD_ROLE_A, flip),
        .b = tensor_of(call, GEMMD_ROLE_B, flip),
        .d = tensor_of(call, GEMMD_ROLE_D, flip),
        .a_conversion = scaling_conversion(call, GEMMD_ROLE_SCALE_A, flip),
        /* Where a zero has left its operand out, the value in the buffer must not make a NaN of it.
         */
        .alpha = multiplier_of(call, call_scalar(call, GEMMD_SCALAR_ALPHA),
                               call_has(call, GEMMD_ROLE_A) ? GEMMD_ROLE_ALPHA : 0, 0),
        .beta = multiplier_of(call, call_scalar(call, GEMMD_SCALAR_BETA),
                              call_has(call, GEMMD_ROLE_B) ? GEMMD_ROLE_BETA : 0, 0),
        .m = flip ? d->cols : d->rows,
        .n = flip ? d->rows : d->cols,
        .batch = d->batch,
        .outer_batch = d->outer_batch,
        .padded_m = flip ? d->padded_cols : d->padded_rows,
        .padded_n = flip ? d->padded_rows : d->padded_cols,
    };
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
        .mask = call->operands[GEMMD_ROLE_MASK].tensor,
        .m = call->problem.m,
        .n = call->problem.n,
        .batch = call->problem.batch,
        .outer_batch = call->problem.outer_batch,
        .causal_rows =
            call->problem.masking == GEMMD_CAUSAL ? call->problem.m + call->rows_below : 0,
        .epsilon = call_scalar(call, GEMMD_SCALAR_EPSILON),
        .wide_scale = call_scalar(call, GEMMD_SCALAR_ALPHA),
        .scale = (float)call_scalar(call, GEMMD_SCALAR_ALPHA),
        .subtracts_mean = call->problem.op == GEMMD_OP_LAYERNORM,
        .continues_amax = call->continues_amax,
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

uint32_t assign_blocks_to_copies(struct pitched_copies *all, uint32_t threads, uint64_t max_blocks)
{
    uint64_t max_units = 1;

    for (uint32_t i = 0; i < all->count; i++)
        max_units = max_u64(max_units, (uint64_t)all->copies[i].lines * all->copies[i].line_units);
    all->blocks_each = (uint32_t)min_u64(ceil_div(max_units, threads),
                                         ceil_div(max_blocks, max_u64(all->count, 1)));
    return all->blocks_each * all->count;
}
