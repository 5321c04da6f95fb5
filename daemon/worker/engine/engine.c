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
#include "daemon/worker/engine/lane_choice.h"
#include "daemon/worker/engine/lanes.h"
#include "daemon/worker/engine/launch.h"
#include "daemon/worker/engine/numerics.h"
#include "daemon/worker/engine/scheduler.h"

/* The rounds of launches between two looks at what has finished. */
#define MOST_ROUNDS 8

/* A queue is polled for this long after its last request, since the next often follows. One whose
 * head has waited for this long counts as blocked. */
#define PARK_AFTER_NS (200 * NS_PER_US)

/* While some queues are polled, the others' doorbells are checked this often. */
#define DOORBELL_INTERVAL_NS (10 * NS_PER_US)

/* With nothing to do, the engine spins, then offers its core to others, and then takes naps that
 * are short beside the wait so far. Only a gate, which rings no doorbell, gets the longer ones. */
#define YIELD_AFTER_NS (20 * NS_PER_US)
#define NAP_AFTER_NS (2 * NS_PER_MS)
#define NAP_NS (50 * NS_PER_US)
#define LONGEST_NAP_NS NS_PER_MS
#define WAIT_PER_NAP 32

/* A stop waits this long for gates and events, once nothing else is left. */
#define STOP_PATIENCE_NS (2 * NS_PER_S)

static struct {
    pthread_t thread;
    int doorbells; /* an epoll set */
    int wakeup;    /* an eventfd in it, for notices */
    uv_async_t *mailbox;

    struct list active, waiting;
    size_t queue_count;
    int64_t now_ns, last_progress_ns, last_listen_ns;
    bool is_out_of_patience;

    pthread_mutex_t lock; /* guards the notices and the news */
    struct list notices;
    struct engine_news news;
    atomic_bool has_notices, should_stop;
} engine = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* A blocked queue stays where it is, since blocked_poll() finds all that can happen to it. */
static void activate(struct queue *queue)
{
    queue->schedule.last_busy_ns = engine.last_progress_ns = engine.now_ns;
    if (list_is_empty(&queue->schedule.active_node)) {
        list_append(&engine.active, &queue->schedule.active_node);
        queue_unpark(queue);
    }
}

static void post_offender(void)
{
    pthread_mutex_lock(&engine.lock);
    engine.news.has_offender = true;
    pthread_mutex_unlock(&engine.lock);
    uv_async_send(engine.mailbox);
}

static void adopt(struct queue *queue)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = queue};
    struct client *client = queue->client;

    object_hold(&queue->object);
    queue->schedule.known = true;
    engine.queue_count++;
    if (!queue->ring || epoll_ctl(engine.doorbells, EPOLL_CTL_ADD, queue->doorbell, &event) == 0)
        return;
    pthread_mutex_lock(&client->lock);
    client->offence =
        REFUSE(&client->offence_reason, GEMMD_NO_MEMORY, "the daemon cannot watch a queue: %m");
    pthread_mutex_unlock(&client->lock);
    post_offender();
}

static void ignore_doorbell(const struct queue *queue)
{
    if (queue->ring)
        epoll_ctl(engine.doorbells, EPOLL_CTL_DEL, queue->doorbell, NULL);
}

static void retire(struct queue *queue)
{
    ignore_doorbell(queue);
    lanes_forget(queue);
    list_remove(&queue->schedule.active_node);
    queue->schedule.known = false;
    engine.queue_count--;
    object_drop(&queue->object);
}

static struct queue *next_notice(void)
{
    pthread_mutex_lock(&engine.lock);

    struct list *node = list_take(&engine.notices);
    engine.has_notices = !list_is_empty(&engine.notices);
    pthread_mutex_unlock(&engine.lock);
    return node ? CONTAINER_OF(node, struct queue, schedule.notice_node) : NULL;
}

static void take_notices(void)
{
    for (struct queue *queue; engine.has_notices && (queue = next_notice());) {
        if (!queue->schedule.known)
            adopt(queue);
        activate(queue);
        object_drop(&queue->object);
    }
}

static void listen_to_doorbells(int timeout_ms)
{
    struct epoll_event events[64];
    int count = epoll_wait(engine.doorbells, events, COUNT_OF(events), timeout_ms);
    eventfd_t unused;

    engine.last_listen_ns = engine.now_ns = monotonic_ns();
    for (int i = 0; i < count; i++) {
        struct queue *queue = events[i].data.ptr;

        if (!queue)
            eventfd_read(engine.wakeup, &unused);
        else if (doorbell_silence(queue->doorbell))
            activate(queue);
        else
            ignore_doorbell(queue);
    }
}

