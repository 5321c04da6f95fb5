/* Waiting for a ticket: spin briefly, then sleep on the queue's doorbell. */
#include <inttypes.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "client-lib/src/conn.h"
#include "client-lib/src/error.h"
#include "client-lib/src/owned_fds.h"
#include "client-lib/src/queue.h"
#include "proto/base/util.h"

/* Long enough for a sleeping worker to wake and run a small request, so that such a call pays for
 * one wake-up and not two. It also outlasts a slice of another client's long request. */
#define SPIN_NS (500 * NS_PER_US)

/* A decoder's steps take a millisecond or two, and waking many sleepers after each one leaves the
 * GPU idle for a sixth of the time. So a thread whose last wait for a GPU was within this limit
 * spins for up to twice as long as that took. */
#define MAX_SPIN_NS (2500 * NS_PER_US)

/* After this long the worker may be waiting for this very core. */
#define YIELD_AFTER_NS (20 * NS_PER_US)

#define POLLS_PER_CLOCK_READ 16

/* A yield that takes this long has let another thread run. */
#define SLOW_YIELD_NS (6 * NS_PER_US)

/* While there is no thread to recover with, a waiter asks for one this often. */
#define THREAD_RETRY_NS (50 * NS_PER_MS)

static bool is_finished(const struct queue *queue, gemmd_ticket ticket)
{
    return queue_completed(queue) >= ticket;
}

static bool is_closed(const struct queue *queue)
{
    return conn_of(&queue->object)->is_closed;
}

/* The clock is read only now and then, since the core's other thread may be the worker. */
static void relax_until_finished(const struct queue *queue, gemmd_ticket ticket)
{
    for (int i = 0; i < POLLS_PER_CLOCK_READ && !is_finished(queue, ticket); i++)
        cpu_relax();
}

/* If others wanted the core during this thread's last wait, it offers it from the start. */
static bool spin(const struct queue *queue, gemmd_ticket ticket, int64_t start, int64_t end)
{
    static _Thread_local bool core_is_wanted;
    int64_t yield_from = start + (core_is_wanted ? 0 : YIELD_AFTER_NS);

    core_is_wanted = false;
    for (int64_t now = start; now < end;) {
        int64_t before = now;

        if (now < yield_from)
            relax_until_finished(queue, ticket);
        else
            sched_yield();
        now = monotonic_ns();
        core_is_wanted |= now - before > SLOW_YIELD_NS;
        if (is_finished(queue, ticket))
            return true;
    }
    return false;
}

/* Asks for the doorbell when the ticket finishes, unless it is due sooner. Needs the lock. */
static void ask_for_wakeup(struct queue *queue, gemmd_ticket ticket)
{
    uint64_t asked = atomic_load(&queue->ring->wake_at);

    /* Sequential consistency, here and in queue_completed(), pairs with the worker's
     * queue_wake_client(): either it sees our request, or we see its count. */
    if (asked == 0 || ticket < asked)
        atomic_store(&queue->ring->wake_at, ticket);
}

/* Sleeps on the doorbell. False if the worker is gone. */
static bool await_doorbell(const struct queue *queue, int64_t deadline)
{
    struct pollfd watch = {.fd = queue->doorbell, .events = POLLIN | POLLRDHUP};
    int64_t left = deadline - monotonic_ns();
    struct timespec timeout = timespec_of_ns(left > 0 ? left : 0);

    if (ppoll(&watch, 1, deadline == NO_DEADLINE ? NULL : &timeout, NULL) <= 0)
        return true;
    return !(watch.revents & POLLRDHUP) && doorbell_drain(queue->doorbell, NULL);
}

static void sleep_on_doorbell(struct queue *queue, int64_t deadline)
{
    uint64_t generation = queue->generation;

    queue->has_doorbell_sleeper = true;
    pthread_mutex_unlock(&queue->lock);

    bool alive = await_doorbell(queue, deadline);
    pthread_mutex_lock(&queue->lock);
    if (!alive)
        queue_note_worker_gone(queue, generation);
    queue->has_doorbell_sleeper = false;
    pthread_cond_broadcast(&queue->changed);
    if (queue->readiness_eventfd >= 0)
        eventfd_write(queue->readiness_eventfd, 1);
}

static bool lacks_recovery_thread(struct queue *queue)
{
    return !queue->is_attached && !queue_note_worker_gone(queue, queue->generation);
}

static void sleep_on_condition_variable(struct queue *queue, int64_t deadline)
{
    if (lacks_recovery_thread(queue) && monotonic_ns() + THREAD_RETRY_NS < deadline)
        deadline = monotonic_ns() + THREAD_RETRY_NS;

    struct timespec until = timespec_of_ns(deadline);
    if (deadline == NO_DEADLINE)
        pthread_cond_wait(&queue->changed, &queue->lock);
    else
        pthread_cond_timedwait(&queue->changed, &queue->lock, &until);
}

static gemmd_status wait_status(const struct queue *queue, gemmd_ticket ticket)
{
    if (is_finished(queue, ticket))
        return GEMMD_OK;
    if (is_closed(queue) && conn_of(&queue->object)->may_still_run)
        return FAIL(GEMMD_DEVICE_ERROR, MAY_STILL_RUN_REASON);
    if (is_closed(queue))
        return conn_closed_error(conn_of(&queue->object));
    return FAIL(GEMMD_PENDING, "ticket %" PRIu64 " has not finished yet", ticket);
}

static void sleep_until_finished(struct queue *queue, gemmd_ticket ticket, int64_t deadline)
{
    pthread_mutex_lock(&queue->lock);
    do {
        ask_for_wakeup(queue, ticket);
        if (is_finished(queue, ticket) || is_closed(queue))
            break;
        if (queue->has_doorbell_sleeper || !queue->is_attached)
            sleep_on_condition_variable(queue, deadline);
        else
            sleep_on_doorbell(queue, deadline);
    } while (!is_finished(queue, ticket) && monotonic_ns() < deadline);
    pthread_mutex_unlock(&queue->lock);
}

