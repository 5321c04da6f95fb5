#include "tests/bench/matmul/candidate.h"

#include <inttypes.h>
#include <math.h>

#include "proto/words.h"
#include "tests/bench/matmul/verifier.h"

/* A whole burst must fit in a stream slot of the daemon, which holds 256 launches. A call has up
 * to four launches, or two if it is brief. */
#define MAX_CALLS 60
#define MAX_BRIEF_CALLS 120
#define BRIEF_US 6

/* A ring holds only so many groups. */
#define MAX_GROUPS 12

/* A shorter delay copy might not get a completion signal of its own. */
#define MIN_DELAY_BYTES (UINT64_C(24) << 20)
#define DELAY_US 200
#define DELAY_US_PER_CALL 8
#define MAX_TRIES 12

static unsigned wrong_count;

static const struct side_ops *ops_of(const struct candidate *candidate)
{
    return candidate->side == SIDE_GEMMD ? &gemmd_side_ops : &cublaslt_side_ops;
}

struct set_indices candidate_set_indices(const struct candidate *candidate, unsigned call)
{
    unsigned set = call % candidate->workload->set_count;

    if (call + 1 == candidate->calls)
        return workload_checked(candidate->workload, set, candidate->checked);
    return (struct set_indices){set, set};
}

void candidate_prepare(struct candidate *candidate, unsigned checked)
{
    candidate->checked = checked;
    ops_of(candidate)->open(candidate);
    workload_poison(candidate->workload, candidate->side, checked);
}

double candidate_time_once(const struct candidate *candidate)
{
    struct set_indices sets = workload_checked(candidate->workload, 0, candidate->checked);
    int64_t start = monotonic_ns();

    return ops_of(candidate)->run_once(candidate, sets) ? us_since(start) : INFINITY;
}

void candidate_warm(const struct candidate *candidate)
{
    unsigned last = candidate->workload->set_count - 1;

    ops_of(candidate)->run_once(candidate, (struct set_indices){last, last});
}

void candidate_size_bursts(struct candidate *candidate, double span_us)
{
    unsigned most = candidate->us < BRIEF_US ? MAX_BRIEF_CALLS : MAX_CALLS;

    if (candidate->workload->expert_count)
        most = MAX_GROUPS;
    candidate->calls = (unsigned)fmin(fmax(ceil(span_us / candidate->us), 2), most);
    ops_of(candidate)->record(candidate);
}

static uint64_t delay_bytes(double us)
{
    static double bytes_per_us;

    if (bytes_per_us == 0)
        bytes_per_us =
            MIN_DELAY_BYTES /
            fixture_time_copy_us((struct location){&fixture.bounce_buffers[SIDE_GEMMD]},
                                 (struct location){&fixture.arenas[SIDE_GEMMD]}, MIN_DELAY_BYTES);
    return min_u64(max_u64(round_up((uint64_t)(us * bytes_per_us), 1 << 20), MIN_DELAY_BYTES),
                   min_u64(fixture.bounce_buffers[SIDE_GEMMD].bytes,
                           fixture.bounce_buffers[SIDE_CUBLASLT].bytes));
}

double candidate_time_burst(const struct candidate *candidate)
{
    double delay_us = DELAY_US + DELAY_US_PER_CALL * candidate->calls;

    for (int attempt = 0; attempt < MAX_TRIES; attempt++) {
        double us = ops_of(candidate)->run_burst(candidate, delay_bytes(delay_us));

        if (!isnan(us))
            return us / candidate->calls;
        delay_us *= 1.5;
    }
    give_up("the calls of %s could not be queued while a delay copy ran", candidate->name);
}

void candidate_finish(struct candidate *candidate)
{
    const gemmd_problem *problem = &candidate->workload->problem;
    struct reason why;

    ops_of(candidate)->close(candidate);
    if (isinf(candidate->us) ||
        verify_outputs(candidate->workload, candidate->side, candidate->checked, &why))
        return;
    printf("%s: %s on %s %" PRIu64 "x%" PRIu64 "x%" PRIu64 ": %s\n",
           candidate->side == SIDE_GEMMD ? "WRONG" : "# the baseline is inexact", candidate->name,
           word_name(&type_words, problem->type), problem->m, problem->n, problem->k, why.text);
    candidate->is_wrong = true;
    wrong_count += candidate->side == SIDE_GEMMD;
}

unsigned wrong_results(void)
{
    return wrong_count;
}