/* A slice or a part of a replay counts to its problems, and leaves the rest to its whole. */
static void book_part(const struct request *part)
{
    part->whole->parts_ns += part->device_ns;
    if (part->status != GEMMD_OK)
        return;
    part->whole->flops += part->flops;
    if (part->stretch)
        stretch_book(part->stretch, part->device_ns);
    else
        problems_charge(part->problem, part->flops, part->device_ns);
}

static void book(struct request *request)
{
    struct queue *queue = request->queue;

    share_charge(&queue->client->share, (double)request->device_ns - request->estimate_ns);
    request->device_ns += request->parts_ns;
    if (request->probes && request->status == GEMMD_OK)
        numerics_report(request->probes, queue->client, request->ticket);
    if (request->whole) {
        book_part(request);
        list_remove(&request->node);
        request_free(request);
        return;
    }
    usage_book(request, &queue->client->usage, engine.now_ns);
    /* Before the client hears of it, so that a release which follows closes an import at once. */
    request_drop_args(request);
    queue_count_finished(queue, request);
    queue->schedule.last_busy_ns = engine.now_ns;
}

static void release(struct request *request)
{
    struct queue *queue = request->queue;

    if (queue->ring) {
        queue_wake_client(queue, request->ticket);
        request_free(request);
        return;
    }
    object_hold(&queue->object);
    pthread_mutex_lock(&engine.lock);
    list_append(&engine.news.replies, &request->node);
    pthread_mutex_unlock(&engine.lock);
    uv_async_send(engine.mailbox);
}

/* Each report has to fetch a line from its client's cache. With no fence between them, those
 * fetches overlap. */
static void finish(struct list *finished)
{
    LIST_FOR_EACH(node, finished)
        book(CONTAINER_OF(node, struct request, node));
    LIST_FOR_EACH(node, finished) {
        const struct request *request = CONTAINER_OF(node, struct request, node);

        queue_report(request->queue, request);
    }
    for (struct list *node; (node = list_take(finished));)
        release(CONTAINER_OF(node, struct request, node));
}

static bool finish_completed(void)
{
    struct list finished;

    list_init(&finished);
    lanes_collect(&finished, engine.now_ns);
    if (list_is_empty(&finished))
        return false;
    finish(&finished);
    return true;
}

/* What comes behind a head that waits is taken in too, so that it is counted and timed. */
static void take_requests(struct queue *queue)
{
    bool was_gone = queue->client->gone;

    if (queue->schedule.head)
        queue_take_in(queue, engine.now_ns);
    else
        head_take(queue, engine.now_ns);
    engine.last_progress_ns = engine.now_ns;
    if (!was_gone && queue->client->gone)
        post_offender();
}

static bool has_abandoned_head(const struct queue *queue)
{
    const struct request *head = queue->schedule.head;

    return head && !queue->schedule.in_flight &&
           (queue->client->gone || (engine.is_out_of_patience && head->status != GEMMD_OK));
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
        head->estimate_ns = 0; /* its share has been charged nothing */
        list_append(&failed, &head->node);
        head_pass(queue);
        head_take(queue, engine.now_ns);
    }
    queue_count_taken(queue);
    finish(&failed);
}

static void offer_head(struct queue *queue)
{
    struct queue_schedule *schedule = &queue->schedule;

    if (schedule->head && list_is_empty(&schedule->waiting_node) &&
        wait_is_over(schedule->head, engine.is_out_of_patience))
        list_append(&engine.waiting, &schedule->waiting_node);
}

static void rest_if_idle(struct queue *queue)
{
    /* Read first: once a queue is closed, nothing more is added to it. */
    bool closed = queue->closed;

    if (closed && has_abandoned_head(queue))
        fail_abandoned(queue);
    if (queue->schedule.head && list_is_empty(&queue->schedule.waiting_node)) {
        if (engine.now_ns - queue->schedule.last_busy_ns > PARK_AFTER_NS)
            blocked_add(queue);
        return;
    }
    if (queue->schedule.in_flight || queue_has_work(queue))
        queue->schedule.last_busy_ns = engine.now_ns;
    else if (closed)
        retire(queue);
    else if (engine.now_ns - queue->schedule.last_busy_ns > PARK_AFTER_NS && queue_park(queue))
        list_remove(&queue->schedule.active_node);
}

static void poll_active_queues(void)
{
    LIST_FOR_EACH(node, &engine.active)
        queue_prefetch(CONTAINER_OF(node, struct queue, schedule.active_node));
    LIST_FOR_EACH(node, &engine.active) {
        struct queue *queue = CONTAINER_OF(node, struct queue, schedule.active_node);

        if (queue->schedule.head ? queue_has_entries(queue) : queue_has_more(queue))
            take_requests(queue);
        queue_count_taken(queue);
        offer_head(queue);
        rest_if_idle(queue);
    }
}

/* Clients that were answered a moment ago come back in about the time that one look takes. A second
 * look lets them join this launch, rather than wait for it to be made. */
