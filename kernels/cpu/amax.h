/* Amax, compiled once for each kind of `real`. */
#ifndef KERNELS_CPU_AMAX_H
#define KERNELS_CPU_AMAX_H

#include <stdatomic.h>

#include "kernels/cpu/functions.h"
#include "kernels/cpu/pool.h"
#include "kernels/cpu/reals.h"
#include "proto/base/util.h"

/* Tasks count the elements through all the rows, so they may begin and end anywhere in one. */
struct amax_job {
    const struct rows_args *args;
    uint64_t element_count;
    _Atomic(real_bits) *largest_bits;
};

VECTORISED static void scan(const void *amax_job, uint64_t task, void *scratch)
{
    const struct amax_job *job = amax_job;
    const struct rows_args *args = job->args;
    uint64_t end = min_u64((task + 1) * TASK_ELEMENTS, job->element_count);
    real_bits largest = 0, seen = 0;

    for (uint64_t element = task * TASK_ELEMENTS, count; element < end; element += count) {
        struct place start = row_origin(args, element / args->n);

        start.col = element % args->n;
        count = min_u64(RUN_ELEMENTS, min_u64(end - element, args->n - start.col));
        row_load_reals(&args->x, start, (int)count, scratch);
        largest = largest_magnitude_bits(scratch, (int)count, largest);
    }
    while (largest > seen && !atomic_compare_exchange_weak(job->largest_bits, &seen, largest))
        ;
}

void FOR_REAL(cpu_amax)(const void *rows_args, void *workspace)
{
    const struct rows_args *args = rows_args;
    _Atomic(real_bits) largest_bits = 0;
    struct amax_job job = {args, row_count(args) * args->n, &largest_bits};

    (void)workspace;
    cpu_pool_run(scan, &job, ceil_div(job.element_count, TASK_ELEMENTS));
    store_amax(&args->y, real_of_bits(largest_bits), args->continues_amax);
}

#endif
