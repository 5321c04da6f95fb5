/* The command line of bench_shapes, bench_features and bench_tuning. */
#ifndef TESTS_BENCH_MATMUL_OPTIONS_H
#define TESTS_BENCH_MATMUL_OPTIONS_H

#include <stdbool.h>
#include <stdio.h>

struct options {
    const char *shapes;
    const char *only, *solutions, *except; /* patterns, or NULL */
    FILE *csv, *survey;                    /* or NULL */
    bool is_quick;
};

/* Exits if they are wrong. */
struct options options_parse(int argc, char **argv);

bool options_want_case(const struct options *options, const char *name);
bool options_want_solution(const struct options *options, const char *name, int rank);

#endif
