#include "daemon/worker/engine/engine.h"

#include <inttypes.h>
#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>

#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/blocked.h"
#include "daemon/worker/engine/graph.h"
#include "daemon/worker/engine/head.h"
#include "daemon/worker/engine/heartbeat.h"
#include "daemon/worker/engine/join.h"
#include "daemon/worker/engine/launch.h"
#include "daemon/worker/engine/numerics.h"
#include "daemon/worker/engine/placement.h"
#include "daemon/worker/engine/resident.h"
#include "daemon/worker/engine/scheduler.h"
#include "daemon/worker/engine/state.h"
#include "daemon/worker/engine/stream_slots.h"

/* The rounds of launches between two checks for what has finished. */
#define MAX_ROUNDS 8

/* A queue is polled for this long after its last request, since the next often follows. One whose
 * head has waited for this long counts as blocked. */
#define PARK_AFTER_NS (200 * NS_PER_US)

/* A queue that came back soon after its last pause is polled through the next, for up to the
 * config's busy_poll. Each slows every round a little, so beyond this many all are parked. */
#define MAX_BUSY_POLLED_QUEUES 64

/* While some queues are polled, the others' doorbells are checked this often. */
#define DOORBELL_INTERVAL_NS (10 * NS_PER_US)

/* With nothing to do, the engine spins, then offers its core to others, and then sleeps for
 * times that are short beside the wait so far. Only a gate, which rings no doorbell, gets the
 * longer ones. */
#define YIELD_AFTER_NS (20 * NS_PER_US)
#define SLEEP_AFTER_NS (2 * NS_PER_MS)
#define BUSY_DEVICE_SLEEP_NS (50 * NS_PER_US)
#define MAX_SLEEP_NS NS_PER_MS
#define IDLE_TIME_PER_SLEEP 32

/* A stop waits this long for gates and events, once nothing else is left. */
#define STOP_TIMEOUT_NS (2 * NS_PER_S)

/* A blocked queue stays where it is, since blocked_poll() finds all that can happen to it. */
static void activate(struct queue *queue)
{
    queue->schedule.last_busy_ns = engine.last_progress_ns = engine.now_ns;
    if (list_is_empty(&queue->schedule.active_node)) {
        list_append(&engine.active, &queue->schedule.active_node);
        queue_unpark(queue);
    }
}

static void report_violation(void)
{
    pthread_mutex_lock(&engine.lock);
    engine.events.has_violation = true;
    pthread_mutex_unlock(&engine.lock);
    uv_async_send(engine.loop_wakeup);
}

static void register_queue(struct queue *queue)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = queue};
    struct client *client = queue->client;

    object_hold(&queue->object);
    queue->schedule.is_registered = true;
    engine.queue_count++;
    if (!queue->ring ||
        epoll_ctl(engine.doorbell_epoll_fd, EPOLL_CTL_ADD, queue->doorbell, &event) == 0)
        return;
    pthread_mutex_lock(&client->lock);
    client->violation =
        REFUSE(&client->violation_reason, GEMMD_NO_MEMORY, "the daemon cannot watch a queue: %m");
    pthread_mutex_unlock(&client->lock);
    report_violation();
}

static void stop_watching_doorbell(const struct queue *queue)
{
    if (queue->ring)
        epoll_ctl(engine.doorbell_epoll_fd, EPOLL_CTL_DEL, queue->doorbell, NULL);
}

static void unregister_queue(struct queue *queue)
{
    stop_watching_doorbell(queue);
    placement_leave_home_slot(queue);
    list_remove(&queue->schedule.active_node);
    queue->schedule.is_registered = false;
    engine.queue_count--;
    object_drop(&queue->object);
}

static struct queue *next_notification(void)
{
    pthread_mutex_lock(&engine.lock);

    struct list *node = list_take(&engine.notifications);
    engine.has_notifications = !list_is_empty(&engine.notifications);
    pthread_mutex_unlock(&engine.lock);
    return node ? CONTAINER_OF(node, struct queue, schedule.notification_node) : NULL;
}

static void take_notifications(void)
{
    for (struct queue *queue; engine.has_notifications && (queue = next_notification());) {
        if (!queue->schedule.is_registered)
            register_queue(queue);
        activate(queue);
        object_drop(&queue->object);
    }
}

