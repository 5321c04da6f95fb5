/* How the benchmarks of single products work. bench_shapes compares gemmd with cuBLASLt on a
 * list of shapes, bench_features measures epilogues and unusual operands, and bench_tuning
 * measures how good gemmd's choice of a solution is.
 *
 * The *fixture* (fixture.h) holds the daemon, cuBLASLt and the memory of both, which are the two
 * *sides*. A *workload* (workload.h) is one product with its operands in that memory. A
 * *candidate* (candidate.h) is one way to run it: a solution of gemmd's, or an algorithm that
 * cuBLASLt suggests. A benchmark first *screens* each side's candidates, which means timing
 * every one briefly to find the fastest. It then times the few that it reports again, in longer
 * rounds that alternate between them, so that all meet the same clock speed. The outputs are
 * checked after every timing (verifier.h). This header has the screening and the rounds. */
#ifndef TESTS_BENCH_MATMUL_MEASURE_H
#define TESTS_BENCH_MATMUL_MEASURE_H

#include "daemon/base/counters.h"
#include "tests/bench/matmul/candidate.h"
#include "tests/bench/matmul/options.h"

/* All of one side's candidates. */
struct candidate_set {
    struct candidate candidates[MAX_SOLUTIONS + 1]; /* in its order of preference */
    unsigned count;
    struct candidate first; /* what it picks by itself */
    struct candidate best;
    struct cublaslt_plan cublaslt_plans[MAX_EXPERTS];
    unsigned cublaslt_plan_count;
};

/* Times and checks every candidate briefly, and picks the best of those that are right. */
void candidate_set_screen(struct candidate_set *set, const struct workload *workload,
                          enum side side, const struct options *options);
void candidate_set_free(struct candidate_set *set);

/* For --survey, writes a line for each candidate, with the label before these columns. */
#define SURVEY_COLUMNS "rank,solution,us,wrong"
void candidate_set_survey(const struct candidate_set *set, const char *label,
                          const struct options *options);

/* Times up to CHECKED_SETS candidates again, in interleaved rounds, and checks them. Each one's
 * `us` becomes its median. */
void time_interleaved(struct candidate *const *candidates, unsigned count,
                      const struct options *options);

/* Does the same in more rounds, and compares the candidates within each round, which can tell
 * times 1% apart. They must all be of one side. */
void time_paired(struct candidate *const *candidates, unsigned count,
                 const struct options *options);

#endif
