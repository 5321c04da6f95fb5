#include <string.h>

#include "kernels/cpu/functions.h"
#include "kernels/ops/kernel_args.h"
#include "kernels/ops/solution.h"
#include "proto/util.h"

/* Rough rates of one core. */
#define FLOPS_PER_NS 50.0
#define BYTES_PER_NS 4.0

void cpu_copy(const void *copy_args, void *workspace)
{
    const struct copy_args *args = copy_args;

    (void)workspace;
    memcpy((void *)args->to, (const void *)args->from, args->bytes);
}

static double estimate_ns(const struct solution *self, const struct call *call,
                          const struct target *target)
{
    (void)self;
    return call_flops(call) / (FLOPS_PER_NS * target->compute_units) +
           call_bytes(call) / BYTES_PER_NS;
}

static void lower(const struct solution *self, const struct call *call, const struct target *target,
                  struct steps *steps)
{
    union {
        struct matmul_args matmul;
        struct rows_args rows;
        struct copy_args copy;
    } args;
    static void (*const functions[])(const void *, void *) = {
        [GEMMD_OP_COPY] = cpu_copy,       [GEMMD_OP_MATMUL] = cpu_matmul,
        [GEMMD_OP_SOFTMAX] = cpu_softmax, [GEMMD_OP_LAYERNORM] = cpu_layernorm,
        [GEMMD_OP_AMAX] = cpu_amax,
    };

    (void)target;
    if (self->op == GEMMD_OP_MATMUL)
        args.matmul = matmul_args_of(call);
    else if (self->op == GEMMD_OP_COPY)
        args.copy = copy_args_of(call);
    else
        args.rows = self->op == GEMMD_OP_AMAX ? flat_rows_args_of(call) : rows_args_of(call);
    steps_add(steps, STEP_FUNCTION, &args, sizeof args)->function = functions[self->op];
}

#define AS_SOLUTION(constant, number, name) \
    {"cpu_" name, GEMMD_##constant, .estimate_ns = estimate_ns, .lower = lower},

static const struct solution solutions[] = {GEMMD_OP_LIST(AS_SOLUTION)};

const struct family cpu_family = {"cpu", solutions, COUNT_OF(solutions), NULL, 0};
