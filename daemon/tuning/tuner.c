#include "daemon/tuning/tuner.h"

#include <pthread.h>
#include <stdlib.h>

#include "daemon/base/log.h"
#include "daemon/tuning/problems.h"

/* A problem whose choice rests on a borrowed result, or on that of a size this near (in doublings),
 * is tuned itself only once it has taken HOT_NS. So a server whose sizes vary costs a few results
 * for each doubling, and not one for each size. */
#define NEAR_DISTANCE 0.25
#define HOT_NS (UINT64_C(1) * NS_PER_S)

#define REQUESTED_QUIET_NS (500 * NS_PER_US)
#define MAX_WAITED_NS (5 * NS_PER_S)
#define REST_AFTER_FAILURE_NS (1 * NS_PER_S)

static struct {
    pthread_t thread;
    bool is_running;
    struct tuner_settings settings;
    struct trials trials;
    void (*on_done)(void);

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    struct list requested, background, done;
    bool has_due_problems, should_stop;
    bool holds_memory, is_in_background_job;
    unsigned memory_waiters;
    int64_t rest_until_ns;
} tuner = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

/* Needs the lock. */
static void announce(void)
{
    idle_period_interrupt(tuner.should_stop || tuner.memory_waiters > 0 ||
                          (tuner.is_in_background_job && !list_is_empty(&tuner.requested)));
    pthread_cond_broadcast(&tuner.changed);
}

static void log_outcome(const struct tuning_job *job)
{
    const struct solution *const *solutions = tuner.trials.catalogue->solutions;
    const struct tuning_result *result = &job->result;
    struct problem_text problem;

    key_to_text(&job->key, &problem);
    if (job->status != GEMMD_OK) {
        log_line(LEVEL_DEBUG, "did not tune %s: %s", problem.text, job->why.text);
        return;
    }
    for (unsigned i = 0; i < result->count; i++)
        if (result->measures[i].flaw == FLAW_WRONG)
            log_line(LEVEL_WARNING, "%s gave a wrong result in a trial, and will not run %s",
                     solutions[result->measures[i].index]->name, problem.text);
    log_line(LEVEL_DEBUG, "tuned %s: %s takes %.2f us", problem.text,
             solutions[result->measures[0].index]->name, result->measures[0].ns / NS_PER_US);
}

static void release_scratch(void)
{
    scratch_release(&tuner.trials.scratch);
    tuner.trials.counters->tuning_bytes = 0;
}

/* Returns how long to rest afterwards. */
static int64_t run_job(struct tuning_job *job)
{
    struct trials *trials = &tuner.trials;
    int64_t start_ns = monotonic_ns() - trials->waited_ns;

    trials->wait_limits = (struct wait_limits){
        job->request_id ? REQUESTED_QUIET_NS : tuner.settings.quiet_ns, MAX_WAITED_NS};
    job->status = tuning_run(trials, &job->key, tuner.settings.budget, &job->result, &job->why);

    int64_t spent_ns = monotonic_ns() - trials->waited_ns - start_ns;
    trials->counters->tuning_ns += (uint64_t)spent_ns;
    if (job->status == GEMMD_OK) {
        trials->counters->tunings++;
        trials->counters->tuning_improvements +=
            job->result.measures[0].index != job->result.before.index;
    }
    /* Whoever keeps the device busy may want the memory too. */
    if (job->status == GEMMD_PENDING)
        release_scratch();
    log_outcome(job);
    if (job->request_id)
        return 0;
    return spent_ns * (100 - tuner.settings.share_percent) / tuner.settings.share_percent +
           (job->status == GEMMD_OK ? 0 : REST_AFTER_FAILURE_NS);
}

static bool may_succeed_later(gemmd_status status)
{
    return status == GEMMD_PENDING || status == GEMMD_CANCELLED;
}

static bool has_one_solution(const struct problem_key *key)
{
    struct choice choices[MAX_SOLUTIONS];
    struct reason unused;
    struct call call;

    return key_call(key, NULL, &call, &unused) != GEMMD_OK ||
           catalogue_rank(tuner.trials.catalogue, &call, choices) < 2;
}

/* The device time that the problem should take first. */
static uint64_t wait_before_tuning(const struct problem_key *key, uint64_t device_ns)
{
    struct advice advice;

    results_advise(key, &advice);
    if (advice.basis == BASIS_TUNED || has_one_solution(key))
        return NEVER_DUE;
    if (advice.basis == BASIS_MODEL || advice.distance > NEAR_DISTANCE)
        return 0;
    return HOT_NS - min_u64(device_ns, HOT_NS);
}

/* Needs the lock, and takes the job. */
static void deliver(struct tuning_job *job)
{
    if (!job->request_id && job->status != GEMMD_OK) {
        free(job);
        return;
    }
    if (job->status == GEMMD_PENDING)
        job->status = GEMMD_LIMIT;
    list_append(&tuner.done, &job->node);
    tuner.on_done();
}

/* Needs the lock, which it lets go of meanwhile. */
static void run_unlocked(struct tuning_job *job)
{
    tuner.holds_memory = true;
    tuner.is_in_background_job = !job->request_id;
    announce();
    pthread_mutex_unlock(&tuner.lock);

    int64_t rest_ns = run_job(job);
    pthread_mutex_lock(&tuner.lock);
    tuner.is_in_background_job = false;
    if (rest_ns)
        tuner.rest_until_ns = monotonic_ns() + rest_ns;
    announce();
}

static void do_listed_job(struct list *list)
{
    struct tuning_job *job = CONTAINER_OF(list_take(list), struct tuning_job, node);

    if (!job->request_id && wait_before_tuning(&job->key, HOT_NS) > 0) {
        free(job);
        return;
    }
    run_unlocked(job);
    if (!job->request_id && may_succeed_later(job->status))
        list_append(list, &job->node);
    else
        deliver(job);
}

