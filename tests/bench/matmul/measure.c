#include "tests/bench/matmul/measure.h"

#include <math.h>
#include <stdlib.h>

#include "tests/bench/common/health.h"

#define SCREENING_SPAN_US 600

/* A call's wait is short beside this, so one such call shows whether it is far behind. */
#define LONG_CALL_US 300
#define FAR_BEHIND 2

/* Now and then a short burst is timed far too low, so a clear new best is timed again. */
#define SUSPECT_GAIN 0.95

/* Screening runs at the card's boost clock, which can favour a solution that draws more power. So
 * those within this ratio of the fastest meet again in longer bursts. */
#define CLOSE_BEHIND 1.08

#define MOST_ROUNDS 31

struct pace {
    unsigned rounds;
    double span_us;
};

static void list_ours(struct field *field, const struct workload *workload,
                      const struct options *options)
{
    const char *name;
    gemmd_plan plan;

    must(gemmd_plan_create(rig.conn, &workload->problem, NULL, &plan));
    for (int rank = 0; must(gemmd_plan_solution(plan, (size_t)rank, &name)), name; rank++) {
        struct entrant entrant = {workload, OURS, rank};

        COPY_TEXT(entrant.name, name);
        if (rank == 0)
            field->first = entrant;
        if (options_want_solution(options, name, rank))
            field->entrants[field->count++] = entrant;
    }
    field->first.rank = UNTUNED;
    /* The ranking knows nothing of groups and optional operands, which may be run by another. */
    if (workload->expert_count || workload->roles != (ROLE(A) | ROLE(B) | ROLE(D))) {
        COPY_TEXT(field->first.name, "untuned");
        field->entrants[field->count++] = field->first;
    }
    must(gemmd_plan_destroy(plan));
}

static void list_theirs(struct field *field, const struct workload *workload, int most_choices)
{
    field->peer_plan_count = (unsigned)max_u64(workload->expert_count, 1);
    for (unsigned expert = 0; expert < field->peer_plan_count; expert++) {
        gemmd_problem problem = workload->problem;

        if (workload->expert_count)
            problem.n = workload->tokens[expert];
        field->peer_plans[expert] = peer_plan(&rig.peer, &problem, most_choices);
    }
    for (int rank = 0; rank < field->peer_plans[0].choice_count; rank++) {
        struct entrant *entrant = &field->entrants[field->count++];

        *entrant = (struct entrant){workload, THEIRS, rank, .peer_plans = field->peer_plans};
        snprintf(entrant->name, sizeof entrant->name, "cublaslt_%d", rank);
    }
    field->first = field->entrants[0];
}

/* A burst that turns out far shorter than meant is mostly overhead, and is run again. */
static void time_briefly(struct entrant *entrant)
{
    for (int attempt = 0; attempt < 3; attempt++) {
        double guess_us = entrant->us;

        entrant_size_bursts(entrant, SCREENING_SPAN_US);
        entrant->us = entrant_time_burst(entrant);
        if (entrant->us > guess_us / 1.5 || entrant->us * entrant->calls > SCREENING_SPAN_US / 1.5)
            return;
    }
}

/* `best_us` is the least so far, or infinity. A first call may load code or switch contexts, so a
 * slow one is believed only if a second is as slow. */
static void screen(struct entrant *entrant, double best_us)
{
    double hopeless_us = fmax(LONG_CALL_US, FAR_BEHIND * best_us);

    entrant_ready(entrant, 0);
    entrant->us = entrant_time_once(entrant);
    if (entrant->us > hopeless_us || isinf(best_us))
        entrant->us = fmin(entrant->us, entrant_time_once(entrant));
    if (entrant->us <= hopeless_us) {
        /* The wait for a brief call is mostly latency. */
        entrant->us = fmax(entrant->us / 4, fmin(entrant->us, best_us));
        time_briefly(entrant);
        if (entrant->us < SUSPECT_GAIN * best_us)
            time_briefly(entrant);
    }
    entrant_rest(entrant);
}

static void ready_all(struct entrant *const *entrants, unsigned count, struct pace pace)
{
    for (unsigned i = 0; i < count; i++) {
        entrant_ready(entrants[i], i);
        entrant_size_bursts(entrants[i], pace.span_us);
    }
}

static double time_turn(const struct entrant *entrant)
{
    entrant_warm(entrant);
    return entrant_time_burst(entrant);
}

