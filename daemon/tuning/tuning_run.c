#include "daemon/tuning/tuning_run.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/tuning/ranking.h"
#include "daemon/tuning/samples.h"

/* The cost model is never this wrong about what is worth a try, unless a try costs next to nothing
 * and there are few others. */
#define HOPELESS_FACTOR 3.0
#define FEW_CANDIDATES 3
#define NEGLIGIBLE_NS 200e3

/* Short calls are timed in bursts of about this long. */
#define BURST_NS 250e3
#define MAX_BURST_CALLS 32

#define MAX_FINALISTS 6
#define FINALIST_FACTOR 1.12
#define MIN_ROUNDS 3
#define ROUNDS 11

/* A finalist runs for this long in each round, since a GPU slows under a sustained load, and slows
 * some solutions more than others. */
#define ROUND_NS 4e6
#define MAX_ROUND_BURSTS 16

struct candidate {
    unsigned index;
    enum flaw flaw;
    double ns; /* 0: not timed */
    double round_ns[ROUNDS];
};

struct tuning_run {
    struct trials *trials;
    int64_t start_ns, start_waited_ns, budget_ns;
    unsigned burst_calls;
    unsigned count;
    struct candidate candidates[MAX_SOLUTIONS]; /* the incumbent first, if it may be tried */
    unsigned finalist_count, rounds;
    struct candidate *finalists[MAX_FINALISTS];
};

static bool has_spent(const struct tuning_run *run, double fraction)
{
    int64_t waited_ns = run->trials->waited_ns - run->start_waited_ns;

    return (double)(monotonic_ns() - run->start_ns - waited_ns) > fraction * (double)run->budget_ns;
}

/* A fault stays on the problem's record. A wrong result is judged again. */
static void list_candidates(struct tuning_run *run, const struct ranking *ranking)
{
    double min_ns = INFINITY;

    for (unsigned i = 0; i < ranking->count; i++)
        if (!results_has_faulted(ranking->ranks[i].index))
            min_ns = fmin(min_ns, ranking->ranks[i].predicted_ns);
    for (const struct rank *rank = ranking->ranks; rank < ranking->ranks + ranking->count; rank++) {
        bool has_hope = run->count == 0 || rank->predicted_ns <= HOPELESS_FACTOR * min_ns ||
                        (run->count < FEW_CANDIDATES && rank->predicted_ns < NEGLIGIBLE_NS);

        if (rank->flaw == FLAW_FAULTED)
            run->candidates[run->count++] = (struct candidate){rank->index, FLAW_FAULTED};
        else if (has_hope && !results_has_faulted(rank->index))
            run->candidates[run->count++] = (struct candidate){rank->index};
    }
}

static gemmd_status find_confirmation(struct tuning_run *run, unsigned reference,
                                      unsigned *confirming, struct reason *why)
{
    bool agrees = false;

    for (*confirming = reference + 1; *confirming < min_u64(run->count, reference + 3);
         ++*confirming) {
        if (!run->candidates[*confirming].flaw)
            TRY(trial_check(run->trials, run->candidates[*confirming].index, &agrees, why));
        if (agrees)
            return GEMMD_OK;
    }
    *confirming = 0;
    return GEMMD_OK;
}

/* The right result is one on which two solutions agree. Failing that it is the last one's, which is
 * the simplest: the model expects the least of it. */
static gemmd_status set_reference(struct tuning_run *run, struct reason *why)
{
    bool is_finite = false;
    unsigned confirming = 0;

    for (unsigned i = 0; i < run->count && !confirming; i++) {
        if (run->candidates[i].flaw)
            continue;
        TRY(trial_set_reference(run->trials, run->candidates[i].index, &is_finite, why));
        if (is_finite)
            TRY(find_confirmation(run, i, &confirming, why));
    }
    if (!is_finite)
        return REFUSE(why, GEMMD_UNSUPPORTED,
                      "no solution that may be tried gives finite results on the tuner's data");
    return GEMMD_OK;
}

static gemmd_status time_burst(struct tuning_run *run, const struct candidate *candidate,
                               double *ns, struct reason *why)
{
    return trial_time(run->trials, candidate->index, run->burst_calls, ns, why);
}

/* All get bursts of one length, so that a burst's own overhead favours none. */
static gemmd_status screen_one(struct tuning_run *run, struct candidate *candidate,
                               struct reason *why)
{
    double ns, again_ns;
    bool agrees;

    TRY(trial_check(run->trials, candidate->index, &agrees, why));
    if (!agrees) {
        candidate->flaw = FLAW_WRONG;
        return GEMMD_OK;
    }
    if (!run->burst_calls) {
        TRY(trial_time(run->trials, candidate->index, 1, &ns, why));
        run->burst_calls = (unsigned)fmin(ceil(BURST_NS / ns), MAX_BURST_CALLS);
    }
    TRY(time_burst(run, candidate, &ns, why));
    TRY(time_burst(run, candidate, &again_ns, why));
    candidate->ns = fmin(ns, again_ns);
    return GEMMD_OK;
}

static gemmd_status screen(struct tuning_run *run, struct reason *why)
{
    unsigned timed = 0;

    for (struct candidate *e = run->candidates; e < run->candidates + run->count; e++) {
        if (timed >= 2 && has_spent(run, 0.6))
            break;
        if (!e->flaw)
            TRY(screen_one(run, e, why));
        timed += e->ns > 0;
    }
    if (timed == 0)
        return REFUSE(why, GEMMD_UNSUPPORTED, "no solution gives the same result twice");
    return GEMMD_OK;
}