/* The cache's lock comes before ours, so this is called without ours. */
static struct problem_ref pick_due_problem(struct problem_use *use)
{
    for (struct problem_ref ref; (ref = problems_next_due(use)).serial;) {
        uint64_t wait_ns = wait_before_tuning(&use->key, use->device_ns);

        if (wait_ns == 0)
            return ref;
        problems_postpone(ref, wait_ns);
    }
    return (struct problem_ref){0};
}

static void tune_due_problem(void)
{
    struct wait_limits wait_limits = {tuner.settings.quiet_ns, REST_AFTER_FAILURE_NS};
    struct tuning_job *job = calloc(1, sizeof *job);
    struct problem_ref ref = {0};
    struct problem_use use;
    uint64_t idle_period;

    tuner.has_due_problems = false;
    tuner.is_in_background_job = true;
    pthread_mutex_unlock(&tuner.lock);

    bool is_quiet = job && idle_period_await(wait_limits, &idle_period, &job->why) == GEMMD_OK;
    if (is_quiet)
        ref = pick_due_problem(&use);
    pthread_mutex_lock(&tuner.lock);
    tuner.is_in_background_job = false;
    tuner.has_due_problems |= job && (!is_quiet || ref.serial);
    if (!ref.serial) {
        tuner.rest_until_ns = is_quiet ? 0 : monotonic_ns() + tuner.settings.quiet_ns;
        free(job);
        return;
    }
    job->key = use.key;
    run_unlocked(job);

    gemmd_status status = job->status;
    deliver(job);
    pthread_mutex_unlock(&tuner.lock);
    if (!may_succeed_later(status))
        problems_postpone(ref, status == GEMMD_NO_MEMORY ? use.device_ns + HOT_NS : NEVER_DUE);
    pthread_mutex_lock(&tuner.lock);
}

static void free_memory(void)
{
    pthread_mutex_unlock(&tuner.lock);
    release_scratch();
    pthread_mutex_lock(&tuner.lock);
    tuner.holds_memory = false;
    announce();
}

static void take_one_step(void)
{
    bool has_background = !list_is_empty(&tuner.background) || tuner.has_due_problems;
    bool must_pause =
        tuner.memory_waiters > 0 || (!has_background && list_is_empty(&tuner.requested));
    struct timespec rested = timespec_of_ns(tuner.rest_until_ns);

    if (must_pause && tuner.holds_memory)
        free_memory();
    else if (must_pause)
        pthread_cond_wait(&tuner.changed, &tuner.lock);
    else if (!list_is_empty(&tuner.requested))
        do_listed_job(&tuner.requested);
    else if (monotonic_ns() < tuner.rest_until_ns)
        pthread_cond_clockwait(&tuner.changed, &tuner.lock, CLOCK_MONOTONIC, &rested);
    else if (!list_is_empty(&tuner.background))
        do_listed_job(&tuner.background);
    else
        tune_due_problem();
}

static void *run_tuner(void *unused)
{
    (void)unused;
    pthread_setname_np(pthread_self(), "tuner");
    pthread_mutex_lock(&tuner.lock);
    while (!tuner.should_stop)
        take_one_step();
    free_memory();
    pthread_mutex_unlock(&tuner.lock);
    return NULL;
}

gemmd_status tuner_start(struct device *device, const struct catalogue *catalogue,
                         struct counters *counters, struct tuner_settings settings,
                         void (*on_done)(void), struct reason *why)
{
    tuner.trials = (struct trials){catalogue, counters, .scratch.device = device};
    tuner.settings = settings;
    tuner.on_done = on_done;
    list_init(&tuner.requested);
    list_init(&tuner.background);
    list_init(&tuner.done);
    TRY(trials_open(&tuner.trials, why));
    if (pthread_create(&tuner.thread, NULL, run_tuner, NULL) != 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot start the tuner");
    tuner.is_running = true;
    return GEMMD_OK;
}

void tuner_add(struct tuning_job *job)
{
    pthread_mutex_lock(&tuner.lock);
    list_append(job->request_id ? &tuner.requested : &tuner.background, &job->node);
    announce();
    pthread_mutex_unlock(&tuner.lock);
}

void tuner_collect(struct list *done)
{
    pthread_mutex_lock(&tuner.lock);
    list_append_all(done, &tuner.done);
    pthread_mutex_unlock(&tuner.lock);
}

void tuner_notify(void)
{
    pthread_mutex_lock(&tuner.lock);
    if (tuner.settings.in_background && !tuner.has_due_problems) {
        tuner.has_due_problems = true;
        announce();
    }
    pthread_mutex_unlock(&tuner.lock);
}

/* It then rests, so that it does not take the room again before the client has. */
void tuner_make_room(void)
{
    pthread_mutex_lock(&tuner.lock);
    tuner.memory_waiters++;
    announce();
    while (tuner.holds_memory)
        pthread_cond_wait(&tuner.changed, &tuner.lock);
    tuner.memory_waiters--;
    tuner.rest_until_ns = monotonic_ns() + REST_AFTER_FAILURE_NS;
    announce();
    pthread_mutex_unlock(&tuner.lock);
}

void tuner_stop(void)
{
    if (!tuner.is_running)
        return;
    pthread_mutex_lock(&tuner.lock);
    tuner.should_stop = true;
    announce();
    pthread_mutex_unlock(&tuner.lock);
    pthread_join(tuner.thread, NULL);
    tuner.is_running = false;
    list_append_all(&tuner.requested, &tuner.background);
    for (struct list *node; (node = list_take(&tuner.requested));)
        free(CONTAINER_OF(node, struct tuning_job, node));
}
