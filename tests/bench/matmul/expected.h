/* One element of a workload's result, in float64. It knows the epilogues that the benchmarks use:
 * scales, C, a bias, aux, GELU, and swish as a gate along the rows. */
#ifndef TESTS_BENCH_MATMUL_EXPECTED_H
#define TESTS_BENCH_MATMUL_EXPECTED_H

#include "tests/bench/matmul/workload.h"

/* Before the store's rounding. */
struct bounded_value {
    double value, error;
};

struct expected {
    struct bounded_value d, aux;
};

struct expected expected_at(const struct workload *workload, struct cell cell);

#endif
