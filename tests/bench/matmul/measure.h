/* Finding each side's best way to run a workload, and timing rivals fairly. */
#ifndef TESTS_BENCH_MEASURE_H
#define TESTS_BENCH_MEASURE_H

#include "daemon/base/counters.h"
#include "tests/bench/common/options.h"
#include "tests/bench/matmul/candidate.h"

/* All of one side's ways. */
struct field {
    struct entrant entrants[MAX_SOLUTIONS + 1]; /* in its order of preference */
    unsigned count;
    struct entrant first; /* what it picks by itself */
    struct entrant best;
    struct peer_plan peer_plans[MAX_EXPERTS];
    unsigned peer_plan_count;
};

/* Times and checks every entrant briefly, and picks the best of those that are right. */
void field_screen(struct field *field, const struct workload *workload, enum side side,
                  const struct options *options);
void field_free(struct field *field);

/* Writes a line for each entrant, with the label before these columns. */
#define SURVEY_COLUMNS "rank,solution,us,wrong"
void field_survey(const struct field *field, const char *label, const struct options *options);

/* Times up to CHECKED_SETS entrants afresh, in turns, checks them, and leaves their medians. */
void race(struct entrant *const *entrants, unsigned count, const struct options *options);

/* Likewise, but in enough rounds to tell times 1% apart. They must all be of one side. */
void race_closely(struct entrant *const *entrants, unsigned count, const struct options *options);

#endif