static void answer_doorbell(struct queue *queue)
{
    enum doorbell_state state = queue_drain_doorbell(queue);

    if (state == DOORBELL_OPEN)
        activate(queue);
    else
        stop_watching_doorbell(queue);
    if (state == DOORBELL_VIOLATED)
        report_violation();
}

static void poll_doorbells(int timeout_ms)
{
    struct epoll_event events[64];
    int count = epoll_wait(engine.doorbell_epoll_fd, events, COUNT_OF(events), timeout_ms);
    eventfd_t unused;

    engine.last_doorbell_poll_ns = engine.now_ns = monotonic_ns();
    for (int i = 0; i < count; i++) {
        struct queue *queue = events[i].data.ptr;

        if (queue)
            answer_doorbell(queue);
        else
            eventfd_read(engine.wakeup_fd, &unused);
    }
}

/* A part of a replay counts to its problem, and leaves the rest to the replay. */
static void count_finished_part(const struct request *part)
{
    part->submit.parent->device_ns += part->device_ns;
    if (part->status != GEMMD_OK)
        return;
    part->submit.parent->flops += part->flops;
    problems_charge(part->problem, part->flops, part->device_ns);
}

static void count_finished_request(struct request *request)
{
    struct queue *queue = request->queue;

    if (request->kind == RING_SUBMIT && request->submit.scans && request->status == GEMMD_OK)
        numerics_report(request->submit.scans, queue->client, request->ticket);
    if (request_parent(request)) {
        count_finished_part(request);
        list_remove(&request->node);
        request_free(request);
        return;
    }
    if (request->kind == RING_REPLAY)
        join_note_finished(request);
    usage_count_request(request, &queue->client->usage, engine.now_ns);
    /* Before the client hears of it, so that a release which follows closes an import at once. */
    request_drop_args(request);
    queue_count_finished(queue, request);
    queue->schedule.last_busy_ns = queue->schedule.last_finished_ns = engine.now_ns;
}

static void notify_client(struct request *request)
{
    struct queue *queue = request->queue;

    if (queue->ring) {
        queue_wake_client(queue, request->ticket);
        request_free(request);
        return;
    }
    object_hold(&queue->object);
    pthread_mutex_lock(&engine.lock);
    list_append(&engine.events.replies, &request->node);
    pthread_mutex_unlock(&engine.lock);
    uv_async_send(engine.loop_wakeup);
}

/* Writing each result has to fetch a line from its client's cache. With no memory fence between
 * them, those fetches overlap. */
static void finish_requests(struct list *finished)
{
    LIST_FOR_EACH(node, finished)
        count_finished_request(CONTAINER_OF(node, struct request, node));
    LIST_FOR_EACH(node, finished) {
        const struct request *request = CONTAINER_OF(node, struct request, node);

        queue_write_result_to_ring(request->queue, request);
    }
    for (struct list *node; (node = list_take(finished));)
        notify_client(CONTAINER_OF(node, struct request, node));
}

/* Its client was charged the estimate at the launch, which the measured time corrects. */
static void count_finished_entry(const struct slot_entry *entry)
{
    struct request *request = entry->request;

    share_charge(&request->queue->client->share, (double)entry->device_ns - entry->estimate_ns);
    request->device_ns += entry->device_ns;
    if (!entry->graph)
        return;
    request->flops += entry->graph->flops;
    graph_count_run(entry->graph, entry->device_ns);
    object_drop(&entry->graph->object);
}

static bool finish_entries(const struct slot_entry *entries, size_t count)
{
    struct list finished;

    if (!count)
        return false;
    list_init(&finished);
    for (size_t i = 0; i < count; i++) {
        count_finished_entry(&entries[i]);
        if (entries[i].kind == ENTRY_REQUEST)
            list_append(&finished, &entries[i].request->node);
    }
    finish_requests(&finished);
    return true;
}

static bool finish_completed_work(void)
{
    const struct slot_entry *entries = NULL;
    size_t count = slots_collect(&entries, engine.now_ns);
    bool any = finish_entries(entries, count);

    count = resident_collect(&entries);
    return finish_entries(entries, count) || any;
}

/* Pauses too short to park it say nothing, so a client may call in bursts. */
static void note_pause(struct queue_schedule *schedule)
{
    int64_t pause_ns = engine.now_ns - schedule->last_finished_ns;

    if (!schedule->head && !schedule->in_flight && pause_ns > PARK_AFTER_NS)
        schedule->returns_soon = pause_ns < worker.busy_poll_ns;
}

