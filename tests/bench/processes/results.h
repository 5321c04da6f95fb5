/* bench_crowd's figures: a line for each measurement, and a row of the CSV for each figure. */
#ifndef TESTS_BENCH_PROCESSES_RESULTS_H
#define TESTS_BENCH_PROCESSES_RESULTS_H

#include <stdio.h>

#include "tests/bench/processes/shared_state.h"

#define MAX_FIGURES 8
#define MAX_RESULTS 128

struct figure {
    const char *name;
    double value;
};

struct result {
    const char *name; /* of the case */
    struct product product;
    unsigned processes;
    struct figure figures[MAX_FIGURES]; /* the first is what sides are compared by */
    const char *remark;                 /* or NULL */
    const char *side;
};

struct results {
    FILE *csv; /* or NULL */
    struct result list[MAX_RESULTS];
    unsigned count;
};

void results_add(struct results *results, struct result result);

/* For each measurement that both sides made. */
void results_compare(const struct results *results, const char *side, const char *other);

#endif