/* Those with a time, fastest first, and then those with a flaw. */
static int by_time(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    double a_ns = a->ns > 0 ? a->ns : INFINITY, b_ns = b->ns > 0 ? b->ns : INFINITY;

    return a_ns != b_ns ? (a_ns > b_ns) - (a_ns < b_ns) : (int)b->flaw - (int)a->flaw;
}

static void pick_finalists(struct tuning_run *run)
{
    struct candidate *candidates = run->candidates;

    qsort(candidates + 1, run->count - 1, sizeof *candidates, by_time);

    double best_ns = INFINITY;
    for (unsigned i = 0; i < run->count && run->finalist_count < MAX_FINALISTS; i++) {
        if (candidates[i].ns == 0 || candidates[i].ns > FINALIST_FACTOR * best_ns)
            continue;
        best_ns = fmin(best_ns, candidates[i].ns);
        run->finalists[run->finalist_count++] = &candidates[i];
    }
}

static gemmd_status time_round(struct tuning_run *run, struct candidate *candidate,
                               struct reason *why)
{
    unsigned bursts =
        (unsigned)fmin(ceil(ROUND_NS / (candidate->ns * run->burst_calls)), MAX_ROUND_BURSTS);
    double times[MAX_ROUND_BURSTS];

    for (unsigned i = 0; i < bursts; i++)
        TRY(time_burst(run, candidate, &times[i], why));
    candidate->round_ns[run->rounds] = median_of(times, bursts);
    return GEMMD_OK;
}

/* The order shifts, so that none always inherits the same one's heat. */
static gemmd_status run_final(struct tuning_run *run, struct reason *why)
{
    unsigned count = run->finalist_count, max_count = count > 1 ? ROUNDS : MIN_ROUNDS;

    for (; run->rounds < max_count && (run->rounds < MIN_ROUNDS || !has_spent(run, 1));
         run->rounds++) {
        for (unsigned i = 0; i < count; i++) {
            unsigned position = run->rounds % 2 ? count - 1 - i : i;

            TRY(time_round(run, run->finalists[(position + run->rounds / 2) % count], why));
        }
    }
    return GEMMD_OK;
}

/* The others' times are brought into line with the final's, and never ahead of the winner's. */
static const struct candidate *decide(struct tuning_run *run)
{
    const struct candidate *incumbent = run->finalists[0], *best = incumbent;
    double slowdowns[MAX_FINALISTS], finals[MAX_FINALISTS], min_ns = INFINITY;

    for (unsigned i = 0; i < run->finalist_count; i++) {
        finals[i] = median_of(run->finalists[i]->round_ns, run->rounds);
        slowdowns[i] = finals[i] / run->finalists[i]->ns;
        min_ns = fmin(min_ns, finals[i]);
    }

    double slowdown = median_of(slowdowns, run->finalist_count);
    for (struct candidate *e = run->candidates; e < run->candidates + run->count; e++)
        e->ns = e->ns > 0 ? fmax(e->ns * slowdown, min_ns) : 0;
    for (unsigned i = 0; i < run->finalist_count; i++)
        run->finalists[i]->ns = finals[i];
    for (unsigned i = 1; i < run->finalist_count; i++)
        if (finals[i] < best->ns &&
            gain_is_above_noise(incumbent->round_ns, run->finalists[i]->round_ns, run->rounds))
            best = run->finalists[i];
    return best;
}

static struct measure measure_of(const struct candidate *candidate)
{
    return (struct measure){(uint16_t)candidate->index, (uint16_t)candidate->flaw,
                            (float)candidate->ns};
}

/* Where there is no room for all, flaws matter more than slow solutions' times. */
static void report(struct tuning_run *run, struct tuning_result *result)
{
    unsigned flaws = 0;

    result->measures[0] = measure_of(decide(run));
    result->count = 1;
    result->before = measure_of(&run->candidates[0]);
    qsort(run->candidates, run->count, sizeof *run->candidates, by_time);
    for (unsigned i = 0; i < run->count; i++)
        flaws += run->candidates[i].flaw != FLAWLESS;
    for (const struct candidate *e = run->candidates; e < run->candidates + run->count; e++) {
        bool fits = result->count + (e->flaw ? 0 : flaws) < MAX_MEASURES;

        if (fits && (e->flaw || e->ns > 0) && e->index != result->measures[0].index)
            result->measures[result->count++] = measure_of(e);
    }
}

gemmd_status tuning_run(struct trials *trials, const struct problem_key *key,
                        struct tuning_budget budget, struct tuning_result *result,
                        struct reason *why)
{
    struct tuning_run run = {trials, monotonic_ns(), trials->waited_ns, budget.ns};
    struct ranking ranking;
    struct call call;

    TRY(key_call(key, NULL, &call, why));
    if (operation_of(&call.problem)->only_moves_data || call_is_empty(&call))
        return REFUSE(why, GEMMD_INVALID, "a copy or an empty problem has nothing to tune");
    ranking_make(trials->catalogue, &call, key, &ranking);
    list_candidates(&run, &ranking);
    TRY(trials_begin(trials, key, budget.bytes, why));
    TRY(set_reference(&run, why));
    TRY(screen(&run, why));
    pick_finalists(&run);
    TRY(run_final(&run, why));
    TRY(trials_end(trials, why));
    report(&run, result);
    return GEMMD_OK;
}
