/* A candidate is one way to run a workload. It is timed over a burst of calls.
 *
 * Neither side pays for launching. A burst is queued, or its graph launched, while a *blocker*
 * holds the stream: a copy to the host, which draws little power. The time runs from the blocker's
 * end to the last call's. */
#ifndef TESTS_BENCH_MATMUL_CANDIDATE_H
#define TESTS_BENCH_MATMUL_CANDIDATE_H

#include "tests/bench/matmul/workload.h"

struct candidate {
    const struct workload *workload;
    enum side side;
    int rank; /* in its side's order of preference; UNTUNED leaves the choice to gemmd */
    char name[96];
    double us; /* for one call, as last timed */
    bool is_wrong;

    /* From candidate_prepare() to candidate_finish(). */
    unsigned calls, checked; /* the last call writes the checked outputs of this number */
    gemmd_plan plan;
    const struct cublaslt_plan *cublaslt_plans; /* for each expert, or the only one */
    cudaGraphExec_t graph;
};

#define UNTUNED (-1)

struct side_ops {
    void (*open)(struct candidate *candidate);
    void (*close)(struct candidate *candidate);
    /* Readies bursts of candidate->calls. */
    void (*record)(struct candidate *candidate);
    /* Runs one call, and waits for it. False if a pinned solution declines it. */
    bool (*run_once)(const struct candidate *candidate, struct set_indices sets);
    /* The microseconds of a burst, or NAN if the blocker ended before all of it was queued. */
    double (*run_burst)(const struct candidate *candidate, uint64_t delay_bytes);
};

extern const struct side_ops gemmd_side_ops, cublaslt_side_ops;

/* The sets that a burst's call of this number uses. */
struct set_indices candidate_set_indices(const struct candidate *candidate, unsigned call);

/* Also poisons the checked outputs. */
void candidate_prepare(struct candidate *candidate, unsigned checked);

/* One call that writes the checked outputs, and the wait for it. Infinity if it is declined. */
double candidate_time_once(const struct candidate *candidate);

/* Brings the GPU over to this side's context, by one call that leaves the checked outputs alone. */
void candidate_warm(const struct candidate *candidate);

/* Sets the number of calls so that a burst lasts about this long, going by candidate->us. */
void candidate_size_bursts(struct candidate *candidate, double span_us);

/* The microseconds for one call. The GPU's last kernel must have been this side's. */
double candidate_time_burst(const struct candidate *candidate);

/* Unless the candidate declined, checks the outputs, and reports them if they are wrong. */
void candidate_finish(struct candidate *candidate);

/* In all of this process. */
unsigned wrong_results(void);

#endif