static bool serve_one_round(void)
{
    if (worker.device->memory_is_host) /* the round before ran its steps on this thread */
        engine.now_ns = monotonic_ns();
    poll_active_queues();
    if (!list_is_empty(&engine.waiting))
        poll_active_queues();
    return scheduler_serve(&engine.waiting, engine.now_ns);
}

/* Only a queue that has more behind its head is worth another round: for a client that waits for
 * each call, it is the mark that matters now. */
static bool serve_active_queues(void)
{
    bool any = serve_one_round();

    for (int round = 1; any && round < MOST_ROUNDS && scheduler_expects_more(); round++)
        if (!serve_one_round())
            break;
    lanes_mark();
    return any;
}

static void nap(int64_t idle_ns)
{
    struct pollfd doorbells = {.fd = engine.doorbells, .events = POLLIN};
    struct timespec length = timespec_of_ns(
        lanes_are_busy() ? NAP_NS
                         : (int64_t)min_u64((uint64_t)idle_ns / WAIT_PER_NAP, LONGEST_NAP_NS));

    if (lanes_are_busy())
        lanes_check();
    else if (engine.should_stop && idle_ns > STOP_PATIENCE_NS)
        engine.is_out_of_patience = true;
    ppoll(&doorbells, 1, &length, NULL);
}

/* The clock is read again after a pause, since requests are stamped with it as they come in. */
static void give_way(int64_t idle_ns)
{
    if (idle_ns < NAP_AFTER_NS)
        sched_yield();
    else
        nap(idle_ns);
    engine.now_ns = monotonic_ns();
}

static void idle(void)
{
    int64_t idle_ns = engine.now_ns - engine.last_progress_ns;

    if (list_is_empty(&engine.active) && blocked_is_empty())
        listen_to_doorbells(-1);
    else if (idle_ns < YIELD_AFTER_NS)
        cpu_relax();
    else
        give_way(idle_ns);
}

static bool may_stop(void)
{
    return engine.should_stop && !engine.has_notices && engine.queue_count == 0;
}

static void *run_engine(void *unused)
{
    (void)unused;
    pthread_setname_np(pthread_self(), "engine");
    prctl(PR_SET_TIMERSLACK, NS_PER_US);
    while (!may_stop()) {
        pulse_of_engine();
        take_notices();

        bool progressed = serve_active_queues();
        engine.now_ns = monotonic_ns();
        progressed |= finish_completed();
        progressed |= blocked_poll(&engine.active, engine.now_ns, engine.is_out_of_patience);
        if (progressed)
            engine.last_progress_ns = engine.now_ns;
        else if (!may_stop() && !engine.has_notices)
            idle();
        if (engine.now_ns - engine.last_listen_ns >= DOORBELL_INTERVAL_NS)
            listen_to_doorbells(0);
    }
    pthread_mutex_lock(&engine.lock);
    engine.news.stopped = true;
    pthread_mutex_unlock(&engine.lock);
    uv_async_send(engine.mailbox);
    return NULL;
}

gemmd_status engine_start(uv_async_t *mailbox, struct reason *why)
{
    struct epoll_event event = {.events = EPOLLIN};

    engine.mailbox = mailbox;
    list_init(&engine.active);
    list_init(&engine.waiting);
    list_init(&engine.notices);
    list_init(&engine.news.replies);
    lanes_init();
    TRY(launch_init(why));
    engine.doorbells = epoll_create1(EPOLL_CLOEXEC);
    engine.wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (epoll_ctl(engine.doorbells, EPOLL_CTL_ADD, engine.wakeup, &event) != 0 ||
        pthread_create(&engine.thread, NULL, run_engine, NULL) != 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot start the engine: %m");
    return GEMMD_OK;
}

void engine_notice(struct queue *queue)
{
    pthread_mutex_lock(&engine.lock);
    if (list_is_empty(&queue->schedule.notice_node)) {
        object_hold(&queue->object);
        list_append(&engine.notices, &queue->schedule.notice_node);
    }
    engine.has_notices = true;
    pthread_mutex_unlock(&engine.lock);
    eventfd_write(engine.wakeup, 1);
}

void engine_collect(struct engine_news *news)
{
    pthread_mutex_lock(&engine.lock);
    *news = engine.news;
    list_init(&news->replies);
    list_append_all(&news->replies, &engine.news.replies);
    engine.news.has_offender = engine.news.stopped = false;
    pthread_mutex_unlock(&engine.lock);
}

void engine_wake(void)
{
    eventfd_write(engine.wakeup, 1);
}

void engine_ask_to_stop(void)
{
    engine.should_stop = true;
    eventfd_write(engine.wakeup, 1);
}

void engine_join(void)
{
    pthread_join(engine.thread, NULL);
}
