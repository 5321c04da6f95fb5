/* One product, set up for both gemmd and cuBLASLt on the same random data. */
#ifndef TESTS_BENCH_COMMON_COMPARISON_H
#define TESTS_BENCH_COMMON_COMPARISON_H

#include "tests/bench/common/cublaslt.h"
#include "tests/bench/common/harness.h"

#define MAX_COPIES 64

struct comparison {
    const struct cublaslt_context *cublaslt;
    struct sample sample;
    unsigned copies; /* of the operands, which the calls use in turn */

    gemmd_queue queue;
    gemmd_plan plan;
    struct placement gemmd_operands[MAX_COPIES];

    struct cublaslt_plan cublaslt_plan;
    char *cublaslt_operands[MAX_COPIES][ROLE_LIMIT];
};

void comparison_open(struct comparison *comparison, gemmd_conn conn,
                     const struct cublaslt_context *cublaslt, gemmd_problem problem,
                     unsigned copies);

/* Each queues that many calls, waits for the last, and returns the microseconds per call. */
double comparison_time_gemmd(const struct comparison *comparison, unsigned calls);
double comparison_time_cublaslt(const struct comparison *comparison, unsigned calls);

void comparison_launch_cublaslt(const struct comparison *comparison, unsigned calls);

/* Each exits unless both sides' results are right. */
void comparison_judge(struct comparison *comparison);
void comparison_close(struct comparison *comparison);

#endif
