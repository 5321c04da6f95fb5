/* Checking a workload's outputs in milliseconds, where the judge would take seconds. Some elements,
 * corners and edges among them, are worked out in float64. All are compared with the first output
 * that passed, which is cuBLASLt's wherever that runs. */
#ifndef TESTS_BENCH_ANSWER_H
#define TESTS_BENCH_ANSWER_H

#include "tests/bench/matmul/workload.h"

struct answer_key *answer_create(const struct workload *workload);
void answer_free(struct answer_key *answer);

/* Whether the checked outputs with this number are right. */
bool answer_check(const struct workload *workload, enum side side, unsigned number,
                  struct reason *why);

#endif
