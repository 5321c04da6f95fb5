#include "tests/bench/matmul/measure.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#include "tests/bench/common/cublaslt.h"
#include "tests/bench/common/harness.h"

/* NVML's reasons: slowed by the hardware, by heat (two kinds) and by the power supply's brake. */
#define THROTTLE_REASONS 0xe8
#define MULTIPROCESSOR_CLOCK 1

#define SCREENING_SPAN_US 600

/* A candidate is timed no further if one call takes longer than LONG_CALL_US, beside which the
 * cost of waiting is small, and longer than CUTOFF_RATIO times the best so far. */
#define LONG_CALL_US 300
#define CUTOFF_RATIO 2

/* Now and then a short burst is timed far too low, so a time under this fraction of the best so
 * far is measured again. */
#define SUSPECT_RATIO 0.95

/* Screening runs at the card's boost clock, which can favour a solution that draws more power.
 * So those within this ratio of the fastest are timed again in longer bursts. */
#define RETIMING_RATIO 1.08

#define MAX_ROUNDS 31

static struct {
    int (*init)(void);
    int (*device)(const char *bus, void **device);
    int (*reasons)(void *device, unsigned long long *reasons);
    int (*clock)(void *device, int which, unsigned *mhz);
} nvml;

static bool find_symbol(void *library, const char *name, void *pointer_address)
{
    void *found = dlsym(library, name);

    memcpy(pointer_address, &found, sizeof found);
    return found != NULL;
}

/* The library comes with the driver, so a machine that only builds does not have it. */
static void *open_nvml_device(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW), *device;
    char bus[32];

    CUDA_MUST(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    if (library && find_symbol(library, "nvmlInit_v2", &nvml.init) &&
        find_symbol(library, "nvmlDeviceGetHandleByPciBusId_v2", &nvml.device) &&
        find_symbol(library, "nvmlDeviceGetCurrentClocksThrottleReasons", &nvml.reasons) &&
        find_symbol(library, "nvmlDeviceGetClockInfo", &nvml.clock) && nvml.init() == 0 &&
        nvml.device(bus, &device) == 0)
        return device;
    puts("# the card's health cannot be read");
    return NULL;
}

/* Prints a line if the driver says that the card is slowed by anything but its power limit. */
static void warn_if_throttled(void)
{
    static void *device;
    static bool tried;
    unsigned long long reasons;
    unsigned mhz;

    if (!tried)
        device = open_nvml_device();
    tried = true;
    if (device && nvml.reasons(device, &reasons) == 0 && (reasons & THROTTLE_REASONS) &&
        nvml.clock(device, MULTIPROCESSOR_CLOCK, &mhz) == 0)
        printf("# the card is slowed by heat or its hardware (%#llx), to %u MHz\n", reasons, mhz);
}

/* How many rounds to run, and how long a candidate's burst should last in each. */
struct round_plan {
    unsigned rounds;
    double span_us;
};

static void list_gemmd_candidates(struct candidate_set *set, const struct workload *workload,
                                  const struct options *options)
{
    const char *name;
    gemmd_plan plan;

    must(gemmd_plan_create(fixture.conn, &workload->problem, NULL, &plan));
    for (int rank = 0; must(gemmd_plan_solution(plan, (size_t)rank, &name)), name; rank++) {
        struct candidate candidate = {workload, SIDE_GEMMD, rank};

        COPY_TEXT(candidate.name, name);
        if (rank == 0)
            set->first = candidate;
        if (options_want_solution(options, name, rank))
            set->candidates[set->count++] = candidate;
    }
    set->first.rank = UNTUNED;
    /* The ranking knows nothing of groups and optional operands, which another solution may have to
     * run. */
    if (workload->expert_count || workload->roles != (ROLE(A) | ROLE(B) | ROLE(D))) {
        COPY_TEXT(set->first.name, "untuned");
        set->candidates[set->count++] = set->first;
    }
    must(gemmd_plan_destroy(plan));
}

