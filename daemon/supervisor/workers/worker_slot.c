#include "daemon/supervisor/workers/worker_slot.h"

#include <fcntl.h>
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/base/memory_table.h"
#include "daemon/supervisor/clients/user_limits.h"
#include "daemon/supervisor/published/publications.h"
#include "daemon/supervisor/published/requests.h"
#include "daemon/supervisor/relay.h"
#include "daemon/supervisor/results/push.h"
#include "daemon/supervisor/results/updates.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/connection_counts.h"
#include "daemon/supervisor/workers/devices.h"
#include "proto/shared_memory.h"

/* The delay doubles each time that a worker fails to last for STEADY_MS. */
#define FIRST_RESTART_DELAY_MS 50
#define STEADY_MS 10000
#define UNHEALTHY_DEATHS 3

/* One client's deep queue is no reason to crowd everyone else on to the other GPUs. */
#define MOST_LOAD_OF_REQUESTS 4

static void start_worker(uv_timer_t *timer);

static void set_state(struct post *post, enum post_state state)
{
    post->state = state;
    supervisor_on_change();
}

unsigned post_index(const struct post *post)
{
    return (unsigned)(post - devices.posts);
}

void post_set_unusable(struct post *post, const char *reason)
{
    log_line(LEVEL_ERROR, "%s (%s) is unusable: %s", post->name, post->runtime, reason);
    reason_set(&post->why_failed, "%s", reason);
    set_state(post, POST_FAILED);
}

static void schedule_restart(struct post *post)
{
    uint64_t delay_ms = min_u64(post->restart_delay_ms, supervisor.config.restart_delay_ms);

    uv_timer_start(&post->restart, start_worker, delay_ms, 0);
    post->restart_delay_ms = max_u64(2 * delay_ms, FIRST_RESTART_DELAY_MS);
}

bool post_is_unhealthy(const struct post *post)
{
    return post->deaths >= UNHEALTHY_DEATHS;
}

struct reason post_trouble(const struct post *post)
{
    struct reason why = {""};

    if (post->state == POST_FAILED)
        return post->why_failed;
    if (post_is_unhealthy(post))
        reason_set(&why, "%u workers in a row have died; the last time, %s", post->deaths,
                   post->last_death.text);
    return why;
}

static void on_steady(uv_timer_t *timer)
{
    struct post *post = CONTAINER_OF(timer, struct post, steady);

    if (!post_is_serving(post))
        return;
    if (post_is_unhealthy(post))
        log_line(LEVEL_INFO, "%s is healthy again", post->name);
    post->deaths = 0;
    post->restart_delay_ms = 0;
    supervisor_on_change();
}

static void note_death(struct post *post, const struct reason *why)
{
    log_line(LEVEL_ERROR, "%s: %s; starting another", post->name, why->text);
    post->counters->worker_restarts++;
    post->last_death = *why;
    if (++post->deaths == UNHEALTHY_DEATHS)
        log_line(LEVEL_ERROR, "%s is unhealthy: its workers keep dying", post->name);
    set_state(post, POST_STARTING);
}

static void on_news(void *owner, Control__FromWorker *news, int *fd)
{
    struct post *post = owner;

    if (news->body_case != CONTROL__FROM_WORKER__BODY_START_RESULT &&
        news->body_case != CONTROL__FROM_WORKER__BODY_ADMIN_REPLY) {
        petitions_take_news(post, news, fd);
        control__from_worker__free_unpacked(news, NULL);
        return;
    }
    if (news->body_case == CONTROL__FROM_WORKER__BODY_ADMIN_REPLY) {
        relay_on_answer(post, news);
        return;
    }
    if (news->start_result->n_devices != 1) {
        post->hopeless = news->start_result->unusable;
        post_set_unusable(post, news->start_result->reason);
        control__from_worker__free_unpacked(news, NULL);
        return;
    }
    if (post->news)
        control__from_worker__free_unpacked(post->news, NULL);
    post->news = news;
    log_line(LEVEL_INFO, "%s is %s (%s), with %zu solutions", post->name,
             news->start_result->devices[0]->model, news->start_result->devices[0]->architecture,
             news->start_result->n_solutions);
    lessons_teach_all(post);
    uv_timer_start(&post->steady, on_steady, STEADY_MS, 0);
    set_state(post, POST_READY);
}

static void reset_gauges(struct counters *counters)
{
#define RESET_GAUGE(name, is_gauge) counters->name = (is_gauge) ? 0 : counters->name;
    COUNTER_LIST(RESET_GAUGE)
#undef RESET_GAUGE
    counters->device_bytes = counters->published_bytes;
    memset(&counters->heartbeat, 0, sizeof counters->heartbeat);
}

/* A worker that something else killed during a trial says nothing about the solution. */
static void settle_trial(struct post *post, bool was_killed, const struct reason *death)
{
    uint32_t on_trial = atomic_exchange(&post->counters->solution_on_trial, 0);
    struct problem_text problem = post->counters->problem_on_trial;
    struct reason why;

    if (!on_trial || was_killed || !post->news ||
        on_trial > post->news->start_result->n_solutions) {
        relay_on_gone(post, GEMMD_INTERRUPTED, death);
        return;
    }
    problem.text[sizeof problem.text - 1] = '\0';
    reason_set(&why, "%s faulted the device in a trial, and will not be tried again",
               post->news->start_result->solutions[on_trial - 1]);
    log_line(LEVEL_ERROR, "%s: %s (%s)", post->name, why.text, problem.text);
    registrar_take_fault(post, problem.text, post->news->start_result->solutions[on_trial - 1]);
    relay_on_gone(post, GEMMD_DEVICE_ERROR, &why);
}

