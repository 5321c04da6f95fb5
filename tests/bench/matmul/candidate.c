#include "tests/bench/matmul/candidate.h"

#include <inttypes.h>
#include <math.h>

#include "proto/words.h"
#include "tests/bench/matmul/answer.h"

/* A whole burst must fit in a lane of 256 launches. A call has up to four, or two if it is brief.
 */
#define MOST_CALLS 60
#define MOST_BRIEF_CALLS 120
#define BRIEF_US 6

/* A ring holds only so many groups. */
#define MOST_GROUPS 12

/* A shorter blocker might not get a completion signal of its own. */
#define LEAST_BLOCKER_BYTES (UINT64_C(24) << 20)
#define BLOCKER_US 200
#define BLOCKER_US_PER_CALL 8
#define MOST_TRIES 12

static unsigned wrong_count;

static const struct side_ops *ops_of(const struct entrant *entrant)
{
    return entrant->side == OURS ? &our_ops : &their_ops;
}

struct sets entrant_sets(const struct entrant *entrant, unsigned call)
{
    unsigned set = call % entrant->workload->set_count;

    if (call + 1 == entrant->calls)
        return workload_checked(entrant->workload, set, entrant->checked);
    return (struct sets){set, set};
}

void entrant_ready(struct entrant *entrant, unsigned checked)
{
    entrant->checked = checked;
    ops_of(entrant)->open(entrant);
    workload_poison(entrant->workload, entrant->side, checked);
}

double entrant_time_once(const struct entrant *entrant)
{
    struct sets sets = workload_checked(entrant->workload, 0, entrant->checked);
    int64_t start = monotonic_ns();

    return ops_of(entrant)->run_once(entrant, sets) ? us_since(start) : INFINITY;
}

void entrant_warm(const struct entrant *entrant)
{
    unsigned last = entrant->workload->set_count - 1;

    ops_of(entrant)->run_once(entrant, (struct sets){last, last});
}

void entrant_size_bursts(struct entrant *entrant, double span_us)
{
    unsigned most = entrant->us < BRIEF_US ? MOST_BRIEF_CALLS : MOST_CALLS;

    if (entrant->workload->expert_count)
        most = MOST_GROUPS;
    entrant->calls = (unsigned)fmin(fmax(ceil(span_us / entrant->us), 2), most);
    ops_of(entrant)->record(entrant);
}

static uint64_t blocker_bytes(double us)
{
    static double bytes_per_us;

    if (bytes_per_us == 0)
        bytes_per_us = LEAST_BLOCKER_BYTES / rig_time_copy_us((struct spot){&rig.landings[OURS]},
                                                              (struct spot){&rig.arenas[OURS]},
                                                              LEAST_BLOCKER_BYTES);
    return min_u64(max_u64(round_up((uint64_t)(us * bytes_per_us), 1 << 20), LEAST_BLOCKER_BYTES),
                   min_u64(rig.landings[OURS].bytes, rig.landings[THEIRS].bytes));
}

double entrant_time_burst(const struct entrant *entrant)
{
    double blocker_us = BLOCKER_US + BLOCKER_US_PER_CALL * entrant->calls;

    for (int attempt = 0; attempt < MOST_TRIES; attempt++) {
        double us = ops_of(entrant)->run_burst(entrant, blocker_bytes(blocker_us));

        if (!isnan(us))
            return us / entrant->calls;
        blocker_us *= 1.5;
    }
    give_up("the calls of %s could not be queued while a blocker ran", entrant->name);
}

void entrant_rest(struct entrant *entrant)
{
    const gemmd_problem *problem = &entrant->workload->problem;
    struct reason why;

    ops_of(entrant)->close(entrant);
    if (isinf(entrant->us) ||
        answer_check(entrant->workload, entrant->side, entrant->checked, &why))
        return;
    printf("WRONG: %s on %s %" PRIu64 "x%" PRIu64 "x%" PRIu64 ": %s\n", entrant->name,
           word_name(&type_words, problem->type), problem->m, problem->n, problem->k, why.text);
    entrant->is_wrong = true;
    wrong_count++;
}

unsigned wrong_results(void)
{
    return wrong_count;
}
