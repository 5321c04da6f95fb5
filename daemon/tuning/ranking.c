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

/* The tuner's choice stands even if another was faster, but by less than the noise. */
static void keep_tuners_choice(struct ranking *ranking)
{
    const struct advice *advice = &ranking->advice;

    if (advice->basis != BASIS_TUNED && advice->basis != BASIS_BORROWED)
        return;
    for (unsigned i = 0; i < advice->count; i++)
        if (move_to_front(ranking, advice->measures[i].index))
            break;
}

/* Published weights usually belong to a model, whose requests follow one another. Only a solution
 * that gains from that may overtake the first. */
static void prefer_preloading(const struct catalogue *catalogue, const struct call *call,
                              struct ranking *ranking)
{
    const struct rank *best = NULL;
    double min_ns = 0;

    for (const struct rank *rank = ranking->ranks; rank < ranking->ranks + ranking->count; rank++) {
        const struct solution *solution = catalogue->solutions[rank->index];
        double saved_ns = solution->preload_ns ? solution->preload_ns(solution, call) : 0;

        if (!best || (saved_ns > 0 && !rank->flaw && rank->expected_ns - saved_ns < min_ns)) {
            best = rank;
            min_ns = rank->expected_ns - saved_ns;
        }
    }
    if (best)
        move_to_front(ranking, best->index);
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
    keep_tuners_choice(ranking);
    prefer_preloading(catalogue, call, ranking);
}

bool ranking_knows_flaw(const struct call *call, unsigned index)
{
    struct advice advice = {BASIS_MODEL};
    struct problem_key key;

    if (key_of_call(call, &key))
        results_advise(&key, &advice);
    return advised((struct choice){index}, &advice, 1).flaw != FLAWLESS;
}
