/* A candidate is one way to run a workload. It is timed over a *burst*, which is a run of calls
 * with no wait between them.
 *
 * Neither side pays for launching. A burst is queued, or its graph launched, while the stream is
 * held up by a *delay copy*: a large copy to the host, which draws little power. The time runs
 * from the end of that copy to the end of the last call. */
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

/* What gemmd and cuBLASLt each do in their own way. */
struct side_ops {
    void (*open)(struct candidate *candidate);
    void (*close)(struct candidate *candidate);
    /* Prepares bursts of candidate->calls calls. */
    void (*record)(struct candidate *candidate);
    /* Runs one call, and waits for it. False if a pinned solution declines it. */
    bool (*run_once)(const struct candidate *candidate, struct set_indices sets);
    /* The microseconds of a burst, or NAN if the delay copy ended before it was all queued. */
    double (*run_burst)(const struct candidate *candidate, uint64_t delay_bytes);
};

extern const struct side_ops gemmd_side_ops, cublaslt_side_ops;

/* The sets that a burst's call of this number uses. */
struct set_indices candidate_set_indices(const struct candidate *candidate, unsigned call);

/* Opens the candidate, and poisons the checked outputs with this number. */
void candidate_prepare(struct candidate *candidate, unsigned checked);

/* One call that writes the checked outputs, and the wait for it. Infinity if it is declined. */
double candidate_time_once(const struct candidate *candidate);

/* Brings the GPU over to this side's context, by one call that leaves the checked outputs alone. */
void candidate_warm(const struct candidate *candidate);

/* Sets the number of calls so that a burst lasts about this long, going by candidate->us. */
void candidate_size_bursts(struct candidate *candidate, double span_us);

/* The microseconds for one call. The GPU's last kernel must have been this side's. */
double candidate_time_burst(const struct candidate *candidate);

/* Closes the candidate. Unless it declined the call, checks the outputs, and reports them if
 * they are wrong. */
void candidate_finish(struct candidate *candidate);

/* Counts the wrong results that this process has seen. */
unsigned wrong_results(void);

#endif
