/* The threads that share a CPU kernel's work. They sleep whenever there is none. How work is cut
 * into tasks never depends on their number, so neither does a result. */
#ifndef KERNELS_CPU_POOL_H
#define KERNELS_CPU_POOL_H

#include <stdint.h>

#include "proto/base/reason.h"

/* Each thread has this much to itself. Pages that no task touches cost nothing. */
#define SCRATCH_BYTES (UINT64_C(8) << 20)

/* A task of fewer elements is not worth waking a thread for. */
#define TASK_ELEMENTS 65536

typedef void cpu_task(const void *job, uint64_t number, void *scratch);

/* `threads` counts the one that calls cpu_pool_run(). */
gemmd_status cpu_pool_open(unsigned threads, struct reason *why);

/* Holds the jobs that follow to so many threads, or with 0 lets them have all. */
void cpu_pool_limit(unsigned threads);

/* Runs the tasks from 0 up to `count`, and returns when all have ended. One caller at a time. */
void cpu_pool_run(cpu_task *task, const void *job, uint64_t count);

#endif
