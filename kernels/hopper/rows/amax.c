#include "kernels/hopper/rows/solutions.h"
#include "proto/base/util.h"

/* As many as run at once. */
#define AMAX_BLOCKS_PER_SM 4

static struct amax_args amax_args_of(const struct call *call)
{
    struct rows_args rows = flat_rows_args_of(call);
    const struct tensor *x = &rows.x;
    uint64_t bytes = type_bits(x->type) / 8;
    uint64_t strides = (rows.m > 1 ? x->row_stride : 0) | (rows.batch > 1 ? x->batch_stride : 0) |
                       (rows.outer_batch > 1 ? x->outer_stride : 0);
    bool is_aligned = (x->address | strides * bytes) % VECTOR_BYTES == 0;
    uint64_t vectors =
        ceil_div(rows.n * bytes + (is_aligned ? 0 : VECTOR_BYTES - bytes), VECTOR_BYTES);

    return (struct amax_args){.rows = rows,
                              cut_into_pieces(row_count(&rows), vectors, AMAX_VECTORS)};
}

bool streamed_amax_supports(const struct solution *self, const struct call *call)
{
    struct amax_args args = amax_args_of(call);

    (void)self;
    return is_streamed_type(args.rows.x.type) && args.rows.x.col_stride <= 1 &&
           args.pieces.count > 0;
}

double streamed_amax_estimate_ns(const struct solution *self, const struct call *call,
                                 const struct target *target)
{
    struct pieces pieces = amax_args_of(call).pieces;

    (void)self;
    return streaming_ns(call, target, ldexp(pieces.count, (int)pieces.group_shift) * AMAX_VECTORS);
}

static const struct kernel *kernel_for(gemmd_type type)
{
    if (is_common_float(type))
        return kernel_for_type(KERNEL_AMAX, type);
    return &rows_kernels[type == GEMMD_E4M3 ? KERNEL_AMAX_E4M3 : KERNEL_AMAX_E5M2];
}

void streamed_amax_lower(const struct solution *self, const struct call *call,
                         const struct target *target, struct steps *steps)
{
    struct amax_args args = amax_args_of(call);
    uint64_t blocks = min_u64(blocks_for_pieces(args.pieces),
                              (uint64_t)target->compute_units * AMAX_BLOCKS_PER_SM);

    (void)self;
    args.counters = target->counters;
    steps_add_kernel(steps, kernel_for(args.rows.x.type), blocks, &args, sizeof args);
}