static void list_cublaslt_candidates(struct candidate_set *set, const struct workload *workload,
                                     int max_choices)
{
    set->cublaslt_plan_count = (unsigned)max_u64(workload->expert_count, 1);
    for (unsigned expert = 0; expert < set->cublaslt_plan_count; expert++) {
        gemmd_problem problem = workload->problem;

        if (workload->expert_count)
            problem.n = workload->tokens[expert];
        set->cublaslt_plans[expert] =
            cublaslt_plan_create(&fixture.cublaslt, &problem, max_choices);
    }
    for (int rank = 0; rank < set->cublaslt_plans[0].choice_count; rank++) {
        struct candidate *candidate = &set->candidates[set->count++];

        *candidate = (struct candidate){workload, SIDE_CUBLASLT, rank,
                                        .cublaslt_plans = set->cublaslt_plans};
        snprintf(candidate->name, sizeof candidate->name, "cublaslt_%d", rank);
    }
    set->first = set->candidates[0];
}

/* A burst that turns out far shorter than meant is mostly overhead, and is run again. */
static void time_briefly(struct candidate *candidate)
{
    for (int attempt = 0; attempt < 3; attempt++) {
        double guess_us = candidate->us;

        candidate_size_bursts(candidate, SCREENING_SPAN_US);
        candidate->us = candidate_time_burst(candidate);
        if (candidate->us > guess_us / 1.5 ||
            candidate->us * candidate->calls > SCREENING_SPAN_US / 1.5)
            return;
    }
}

/* `best_us` is the least so far, or infinity. A first call may load code or switch contexts, so a
 * slow one is believed only if a second is as slow. */
static void screen(struct candidate *candidate, double best_us)
{
    double cutoff_us = fmax(LONG_CALL_US, CUTOFF_RATIO * best_us);

    candidate_prepare(candidate, 0);
    candidate->us = candidate_time_once(candidate);
    if (candidate->us > cutoff_us || isinf(best_us))
        candidate->us = fmin(candidate->us, candidate_time_once(candidate));
    if (candidate->us <= cutoff_us) {
        /* The wait for a brief call is mostly latency. */
        candidate->us = fmax(candidate->us / 4, fmin(candidate->us, best_us));
        time_briefly(candidate);
        if (candidate->us < SUSPECT_RATIO * best_us)
            time_briefly(candidate);
    }
    candidate_finish(candidate);
}

static void prepare_all(struct candidate *const *candidates, unsigned count,
                        struct round_plan round_plan)
{
    for (unsigned i = 0; i < count; i++) {
        candidate_prepare(candidates[i], i);
        candidate_size_bursts(candidates[i], round_plan.span_us);
    }
}

static double warm_and_time(const struct candidate *candidate)
{
    candidate_warm(candidate);
    return candidate_time_burst(candidate);
}

/* The card slows as it heats, so the order is reversed in every other round. */
static void run_alternating_rounds(struct candidate *const *candidates, unsigned count,
                                   struct round_plan round_plan)
{
    double times[CHECKED_SETS][MAX_ROUNDS];

