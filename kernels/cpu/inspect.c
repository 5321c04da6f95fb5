#define KERNEL_DOUBLE

#include "kernels/common/inspect.h"

#include <stdatomic.h>

#include "kernels/cpu/functions.h"
#include "kernels/cpu/pool.h"
#include "proto/base/util.h"

#define TASK_UNITS (TASK_ELEMENTS / INSPECT_RUN)

static void inspect_part(const void *inspect_args, uint64_t task, void *scratch)
{
    const struct inspect_args *args = inspect_args;
    _Atomic uint64_t *answer = (_Atomic uint64_t *)args->scores;
    uint64_t end = min_u64((task + 1) * TASK_UNITS, inspect_unit_count(args)), highest = 0;

    (void)scratch;
    for (uint64_t unit = task * TASK_UNITS; unit < end; unit++)
        highest = higher_score(highest, inspect_unit(args, unit));
    for (uint64_t seen = *answer; seen < highest;)
        if (atomic_compare_exchange_weak(answer, &seen, highest))
            break;
}

void cpu_inspect(const void *inspect_args, void *workspace)
{
    const struct inspect_args *args = inspect_args;

    (void)workspace;
    *(uint64_t *)args->scores = 0;
    cpu_pool_run(inspect_part, args, ceil_div(inspect_unit_count(args), TASK_UNITS));
}
