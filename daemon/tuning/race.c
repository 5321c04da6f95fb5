#include "daemon/tuning/race.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/tuning/ranking.h"
#include "daemon/tuning/samples.h"

/* The cost model is never this wrong about what is worth a try, unless a try costs next to nothing
 * and there are few others. */
#define HOPELESS_FACTOR 3.0
#define FEW_ENTRANTS 3
#define TRIFLING_NS 200e3

/* Short calls are timed in bursts of about this long. */
#define BURST_NS 250e3
#define MOST_BURST_CALLS 32

#define MOST_FINALISTS 6
#define FINALIST_FACTOR 1.12
#define FEWEST_ROUNDS 3
#define ROUNDS 11

/* A turn in the final lasts this long, since a GPU slows under a sustained load, and slows some
 * solutions more than others. */
#define TURN_NS 4e6
#define MOST_TURN_BURSTS 16

struct entrant {
    unsigned index;
    enum flaw flaw;
    double ns; /* 0: not timed */
    double turns[ROUNDS];
};

struct race {
    struct trials *trials;
    int64_t start_ns, start_waited_ns, budget_ns;
    unsigned burst_calls;
    unsigned count;
    struct entrant entrants[MAX_SOLUTIONS]; /* the holder first, if it may be tried */
    unsigned finalist_count, rounds;
    struct entrant *finalists[MOST_FINALISTS];
};

static bool has_spent(const struct race *race, double share)
{
    int64_t waited_ns = race->trials->waited_ns - race->start_waited_ns;

    return (double)(monotonic_ns() - race->start_ns - waited_ns) > share * (double)race->budget_ns;
}

/* A fault stays on the problem's record. A wrong result is judged again. */
static void enlist(struct race *race, const struct ranking *ranking)
{
    double least_ns = INFINITY;

    for (unsigned i = 0; i < ranking->count; i++)
        if (!results_blame(ranking->ranks[i].index))
            least_ns = fmin(least_ns, ranking->ranks[i].predicted_ns);
    for (const struct rank *rank = ranking->ranks; rank < ranking->ranks + ranking->count; rank++) {
        bool has_hope = race->count == 0 || rank->predicted_ns <= HOPELESS_FACTOR * least_ns ||
                        (race->count < FEW_ENTRANTS && rank->predicted_ns < TRIFLING_NS);

        if (rank->flaw == FLAW_FAULTED)
            race->entrants[race->count++] = (struct entrant){rank->index, FLAW_FAULTED};
        else if (has_hope && !results_blame(rank->index))
            race->entrants[race->count++] = (struct entrant){rank->index};
    }
}

static gemmd_status find_seconder(struct race *race, unsigned standard, unsigned *seconder,
                                  struct reason *why)
{
    bool agrees = false;

    for (*seconder = standard + 1; *seconder < min_u64(race->count, standard + 3); ++*seconder) {
        if (!race->entrants[*seconder].flaw)
            TRY(trial_check(race->trials, race->entrants[*seconder].index, &agrees, why));
        if (agrees)
            return GEMMD_OK;
    }
    *seconder = 0;
    return GEMMD_OK;
}

/* The right result is one on which two solutions agree. Failing that it is the last one's, which is
 * the simplest: the model expects the least of it. */
static gemmd_status set_standard(struct race *race, struct reason *why)
{
    bool is_finite = false;
    unsigned seconder = 0;

    for (unsigned i = 0; i < race->count && !seconder; i++) {
        if (race->entrants[i].flaw)
            continue;
        TRY(trial_set_standard(race->trials, race->entrants[i].index, &is_finite, why));
        if (is_finite)
            TRY(find_seconder(race, i, &seconder, why));
    }
    if (!is_finite)
        return REFUSE(why, GEMMD_UNSUPPORTED,
                      "no solution that may be tried gives finite results on the tuner's data");
    return GEMMD_OK;
}

static gemmd_status time_burst(struct race *race, const struct entrant *entrant, double *ns,
                               struct reason *why)
{
    return trial_time(race->trials, entrant->index, race->burst_calls, ns, why);
}

/* All get bursts of one length, so that a burst's own overhead favours none. */
static gemmd_status screen_one(struct race *race, struct entrant *entrant, struct reason *why)
{
    double ns, again_ns;
    bool agrees;

    TRY(trial_check(race->trials, entrant->index, &agrees, why));
    if (!agrees) {
        entrant->flaw = FLAW_WRONG;
        return GEMMD_OK;
    }
    if (!race->burst_calls) {
        TRY(trial_time(race->trials, entrant->index, 1, &ns, why));
        race->burst_calls = (unsigned)fmin(ceil(BURST_NS / ns), MOST_BURST_CALLS);
    }
    TRY(time_burst(race, entrant, &ns, why));
    TRY(time_burst(race, entrant, &again_ns, why));
    entrant->ns = fmin(ns, again_ns);
    return GEMMD_OK;
}

static gemmd_status screen(struct race *race, struct reason *why)
{
    unsigned timed = 0;

    for (struct entrant *e = race->entrants; e < race->entrants + race->count; e++) {
        if (timed >= 2 && has_spent(race, 0.6))
            break;
        if (!e->flaw)
            TRY(screen_one(race, e, why));
        timed += e->ns > 0;
    }
    if (timed == 0)
        return REFUSE(why, GEMMD_UNSUPPORTED, "no solution gives the same result twice");
    return GEMMD_OK;
}

