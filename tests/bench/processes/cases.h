/* The loads that bench_crowd puts on one side. */
#ifndef TESTS_BENCH_PROCESSES_CASES_H
#define TESTS_BENCH_PROCESSES_CASES_H

#include "tests/bench/processes/group.h"
#include "tests/bench/processes/results.h"
#include "tests/support/daemon.h"

#define DEFAULT_PROCESSES 8

struct side {
    const char *name;
    struct process_group group;
    const struct daemon *daemon; /* NULL on cuBLASLt's sides */
    struct results *results;
    bool is_tiny;
    double best_of_sweep; /* calls a second; 0 until it has run */
};

void case_small(struct side *side);
void case_sweep(struct side *side);
void case_weights(struct side *side);
void case_large(struct side *side);
void case_flood(struct side *side);

/* For gemmd alone. The last is for a side that was started on two cores. */
void case_fair(struct side *side);
void case_thousand(struct side *side);
void case_two_cores(struct side *side);

#endif
