#include "daemon/tuning/ranking.h"

#include <stdlib.h>

#include "daemon/tuning/samples.h"

/* A solution that has no time must promise this much more than those that have. */
#define UNTIMED_PENALTY 1.05

static double typical_correction(const struct advice *advice)
{
    double corrections[COUNT_OF(advice->measures)];
    unsigned count = 0;

    for (unsigned i = 0; i < advice->count; i++)
        if (!advice->measures[i].flaw)
            corrections[count++] = advice->measures[i].over_predicted;
    return count ? UNTIMED_PENALTY * median_of(corrections, count) : 1;
}

/* A neighbour lends the model's error and not its winner, since the best tile changes abruptly
 * with the size, which the model foresees. */
static struct rank advised(struct choice choice, const struct advice *advice, double correction)
{
    struct rank rank = {choice.index, FLAWLESS, choice.estimate_ns, 0,
                        choice.estimate_ns * correction};

    for (const struct measure *m = advice->measures; m < advice->measures + advice->count; m++) {
        if (m->index != choice.index)
            continue;
        if (m->flaw)
            rank.flaw = m->flaw;
        else if (advice->basis == BASIS_NEIGHBOUR)
            rank.expected_ns = choice.estimate_ns * m->over_predicted;
        else
            rank.expected_ns = rank.measured_ns = m->ns;
    }
    return rank;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;

    if (!a->flaw != !b->flaw)
        return a->flaw ? 1 : -1;
    if (a->expected_ns != b->expected_ns)
        return a->expected_ns < b->expected_ns ? -1 : 1;
    return (int)a->index - (int)b->index;
}

static bool move_to_front(struct ranking *ranking, unsigned index)
{
    for (unsigned at = 0; at < ranking->count; at++) {
        struct rank rank = ranking->ranks[at];

        if (rank.index == index && !rank.flaw) {
            memmove(ranking->ranks + 1, ranking->ranks, at * sizeof rank);
            ranking->ranks[0] = rank;
            return true;
        }
    }
    return false;
}

void ranking_make(const struct catalogue *catalogue, const struct call *call,
                  const struct problem_key *key, struct ranking *ranking)
{
    const struct advice *advice = &ranking->advice;
    struct choice choices[MAX_SOLUTIONS];

    ranking->advice = (struct advice){BASIS_MODEL};
    if (key)
        results_advise(key, &ranking->advice);
    ranking->count = catalogue_rank(catalogue, call, choices);

    double correction = typical_correction(advice);
    for (unsigned i = 0; i < ranking->count; i++)
        ranking->ranks[i] = advised(choices[i], advice, correction);
    qsort(ranking->ranks, ranking->count, sizeof *ranking->ranks, compare_ranks);
    if (advice->basis != BASIS_TUNED && advice->basis != BASIS_BORROWED)
        return;
    /* The tuner's choice stands even if another was faster, but by less than the noise. */
    for (unsigned i = 0; i < advice->count; i++)
        if (move_to_front(ranking, advice->measures[i].index))
            break;
}

bool ranking_knows_flaw(const struct call *call, unsigned index)
{
    struct advice advice = {BASIS_MODEL};
    struct problem_key key;

    if (key_of_call(call, &key))
        results_advise(&key, &advice);
    return advised((struct choice){index}, &advice, 1).flaw != FLAWLESS;
}