static void on_gone(void *owner, const char *how, bool was_killed)
{
    struct post *post = owner;
    struct reason why;

    post->worker = NULL;
    post->handed_over = post->counters->connections;
    reset_gauges(post->counters);
    memory_table_forget(post_index(post));
    publications_forget_worker(post);
    seats_forget_worker(post);
    how = post->watch.verdict ? post->watch.verdict : how;
    reason_set(&why, "the worker %s", how ? how : "exited");
    settle_trial(post, was_killed && !post->watch.blames_device, &why);
    post->watch = (struct watch){0};
    if (post->stopping) {
        post->stopped_badly = how && post->state == POST_READY;
        if (post->stopped_badly)
            log_line(LEVEL_ERROR, "%s: %s", post->name, why.text);
        return;
    }
    if (post->state == POST_READY)
        note_death(post, &why);
    else if (post->state == POST_STARTING)
        post_set_unusable(post, why.text);
    if (!post->hopeless)
        schedule_restart(post);
}

static void send_start(struct post *post)
{
    const struct config *config = &supervisor.config;
    Gemmd__Diagnostics diagnostics = diagnostics_of(config);
    Control__Start start = CONTROL__START__INIT;
    Control__ToWorker order = CONTROL__TO_WORKER__INIT;
    int fds[] = {[START_FD_COUNTERS] = post->counters_fd,
                 [START_FD_MEMORY_TABLE] = limits_memory_table(),
                 [START_FD_GRANTS] = post->grants_fd};

    start.runtime = (char *)post->runtime;
    start.library = (char *)post->library;
    start.ordinal = post->ordinal;
    start.name = post->name;
    start.diagnostics = &diagnostics;
    start.is_in_config = config->gpus.count > 0;
    start.cpu_threads = (uint32_t)config->cpu_threads;
    start.host_memory_bytes = config->host_memory_bytes;
    start.worker_memory_bytes = config->worker_memory_bytes;
    start.device_index = post_index(post);
    start.staging_bytes = config->staging_bytes;
    start.import_timeout_ms = config->imports ? config->import_timeout_ms : 0;
    start.tunes_in_background = config->tuning == TUNING_BACKGROUND;
    start.tuning_idle_ms = config->tuning_idle_ms;
    start.tuning_share_percent = (uint32_t)config->tuning_share_percent;
    start.tuning_time_ms = config->tuning_time_ms;
    start.tuning_bytes = config->tuning_bytes;
    start.checks_solutions = config->check_solutions != 0;
    order.body_case = CONTROL__TO_WORKER__BODY_START;
    order.start = &start;
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, 0);
    child_send_all(post->worker, &order, fds, COUNT_OF(fds));
}

static void start_worker(uv_timer_t *timer)
{
    static const struct child_handlers handlers = {on_news, on_gone};
    struct post *post = CONTAINER_OF(timer, struct post, restart);
    struct reason why;

    if (child_start(&supervisor.loop, &handlers, post, &post->worker, &why) == GEMMD_OK) {
        send_start(post);
    } else {
        post_set_unusable(post, why.text);
        schedule_restart(post);
    }
}

void post_start(struct post *post)
{
    struct reason why;
    void *counters;

    post->grants_fd = limits_open_grants(post);
    if (post->grants_fd < 0) {
        reason_set(&why, "cannot make a record of users' memory: %m");
        post_set_unusable(post, why.text);
        return;
    }
    if (shared_memory_create("gemmd-counters", sizeof(struct counters), &post->counters_fd, &why) ||
        shared_memory_map(post->counters_fd, sizeof(struct counters), &counters, &why)) {
        post_set_unusable(post, why.text);
        return;
    }
    post->counters = counters;
    uv_timer_init(&supervisor.loop, &post->steady);
    uv_unref((uv_handle_t *)&post->steady);
    uv_timer_init(&supervisor.loop, &post->restart);
    start_worker(&post->restart);
}

bool post_is_serving(const struct post *post)
{
    return post->state == POST_READY && post->worker && child_is_listening(post->worker) &&
           !post->watch.verdict;
}

uint64_t post_load(const struct post *post)
{
    /* Read before the clients, so that one who arrives meanwhile is not missed. */
    uint64_t on_their_way = post->handed_over - post->counters->connections;

    return on_their_way + post->counters->clients +
           min_u64(post->counters->queue_depth, MOST_LOAD_OF_REQUESTS);
}

void post_hand_over(struct post *post, int socket, Control__NewClient *adopt)
{
    Control__ToWorker order = CONTROL__TO_WORKER__INIT;

    order.body_case = CONTROL__TO_WORKER__BODY_NEW_CLIENT;
    order.new_client = adopt;
    post->handed_over++;
    child_send(post->worker, &order, socket);
}

void post_ask(struct post *post, Gemmd__Request *request)
{
    Control__ToWorker order = CONTROL__TO_WORKER__INIT;

    order.body_case = CONTROL__TO_WORKER__BODY_ADMIN_REQUEST;
    order.admin_request = request;
    child_send(post->worker, &order, -1);
}

const Gemmd__Device *post_model(const struct post *post)
{
    return post->news ? post->news->start_result->devices[0] : post->surveyed;
}

void post_stop(struct post *post)
{
    Control__Stop stop = CONTROL__STOP__INIT;
    Control__ToWorker order = CONTROL__TO_WORKER__INIT;

    post->stopping = true;
    if (post->counters)
        uv_close((uv_handle_t *)&post->restart, NULL);
    order.body_case = CONTROL__TO_WORKER__BODY_STOP;
    order.stop = &stop;
    if (post->worker)
        child_send(post->worker, &order, -1);
}