/* The CPU device needs the cores for its own threads. */
static int64_t spin_ns(const struct queue *queue, int64_t last_wait_ns)
{
    if (last_wait_ns > MAX_SPIN_NS || strcmp(conn_of(&queue->object)->device.runtime, "cpu") == 0)
        return SPIN_NS;
    return (int64_t)min_u64(max_u64(2 * (uint64_t)last_wait_ns, SPIN_NS), MAX_SPIN_NS);
}

gemmd_status queue_await(struct queue *queue, gemmd_ticket ticket, int64_t deadline)
{
    static _Thread_local int64_t last_wait_ns;

    if (is_finished(queue, ticket))
        return GEMMD_OK;

    int64_t start = monotonic_ns(), end = start + spin_ns(queue, last_wait_ns);
    if (!spin(queue, ticket, start, end < deadline ? end : deadline))
        sleep_until_finished(queue, ticket, deadline);
    last_wait_ns = monotonic_ns() - start;
    return wait_status(queue, ticket);
}

/* The descriptor is owed readiness for the oldest ticket that was reported as pending, until that
 * or a later one is polled again. A poll of an earlier one must not swallow it. */
static void rearm_descriptor(struct queue *queue, gemmd_ticket polled, bool is_pending)
{
    gemmd_ticket *watched = &queue->watched_ticket;

    if (polled >= *watched && is_finished(queue, *watched))
        *watched = 0;
    if (is_pending && (!*watched || polled < *watched))
        *watched = polled;
    if (!*watched)
        return;
    ask_for_wakeup(queue, *watched);
    if (is_finished(queue, *watched))
        eventfd_write(queue->readiness_eventfd, 1);
}

/* Checks the ticket without sleeping, and rearms gemmd_queue_fd()'s descriptor if there is one. */
static gemmd_status poll_once(struct queue *queue, gemmd_ticket ticket)
{
    eventfd_t unused;

    pthread_mutex_lock(&queue->lock);
    if (queue->readiness_eventfd >= 0 && !is_closed(queue))
        eventfd_read(queue->readiness_eventfd, &unused);
    /* If a thread sleeps on the doorbell, it is the one to drain it and to notice a hang-up. */
    if (!queue->has_doorbell_sleeper && queue->is_attached &&
        (queue->epoll_fd >= 0 || !is_finished(queue, ticket)) && !await_doorbell(queue, 0))
        queue_note_worker_gone(queue, queue->generation);
    if (lacks_recovery_thread(queue) && queue->readiness_eventfd >= 0)
        eventfd_write(queue->readiness_eventfd, 1);

    gemmd_status status = wait_status(queue, ticket);
    if (queue->epoll_fd >= 0)
        rearm_descriptor(queue, ticket, status == GEMMD_PENDING);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

int64_t deadline_after(int64_t timeout_ms)
{
    if (timeout_ms < 0 || timeout_ms > NO_DEADLINE / 2 / NS_PER_MS)
        return NO_DEADLINE;
    return monotonic_ns() + timeout_ms * NS_PER_MS;
}

static gemmd_status wait_for_outcome(struct queue *queue, gemmd_ticket ticket, int64_t timeout_ms)
{
    TRY(queue_check_ticket(queue, ticket));
    TRY(timeout_ms ? queue_await(queue, ticket, deadline_after(timeout_ms))
                   : poll_once(queue, ticket));
    pthread_mutex_lock(&queue->lock);

    gemmd_status status = failures_outcome(&queue->failures, queue->ring, ticket);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

gemmd_status gemmd_wait(gemmd_queue queue, gemmd_ticket ticket, int64_t timeout_ms)
{
    struct object *object;

    TRY(object_get(&queue_class, queue.id, &object));

    gemmd_status status = wait_for_outcome((struct queue *)object, ticket, timeout_ms);
    object_put(object);
    return status;
}

gemmd_status gemmd_poll(gemmd_queue queue, gemmd_ticket ticket)
{
    return gemmd_wait(queue, ticket, 0);
}

static bool watch(int set, int fd, uint32_t events)
{
    return epoll_ctl(set, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = events}) == 0;
}

static gemmd_status make_epoll_fd(struct queue *queue)
{
    owned_fds_lock();

    int set = owned_fds_add(epoll_create1(EPOLL_CLOEXEC));
    int readiness = owned_fds_add(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    owned_fds_unlock();
    if (set >= 0 && readiness >= 0 && watch(set, readiness, EPOLLIN) &&
        (!queue->is_attached || watch(set, queue->doorbell, EPOLLIN))) {
        /* Readable at first, since a poll that came before this call asked for no wake-up. */
        eventfd_write(readiness, 1);
        queue->epoll_fd = set;
        queue->readiness_eventfd = readiness;
        return GEMMD_OK;
    }
    reason_set(last_error(), "cannot make the queue's descriptor: %m");
    owned_fds_close(set);
    owned_fds_close(readiness);
    return GEMMD_NO_MEMORY;
}

gemmd_status gemmd_queue_fd(gemmd_queue queue, int *fd)
{
    struct object *object;

    REQUIRE(fd);
    TRY(object_get(&queue_class, queue.id, &object));

    struct queue *found = (struct queue *)object;
    pthread_mutex_lock(&found->lock);

    gemmd_status status = found->epoll_fd < 0 ? make_epoll_fd(found) : GEMMD_OK;
    *fd = found->epoll_fd;
    pthread_mutex_unlock(&found->lock);
    object_put(object);
    return status;
}
