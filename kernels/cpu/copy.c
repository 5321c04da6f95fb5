#include <string.h>

#include "kernels/cpu/family.h"
#include "kernels/cpu/functions.h"
#include "proto/base/util.h"

#define TASK_BYTES (UINT64_C(1) << 20)

static void copy_part(const void *copy_args, uint64_t task, void *scratch)
{
    const struct copy_args *args = copy_args;
    uint64_t start = task * TASK_BYTES;

    (void)scratch;
    memcpy((void *)(args->to + start), (const void *)(args->from + start),
           min_u64(TASK_BYTES, args->bytes - start));
}

void cpu_copy(const void *copy_args, void *workspace)
{
    const struct copy_args *args = copy_args;

    (void)workspace;
    cpu_pool_run(copy_part, args, ceil_div(args->bytes, TASK_BYTES));
}

static double estimate_ns(const struct call *call, const struct target *target)
{
    double bytes = (double)call->problem.n;

    return parallel_ns(spread_over(bytes / sizeof(float), bytes * VECTOR_NS / 2), target);
}

static void lower(const struct call *call, const struct target *target, struct steps *steps)
{
    (void)target;
    ADD_STEP(steps, cpu_copy, struct copy_args, copy_args_of(call));
}

const struct cpu_operation cpu_OP_COPY = {estimate_ns, lower};
