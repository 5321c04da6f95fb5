/* Checks a workload's outputs in milliseconds, where the full reference would take seconds. Some
 * elements, the *probes*, are worked out in float64; they include corners and edges. All
 * elements are compared with the first output that passed, which is cuBLASLt's wherever that
 * runs. */
#ifndef TESTS_BENCH_MATMUL_VERIFIER_H
#define TESTS_BENCH_MATMUL_VERIFIER_H

#include "tests/bench/matmul/workload.h"

struct verifier *verifier_create(const struct workload *workload);
void verifier_free(struct verifier *verifier);

/* Whether the checked outputs with this number are right. */
bool verify_outputs(const struct workload *workload, enum side side, unsigned number,
                    struct reason *why);

#endif