/* What comes behind a head that waits is taken in too, so that it is counted and timed. */
static void take_requests(struct queue *queue)
{
    bool was_gone = queue->client->gone;

    note_pause(&queue->schedule);
    if (queue->schedule.head)
        queue_take_in(queue, engine.now_ns);
    else
        head_fetch(queue, engine.now_ns);
    engine.last_progress_ns = engine.now_ns;
    if (!was_gone && queue->client->gone)
        report_violation();
}

static bool has_abandoned_head(const struct queue *queue)
{
    const struct request *head = queue->schedule.head;

    return head && !queue->schedule.in_flight &&
           (queue->client->gone || (engine.cancels_waits && head->status != GEMMD_OK));
}

/* What a client has left behind, or a stop has cancelled, needs no turn on the device. The
 * scheduler would take a round for every few requests, and look at all the queues in each. */
static void fail_abandoned(struct queue *queue)
{
    struct list failed;

    list_init(&failed);
    while (has_abandoned_head(queue)) {
        struct request *head = queue->schedule.head;

        if (head->status == GEMMD_OK)
            head->status = REFUSE(&head->why, GEMMD_INTERRUPTED, "the connection has ended");
        if (!queue->schedule.graph) /* or else the replay comes again, as its own end */
            list_append(&failed, &head->node);
        head_pop(queue);
        head_fetch(queue, engine.now_ns);
    }
    queue_update_depth_counter(queue);
    finish_requests(&failed);
}

static void mark_runnable_if_ready(struct queue *queue)
{
    struct queue_schedule *schedule = &queue->schedule;

    if (schedule->head && list_is_empty(&schedule->runnable_node) &&
        wait_is_over(schedule->head, engine.cancels_waits))
        list_append(&engine.runnable, &schedule->runnable_node);
}

static bool is_busy_polled(const struct queue *queue)
{
    return queue->schedule.returns_soon && engine.busy_polled_count < MAX_BUSY_POLLED_QUEUES &&
           engine.now_ns - queue->schedule.last_finished_ns < worker.busy_poll_ns;
}

static void deactivate_if_idle(struct queue *queue)
{
    /* Read first: once a queue is closed, nothing more is added to it. */
    bool closed = queue->closed;

    if (closed && has_abandoned_head(queue))
        fail_abandoned(queue);
    if (queue->schedule.head && list_is_empty(&queue->schedule.runnable_node)) {
        if (engine.now_ns - queue->schedule.last_busy_ns > PARK_AFTER_NS)
            blocked_add(queue);
        return;
    }
    if (queue->schedule.in_flight || queue_has_work(queue))
        queue->schedule.last_busy_ns = engine.now_ns;
    else if (closed)
        unregister_queue(queue);
    else if (is_busy_polled(queue))
        engine.busy_polled_count++;
    else if (engine.now_ns - queue->schedule.last_busy_ns > PARK_AFTER_NS && queue_park(queue))
        list_remove(&queue->schedule.active_node);
}

static void poll_active_queues(void)
{
    engine.busy_polled_count = 0;
    LIST_FOR_EACH(node, &engine.active)
        queue_prefetch(CONTAINER_OF(node, struct queue, schedule.active_node));
    LIST_FOR_EACH(node, &engine.active) {
        struct queue *queue = CONTAINER_OF(node, struct queue, schedule.active_node);

        if (queue->schedule.head ? queue_has_ring_entries(queue)
                                 : queue_has_more_behind_head(queue))
            take_requests(queue);
        queue_update_depth_counter(queue);
        mark_runnable_if_ready(queue);
        deactivate_if_idle(queue);
    }
}

/* Clients that were answered a moment ago come back in about the time that one poll takes. A second
 * poll lets them join this launch, rather than wait for it to be made. A job takes no such time. */
static bool serve_one_round(void)
{
    if (worker.device->memory_is_host) /* the round before ran its steps on this thread */
        engine.now_ns = monotonic_ns();
    poll_active_queues();
    if (!list_is_empty(&engine.runnable) && !resident_is_present())
        poll_active_queues();
    return scheduler_serve();
}

/* Only a queue that has more behind its head is worth another round: for a client that waits for
 * each call, it is the fence that matters now. */
static bool serve_active_queues(void)
{
    bool any = serve_one_round();

    for (int round = 1; any && round < MAX_ROUNDS && scheduler_expects_more(); round++)
        if (!serve_one_round())
            break;
    slots_signal_fences();
    return any;
}

