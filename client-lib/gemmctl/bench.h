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
    struct recipe *recipes; /* more than one for a group */
    size_t recipe_count;
    const char *compute_type;
    uint64_t iterations, cold_iterations, rotating_mib;
    uint32_t algo_method;
    uint64_t solution_index;
    double requested_solutions; /* -1: all */
    bool verify, print_kernel_info;
};

/* What one solution did. */
struct result {
    size_t rank;
    const char *solution;
    double us, reference_us;
    struct verdict verdict;
};

/* The least that one call moves, for each of the bench's samples. */
double bench_bytes(const struct bench *bench, const struct sample *samples);

/* Prints hipblaslt-bench's columns. A group is described by its first product. */
void bench_print(const struct bench *bench, const struct sample *samples,
                 const struct result *result, const char *label);

/* Reads hipblaslt-bench's flags. */
void bench_parse(const struct command *command, int argc, char **argv, struct bench *bench);

#endif
