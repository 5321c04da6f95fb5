#include "kernels/hopper/model/few_tokens.h"

#include "kernels/common/rope.h"
#include "kernels/hopper/chip.h"
#include "kernels/hopper/model/catalogue.h"
#include "kernels/ops/kernel_args.h"
#include "kernels/ops/model_args.h"
#include "proto/base/util.h"

/* The other solutions are faster long before a call has this many blocks. */
#define MAX_BLOCKS 2048

/* An H200. A block's time is nearly all latency, so an SM runs a few in the time of one. */
#define LAUNCH_NS 800.0
#define WAVE_NS 700.0
#define BLOCKS_AT_ONCE 2

static double waves_ns(uint64_t blocks, const struct target *target)
{
    return LAUNCH_NS +
           WAVE_NS * (double)ceil_div(blocks, (uint64_t)BLOCKS_AT_ONCE * target->compute_units);
}

static gemmd_type type_of_x(const struct call *call)
{
    return call->operands[GEMMD_ROLE_X].tensor.type;
}

static bool are_16_bit_like_x(const struct call *call, uint64_t roles)
{
    FOR_EACH_ROLE_IN(role, roles) {
        if (call->operands[role].tensor.type != type_of_x(call))
            return false;
    }
    return type_of_x(call) == GEMMD_F16 || type_of_x(call) == GEMMD_BF16;
}

static const struct kernel *kernel_for(const struct solution *self, const struct call *call)
{
    return (const struct kernel *)self->variant + (type_of_x(call) == GEMMD_BF16);
}

/* A unit of work is one pair of elements. */
static struct rope_args rope_by_pairs(const struct call *call)
{
    struct rope_args args = rope_args_of(call);

    args.units.col = args.depth / 2;
    args.unit_count = args.units.col * args.units.row * args.units.batch * args.units.outer;
    return args;
}

static uint64_t rope_blocks(const struct call *call)
{
    return ceil_div(rope_by_pairs(call).unit_count, FEW_TOKENS_THREADS);
}

bool few_rope_supports(const struct solution *self, const struct call *call)
{
    const uint64_t others =
        ROLE_BIT(GEMMD_ROLE_COSINES) | ROLE_BIT(GEMMD_ROLE_SINES) | ROLE_BIT(GEMMD_ROLE_LENGTHS);

    (void)self;
    return are_16_bit_like_x(call, call->roles & ~others) && call->problem.k % 2 == 0 &&
           call->operands[GEMMD_ROLE_COSINES].tensor.type == GEMMD_F32 &&
           call->operands[GEMMD_ROLE_SINES].tensor.type == GEMMD_F32 && rope_blocks(call) > 0 &&
           rope_blocks(call) <= MAX_BLOCKS;
}

double few_rope_ns(const struct solution *self, const struct call *call,
                   const struct target *target)
{
    (void)self;
    return waves_ns(rope_blocks(call), target);
}

void lower_few_rope(const struct solution *self, const struct call *call,
                    const struct target *target, struct steps *steps)
{
    const struct rope_args args = rope_by_pairs(call);

    (void)target;
    steps_add_kernel(steps, kernel_for(self, call), rope_blocks(call), &args, sizeof args);
}

static bool has_rows_of_vectors(const struct tensor *tensor)
{
    return tensor->col_stride == 1 && tensor->address % VECTOR_ALIGNMENT == 0 &&
           (tensor->row_stride | tensor->batch_stride | tensor->outer_stride) % VECTOR_ELEMENTS ==
               0;
}

static uint64_t norm_rows(const struct call *call)
{
    return call->problem.m * call->problem.batch * call->problem.outer_batch;
}

bool few_rmsnorm_supports(const struct solution *self, const struct call *call)
{
    (void)self;
    FOR_EACH_ROLE_IN(role, call->roles) {
        if (role == GEMMD_ROLE_BIAS || role == GEMMD_ROLE_INVVAR ||
            !has_rows_of_vectors(&call->operands[role].tensor))
            return false;
    }
    return are_16_bit_like_x(call, call->roles) && norm_rows(call) <= MAX_BLOCKS &&
           call->problem.n % VECTOR_ELEMENTS == 0 &&
           call->problem.n <= (uint64_t)FEW_TOKENS_THREADS * MAX_NORM_VECTORS * VECTOR_ELEMENTS;
}

double few_rmsnorm_ns(const struct solution *self, const struct call *call,
                      const struct target *target)
{
    (void)self;
    return waves_ns(norm_rows(call), target) + call_bytes(call) / memory_bytes_per_ns(target);
}

void lower_few_rmsnorm(const struct solution *self, const struct call *call,
                       const struct target *target, struct steps *steps)
{
    const struct few_rmsnorm_args args = {.rows = rows_args_of(call)};

    (void)target;
    steps_add_kernel(steps, kernel_for(self, call), norm_rows(call), &args, sizeof args);
}