static void sleep_briefly(int64_t idle_ns)
{
    struct pollfd doorbells = {.fd = engine.doorbell_epoll_fd, .events = POLLIN};
    bool is_busy = slots_are_busy() || resident_is_present();
    struct timespec length = timespec_of_ns(
        is_busy ? BUSY_DEVICE_SLEEP_NS
                : (int64_t)min_u64((uint64_t)idle_ns / IDLE_TIME_PER_SLEEP, MAX_SLEEP_NS));

    if (is_busy)
        slots_exit_if_faulted();
    else if (engine.should_stop && idle_ns > STOP_TIMEOUT_NS)
        engine.cancels_waits = true;
    ppoll(&doorbells, 1, &length, NULL);
}

/* The clock is read again after a pause, since requests are stamped with it as they come in. */
static void yield_or_sleep(int64_t idle_ns)
{
    if (idle_ns < SLEEP_AFTER_NS || engine.busy_polled_count)
        sched_yield();
    else
        sleep_briefly(idle_ns);
    engine.now_ns = monotonic_ns();
}

static void wait_for_work(void)
{
    int64_t idle_ns = engine.now_ns - engine.last_progress_ns;

    if (list_is_empty(&engine.active) && blocked_is_empty() && !resident_is_present())
        poll_doorbells(-1);
    else if (idle_ns < YIELD_AFTER_NS)
        cpu_relax();
    else
        yield_or_sleep(idle_ns);
}

static bool may_stop(void)
{
    return engine.should_stop && !engine.has_notifications && engine.queue_count == 0 &&
           !resident_is_present();
}

static void *run_engine(void *unused)
{
    (void)unused;
    pthread_setname_np(pthread_self(), "engine");
    prctl(PR_SET_TIMERSLACK, NS_PER_US);
    while (!may_stop()) {
        heartbeat_advance_engine();
        take_notifications();

        bool progressed = serve_active_queues();
        engine.now_ns = monotonic_ns();
        progressed |= finish_completed_work();
        progressed |= blocked_poll(&engine.active, engine.now_ns, engine.cancels_waits);
        if (progressed)
            engine.last_progress_ns = engine.now_ns;
        else if (!may_stop() && !engine.has_notifications)
            wait_for_work();
        if (engine.now_ns - engine.last_doorbell_poll_ns >= DOORBELL_INTERVAL_NS)
            poll_doorbells(0);
    }
    pthread_mutex_lock(&engine.lock);
    engine.events.stopped = true;
    pthread_mutex_unlock(&engine.lock);
    uv_async_send(engine.loop_wakeup);
    return NULL;
}

gemmd_status engine_start(uv_async_t *loop_wakeup, struct reason *why)
{
    struct epoll_event event = {.events = EPOLLIN};

    engine_state_init();
    engine.loop_wakeup = loop_wakeup;
    TRY(launch_init(why));
    TRY(resident_init(why));
    engine.doorbell_epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    engine.wakeup_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (epoll_ctl(engine.doorbell_epoll_fd, EPOLL_CTL_ADD, engine.wakeup_fd, &event) != 0 ||
        pthread_create(&engine.thread, NULL, run_engine, NULL) != 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot start the engine: %m");
    return GEMMD_OK;
}

void engine_notify(struct queue *queue)
{
    pthread_mutex_lock(&engine.lock);
    if (list_is_empty(&queue->schedule.notification_node)) {
        object_hold(&queue->object);
        list_append(&engine.notifications, &queue->schedule.notification_node);
    }
    engine.has_notifications = true;
    pthread_mutex_unlock(&engine.lock);
    eventfd_write(engine.wakeup_fd, 1);
}

void engine_collect(struct engine_events *events)
{
    pthread_mutex_lock(&engine.lock);
    *events = engine.events;
    list_init(&events->replies);
    list_append_all(&events->replies, &engine.events.replies);
    engine.events.has_violation = engine.events.stopped = false;
    pthread_mutex_unlock(&engine.lock);
}

void engine_wake(void)
{
    eventfd_write(engine.wakeup_fd, 1);
}

void engine_ask_to_stop(void)
{
    engine.should_stop = true;
    eventfd_write(engine.wakeup_fd, 1);
}

void engine_join(void)
{
    pthread_join(engine.thread, NULL);
}