/* Those with a time, fastest first, and then those with a flaw. */
static int by_time(const void *left, const void *right)
{
    const struct entrant *a = left, *b = right;
    double a_ns = a->ns > 0 ? a->ns : INFINITY, b_ns = b->ns > 0 ? b->ns : INFINITY;

    return a_ns != b_ns ? (a_ns > b_ns) - (a_ns < b_ns) : (int)b->flaw - (int)a->flaw;
}

static void pick_finalists(struct race *race)
{
    struct entrant *entrants = race->entrants;

    qsort(entrants + 1, race->count - 1, sizeof *entrants, by_time);

    double best_ns = INFINITY;
    for (unsigned i = 0; i < race->count && race->finalist_count < MOST_FINALISTS; i++) {
        if (entrants[i].ns == 0 || entrants[i].ns > FINALIST_FACTOR * best_ns)
            continue;
        best_ns = fmin(best_ns, entrants[i].ns);
        race->finalists[race->finalist_count++] = &entrants[i];
    }
}

static gemmd_status take_turn(struct race *race, struct entrant *entrant, struct reason *why)
{
    unsigned bursts =
        (unsigned)fmin(ceil(TURN_NS / (entrant->ns * race->burst_calls)), MOST_TURN_BURSTS);
    double times[MOST_TURN_BURSTS];

    for (unsigned i = 0; i < bursts; i++)
        TRY(time_burst(race, entrant, &times[i], why));
    entrant->turns[race->rounds] = median_of(times, bursts);
    return GEMMD_OK;
}

/* The order shifts, so that none always inherits the same one's heat. */
static gemmd_status run_final(struct race *race, struct reason *why)
{
    unsigned count = race->finalist_count, most = count > 1 ? ROUNDS : FEWEST_ROUNDS;

    for (; race->rounds < most && (race->rounds < FEWEST_ROUNDS || !has_spent(race, 1));
         race->rounds++) {
        for (unsigned i = 0; i < count; i++) {
            unsigned turn = race->rounds % 2 ? count - 1 - i : i;

            TRY(take_turn(race, race->finalists[(turn + race->rounds / 2) % count], why));
        }
    }
    return GEMMD_OK;
}

/* The others' times are brought into line with the final's, and never ahead of the winner's. */
static const struct entrant *decide(struct race *race)
{
    const struct entrant *holder = race->finalists[0], *best = holder;
    double slowdowns[MOST_FINALISTS], finals[MOST_FINALISTS], least_ns = INFINITY;

    for (unsigned i = 0; i < race->finalist_count; i++) {
        finals[i] = median_of(race->finalists[i]->turns, race->rounds);
        slowdowns[i] = finals[i] / race->finalists[i]->ns;
        least_ns = fmin(least_ns, finals[i]);
    }

    double slowdown = median_of(slowdowns, race->finalist_count);
    for (struct entrant *e = race->entrants; e < race->entrants + race->count; e++)
        e->ns = e->ns > 0 ? fmax(e->ns * slowdown, least_ns) : 0;
    for (unsigned i = 0; i < race->finalist_count; i++)
        race->finalists[i]->ns = finals[i];
    for (unsigned i = 1; i < race->finalist_count; i++)
        if (finals[i] < best->ns &&
            gain_is_above_noise(holder->turns, race->finalists[i]->turns, race->rounds))
            best = race->finalists[i];
    return best;
}

static struct measure measure_of(const struct entrant *entrant)
{
    return (struct measure){(uint16_t)entrant->index, (uint16_t)entrant->flaw, (float)entrant->ns};
}

/* Where there is no room for all, flaws matter more than slow solutions' times. */
static void report(struct race *race, struct race_result *result)
{
    unsigned flaws = 0;

    result->measures[0] = measure_of(decide(race));
    result->count = 1;
    result->before = measure_of(&race->entrants[0]);
    qsort(race->entrants, race->count, sizeof *race->entrants, by_time);
    for (unsigned i = 0; i < race->count; i++)
        flaws += race->entrants[i].flaw != FLAWLESS;
    for (const struct entrant *e = race->entrants; e < race->entrants + race->count; e++) {
        bool fits = result->count + (e->flaw ? 0 : flaws) < MOST_MEASURES;

        if (fits && (e->flaw || e->ns > 0) && e->index != result->measures[0].index)
            result->measures[result->count++] = measure_of(e);
    }
}

gemmd_status race_run(struct trials *trials, const struct problem_key *key,
                      struct race_budget budget, struct race_result *result, struct reason *why)
{
    struct race race = {trials, monotonic_ns(), trials->waited_ns, budget.ns};
    struct ranking ranking;
    struct call call;

    TRY(key_call(key, NULL, &call, why));
    if (call.problem.op == GEMMD_OP_COPY || call_is_empty(&call))
        return REFUSE(why, GEMMD_INVALID, "a copy or an empty problem has nothing to tune");
    ranking_make(trials->catalogue, &call, key, &ranking);
    enlist(&race, &ranking);
    TRY(trials_begin(trials, key, budget.bytes, why));
    TRY(set_standard(&race, why));
    TRY(screen(&race, why));
    pick_finalists(&race);
    TRY(run_final(&race, why));
    TRY(trials_end(trials, why));
    report(&race, result);
    return GEMMD_OK;
}
