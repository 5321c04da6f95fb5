/* A part of bench_overheads that calls the worker's own code. It is a file by itself because the
 * rest of that benchmark includes the client library's private headers. */
#ifndef TESTS_BENCH_LATENCY_COUNTING_H
#define TESTS_BENCH_LATENCY_COUNTING_H

#include <stdbool.h>

#include <gemmd/types.h>

/* What the statistics cost the engine for one request. That is far too little to show in a rate, so
 * its own functions are timed here. It includes finding the problem in the cache, which the choice
 * of a solution needs anyway. A GPU's engine stamps requests with the time that it schedules by,
 * but the CPU's `reads_clock` for them. */
double counting_us(gemmd_problem problem, bool reads_clock);

#endif