    prepare_all(candidates, count, round_plan);
    for (unsigned round = 0; round < round_plan.rounds; round++) {
        for (unsigned turn = 0; turn < count; turn++) {
            unsigned i = round % 2 ? count - 1 - turn : turn;

            times[i][round] = warm_and_time(candidates[i]);
        }
    }
    for (unsigned i = 0; i < count; i++) {
        candidates[i]->us = percentile(times[i], round_plan.rounds, 0.5);
        candidate_finish(candidates[i]);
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
 * round's first candidate's. */
static void run_paired_rounds(struct candidate *const *candidates, unsigned count,
                              struct round_plan round_plan)
{
    double times[MAX_ROUNDS], ratios[CHECKED_SETS][MAX_ROUNDS];

    prepare_all(candidates, count, round_plan);
    for (unsigned round = 0; round < round_plan.rounds; round++) {
        unsigned order[CHECKED_SETS] = {0};
        double us[CHECKED_SETS] = {0};

        shuffle(order, count);
        for (unsigned turn = 0; turn < count; turn++)
            us[order[turn]] = warm_and_time(candidates[order[turn]]);
        times[round] = us[0];
        for (unsigned i = 0; i < count; i++)
            ratios[i][round] = us[i] / us[0];
    }
    for (unsigned i = 0; i < count; i++) {
        candidates[i]->us = percentile(times, round_plan.rounds, 0.5) *
                            percentile(ratios[i], round_plan.rounds, 0.5);
        candidate_finish(candidates[i]);
    }
}

static int faster_first(const void *a, const void *b)
{
    const struct candidate *x = a, *y = b;

    if (x->is_wrong != y->is_wrong)
        return x->is_wrong - y->is_wrong;
    return (x->us > y->us) - (x->us < y->us);
}

static struct candidate pick_best(const struct candidate_set *set, bool is_quick)
{
    static struct candidate sorted[COUNT_OF(set->candidates)];
    struct candidate *fastest[CHECKED_SETS];
    unsigned count = 0;

    memcpy(sorted, set->candidates, set->count * sizeof *sorted);
    qsort(sorted, set->count, sizeof *sorted, faster_first);
    for (; count < min_u64(set->count, CHECKED_SETS) && !sorted[count].is_wrong &&
           sorted[count].us <= RETIMING_RATIO * sorted[0].us;
         count++)
        fastest[count] = &sorted[count];
    if (count > 1 && !is_quick && !isinf(sorted[0].us)) {
        run_paired_rounds(fastest, count, (struct round_plan){7, 3000});
        qsort(sorted, count, sizeof *sorted, faster_first);
    }
    return set->count && !isinf(sorted[0].us) ? sorted[0] : set->first;
}

void candidate_set_screen(struct candidate_set *set, const struct workload *workload,
                          enum side side, const struct options *options)
{
    double best_us = INFINITY;

    set->count = set->cublaslt_plan_count = 0;
    if (side == SIDE_GEMMD)
        list_gemmd_candidates(set, workload, options);
    else
        list_cublaslt_candidates(set, workload, options->is_quick ? 1 : MAX_CUBLASLT_CHOICES);
    screen(&set->first, best_us);
    best_us = set->first.us;
    for (unsigned i = 0; i < set->count; i++) {
        screen(&set->candidates[i], best_us);
        if (!set->candidates[i].is_wrong)
            best_us = fmin(best_us, set->candidates[i].us);
    }
    /* cuBLASLt's first choice is the first that is right, if any is. */
    for (unsigned i = 0; side == SIDE_CUBLASLT && set->first.is_wrong && i < set->count; i++)
        if (!set->candidates[i].is_wrong)
            set->first = set->candidates[i];
    set->best = pick_best(set, options->is_quick);
}

void candidate_set_free(struct candidate_set *set)
{
    for (unsigned i = 0; i < set->cublaslt_plan_count; i++)
        cublaslt_plan_free(&set->cublaslt_plans[i]);
}

void candidate_set_survey(const struct candidate_set *set, const char *label,
                          const struct options *options)
{
    for (unsigned i = 0; options->survey && i < set->count; i++) {
        const struct candidate *candidate = &set->candidates[i];

        if (!isinf(candidate->us))
            fprintf(options->survey, "%s,%d,%s,%.3f,%d\n", label, candidate->rank, candidate->name,
                    candidate->us, candidate->is_wrong);
    }
}

void time_interleaved(struct candidate *const *candidates, unsigned count,
                      const struct options *options)
{
    run_alternating_rounds(candidates, count,
                           options->is_quick ? (struct round_plan){3, 3000}
                                             : (struct round_plan){9, 12000});
    warn_if_throttled();
}

void time_paired(struct candidate *const *candidates, unsigned count, const struct options *options)
{
    run_paired_rounds(candidates, count,
                      options->is_quick ? (struct round_plan){5, 3000}
                                        : (struct round_plan){MAX_ROUNDS, 12000});
    warn_if_throttled();
}
