#ifndef GEMMCTL_BENCH_H
#define GEMMCTL_BENCH_H

#include "client-lib/gemmctl/cli.h"
#include "kernels/reference/sample.h"

enum algo_method {
    ALGO_HEURISTIC,
    ALGO_ALL,
    ALGO_INDEX
};

struct bench {
    struct recipe recipe; /* with every type, leading dimension and stride spelt out */
    uint64_t iterations, cold_iterations, rotating_mib;
    uint32_t algo_method;
    uint64_t solution_index;
    double requested_solutions; /* -1: all */
    bool verify, print_kernel_info;
};

/* Reads hipblaslt-bench's flags. */
void bench_parse(const struct command *command, int argc, char **argv, struct bench *bench);

#endif
