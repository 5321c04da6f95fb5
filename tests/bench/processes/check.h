/* A member's check of its own results: all of a small product, and probes of a large one. */
#ifndef TESTS_BENCH_PROCESSES_CHECK_H
#define TESTS_BENCH_PROCESSES_CHECK_H

#include "tests/bench/processes/backend.h"

/* Fills what will be checked with NaN. */
void poison_output(struct job *job, const struct operand_data *data);

/* Exits unless it is right. */
void check_output(struct job *job, const struct operand_data *data);

#endif