/* The card slows as it heats, so the order is reversed in every other round. */
static void take_turns(struct entrant *const *entrants, unsigned count, struct pace pace)
{
    double times[CHECKED_SETS][MOST_ROUNDS];

    ready_all(entrants, count, pace);
    for (unsigned round = 0; round < pace.rounds; round++) {
        for (unsigned turn = 0; turn < count; turn++) {
            unsigned i = round % 2 ? count - 1 - turn : turn;

            times[i][round] = time_turn(entrants[i]);
        }
    }
    for (unsigned i = 0; i < count; i++) {
        entrants[i]->us = percentile(times[i], pace.rounds, 0.5);
        entrant_rest(entrants[i]);
    }
}

static void shuffle(unsigned *order, unsigned count)
{
    static uint64_t state = 1;

    for (unsigned i = 0; i < count; i++) {
        unsigned other = (unsigned)(random_next(&state) % (i + 1));

        order[i] = order[other];
        order[other] = i;
    }
}

/* At the power limit the clock swings by a tenth within 100 ms, so medians from different rounds
 * cannot be compared closely. Here the order is random, and each time counts as a share of its
 * round's first entrant's. */
static void take_close_turns(struct entrant *const *entrants, unsigned count, struct pace pace)
{
    double times[MOST_ROUNDS], ratios[CHECKED_SETS][MOST_ROUNDS];

    ready_all(entrants, count, pace);
    for (unsigned round = 0; round < pace.rounds; round++) {
        unsigned order[CHECKED_SETS] = {0};
        double us[CHECKED_SETS] = {0};

        shuffle(order, count);
        for (unsigned turn = 0; turn < count; turn++)
            us[order[turn]] = time_turn(entrants[order[turn]]);
        times[round] = us[0];
        for (unsigned i = 0; i < count; i++)
            ratios[i][round] = us[i] / us[0];
    }
    for (unsigned i = 0; i < count; i++) {
        entrants[i]->us =
            percentile(times, pace.rounds, 0.5) * percentile(ratios[i], pace.rounds, 0.5);
        entrant_rest(entrants[i]);
    }
}

static int faster_first(const void *a, const void *b)
{
    const struct entrant *x = a, *y = b;

    if (x->is_wrong != y->is_wrong)
        return x->is_wrong - y->is_wrong;
    return (x->us > y->us) - (x->us < y->us);
}

static struct entrant pick_best(const struct field *field, bool is_quick)
{
    static struct entrant sorted[COUNT_OF(field->entrants)];
    struct entrant *close[CHECKED_SETS];
    unsigned count = 0;

    memcpy(sorted, field->entrants, field->count * sizeof *sorted);
    qsort(sorted, field->count, sizeof *sorted, faster_first);
    for (; count < min_u64(field->count, CHECKED_SETS) && !sorted[count].is_wrong &&
           sorted[count].us <= CLOSE_BEHIND * sorted[0].us;
         count++)
        close[count] = &sorted[count];
    if (count > 1 && !is_quick && !isinf(sorted[0].us)) {
        take_close_turns(close, count, (struct pace){7, 3000});
        qsort(sorted, count, sizeof *sorted, faster_first);
    }
    return field->count && !isinf(sorted[0].us) ? sorted[0] : field->first;
}

void field_screen(struct field *field, const struct workload *workload, enum side side,
                  const struct options *options)
{
    double best_us = INFINITY;

    field->count = field->peer_plan_count = 0;
    if (side == OURS)
        list_ours(field, workload, options);
    else
        list_theirs(field, workload, options->is_quick ? 1 : MAX_PEER_CHOICES);
    screen(&field->first, best_us);
    best_us = field->first.us;
    for (unsigned i = 0; i < field->count; i++) {
        screen(&field->entrants[i], best_us);
        if (!field->entrants[i].is_wrong)
            best_us = fmin(best_us, field->entrants[i].us);
    }
    field->best = pick_best(field, options->is_quick);
}

void field_free(struct field *field)
{
    for (unsigned i = 0; i < field->peer_plan_count; i++)
        peer_plan_free(&field->peer_plans[i]);
}

void field_survey(const struct field *field, const char *label, const struct options *options)
{
    for (unsigned i = 0; options->survey && i < field->count; i++) {
        const struct entrant *entrant = &field->entrants[i];

        if (!isinf(entrant->us))
            fprintf(options->survey, "%s,%d,%s,%.3f,%d\n", label, entrant->rank, entrant->name,
                    entrant->us, entrant->is_wrong);
    }
}

void race(struct entrant *const *entrants, unsigned count, const struct options *options)
{
    take_turns(entrants, count,
               options->is_quick ? (struct pace){3, 3000} : (struct pace){9, 12000});
    warn_if_slowed();
}

void race_closely(struct entrant *const *entrants, unsigned count, const struct options *options)
{
    take_close_turns(entrants, count,
                     options->is_quick ? (struct pace){5, 3000}
                                       : (struct pace){MOST_ROUNDS, 12000});
    warn_if_slowed();
}
