/* Finding each side's best way to run a workload, and timing candidates fairly. */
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

/* Writes a line for each candidate, with the label before these columns. */
#define SURVEY_COLUMNS "rank,solution,us,wrong"
void candidate_set_survey(const struct candidate_set *set, const char *label,
                          const struct options *options);

/* Times up to CHECKED_SETS candidates again, in interleaved rounds, checks them, and leaves their
 * medians. */
void time_interleaved(struct candidate *const *candidates, unsigned count,
                      const struct options *options);

/* Likewise, but in enough rounds to tell times 1% apart. They must all be of one side. */
void time_paired(struct candidate *const *candidates, unsigned count,
                 const struct options *options);

#endif
