#define KERNEL_DOUBLE

#include "kernels/common/inspect.h"
#include "kernels/portable/catalogue.h"

KERNEL(portable_inspect, PORTABLE_THREADS, inspect_args)
{
    BLOCK_SHARED uint64_t scores[PORTABLE_THREADS];
    const uint64_t units = inspect_unit_count(&args);
    uint64_t highest = 0;

    for (uint64_t unit = (uint64_t)block_id() * PORTABLE_THREADS + thread_id(); unit < units;
         unit += (uint64_t)block_count() * PORTABLE_THREADS)
        highest = higher_score(highest, inspect_unit(&args, unit));
    scores[thread_id()] = highest;
    block_barrier();
    if (thread_id() != 0 || !args.scores)
        return;
    for (uint32_t thread = 1; thread < PORTABLE_THREADS; thread++)
        highest = higher_score(highest, scores[thread]);
    ((uint64_t *)args.scores)[block_id()] = highest;
}
