/* A queue's ring outlives its workers. Each new one is handed the same memory, and goes on from the
 * first entry that no other has taken. */
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client-lib/src/error.h"
#include "client-lib/src/missing.h"
#include "client-lib/src/owned_fds.h"
#include "client-lib/src/queue.h"
#include "client-lib/src/recovery.h"
#include "proto/base/util.h"
#include "proto/shared_memory.h"

/* These need the lock, down to queue_note_worker_gone(). */
static void wake_all(struct queue *queue)
{
    pthread_cond_broadcast(&queue->changed);
    if (queue->readiness_eventfd >= 0)
        eventfd_write(queue->readiness_eventfd, 1);
}

/* A worker advances the ring's head before it starts a request, so these have certainly not run. */
static uint64_t count_untaken_entries(const struct queue *queue)
{
    struct ring_entry entry = {sizeof entry};
    uint64_t count = 0;

    for (uint64_t at = queue->ring->head; at < queue->tail && entry.bytes;
         at += entry.bytes, count++)
        ring_get(queue->ring, queue->ring_bytes, at, &entry, sizeof entry);
    return count;
}

static bool has_started_requests(const struct queue *queue)
{
    return queue_completed(queue) + count_untaken_entries(queue) != queue->last_ticket;
}

static void interrupt_all(struct queue *queue, gemmd_status status, const char *cause)
{
    failures_interrupt(&queue->failures, queue_completed(queue) + 1, queue->last_ticket, status,
                       cause);
    queue->ring->head = queue->tail;
    queue->ring->completed = queue->last_ticket;
}

/* If any was under way, those behind it may depend on what it left undone, and end with it. */
static void interrupt_if_any_had_started(struct queue *queue)
{
    failures_move_from_ring(&queue->failures, queue->ring);
    if (has_started_requests(queue) && conn_of(&queue->object)->may_still_run)
        interrupt_all(queue, GEMMD_DEVICE_ERROR, MAY_STILL_RUN_REASON);
    else if (has_started_requests(queue))
        interrupt_all(queue, GEMMD_INTERRUPTED,
                      "the worker ended before the request had finished, and its outputs "
                      "are undefined");
    queue->ring->passed = queue->ring->completed;
}

static gemmd_status check_not_missing(const struct queue *queue, uint64_t handle)
{
    struct object *object = object_if_missing(handle, queue->object.owner);
    gemmd_status status = object ? object_missing_error(object) : GEMMD_OK;

    object_put(object);
    return status;
}

static gemmd_status check_entry(const struct queue *queue, const struct ring_entry *entry,
                                uint64_t position)
{
    struct ring_arg arg;

    TRY(check_not_missing(queue, entry->subject));
    for (size_t at = sizeof *entry; at < entry->bytes; at += sizeof arg) {
        ring_get(queue->ring, queue->ring_bytes, position + at, &arg, sizeof arg);
        if (arg.kind == GEMMD_ARG_OPERAND || arg.kind == GEMMD_ARG_NEXT)
            TRY(check_not_missing(queue, arg.buffer));
    }
    return GEMMD_OK;
}

/* The new worker will say only that it has no such handle, so the true cause is noted for the first
 * entry that names a missing object and is not to be cancelled anyway. */
static void note_missing_object_failure(struct queue *queue)
{
    gemmd_ticket ticket = queue_completed(queue), seen_failure = UINT64_MAX;
    struct ring_entry entry = {sizeof entry};

    queue->restoration_count++;
    for (uint64_t at = queue->ring->head; at < queue->tail && entry.bytes; at += entry.bytes) {
        ring_get(queue->ring, queue->ring_bytes, at, &entry, sizeof entry);
        ticket++;

        gemmd_status status =
            entry.seen_failure == seen_failure ? GEMMD_OK : check_entry(queue, &entry, at);
        if (status != GEMMD_OK) {
            queue->failures.missing_object_failure =
                (struct failure){ticket, .status = status, *last_error()};
            seen_failure = entry.seen_failure;
        }
    }
}

bool queue_note_worker_gone(struct queue *queue, uint64_t generation)
{
    struct conn *conn = conn_of(&queue->object);
    bool is_destroyed_and_drained =
        queue->is_destroyed && queue_completed(queue) == queue->last_ticket;

    if (!queue->is_attached || generation != queue->generation || conn->is_closed)
        return recovery_begin(conn, NO_GENERATION);
    queue->is_attached = false;
    if (queue->epoll_fd >= 0)
        epoll_ctl(queue->epoll_fd, EPOLL_CTL_DEL, queue->doorbell, NULL);
    return is_destroyed_and_drained || recovery_begin(conn, generation);
}

void queue_interrupt_after_timeout(struct queue *queue, const char *cause)
{
    pthread_mutex_lock(&queue->lock);
    interrupt_if_any_had_started(queue);
    if (queue_completed(queue) != queue->last_ticket)
        interrupt_all(queue, GEMMD_INTERRUPTED, cause);
    queue->ring->passed = queue->ring->completed;
    queue->recovery_timed_out = true;
    wake_all(queue);
    pthread_mutex_unlock(&queue->lock);
}

gemmd_status queue_await_worker_hangup(struct queue *queue, int64_t deadline)
{
    struct pollfd hangup = {.fd = queue->doorbell, .events = POLLRDHUP};

    while (poll(&hangup, 1, DEADLINE_CHECK_MS) <= 0)
        if (monotonic_ns() > deadline)
            return FAIL(GEMMD_INTERRUPTED, "the old worker has not let go of a queue");
    pthread_mutex_lock(&queue->lock);
    queue_note_worker_gone(queue, queue->generation);
    pthread_mutex_unlock(&queue->lock);
    return GEMMD_OK;
}

bool queue_may_still_run(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);

    bool may_run = queue->generation == conn_of(&queue->object)->generation &&
                   !queue->ring->is_released && has_started_requests(queue);
    pthread_mutex_unlock(&queue->lock);
    return may_run;
}

bool queue_has_untaken_entries(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);

    bool has_some = queue->ring->head != queue->tail;
    pthread_mutex_unlock(&queue->lock);
    return has_some;
}

void queue_wake_after_close(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    shutdown(queue->doorbell, SHUT_RDWR);
    wake_all(queue);
    pthread_mutex_unlock(&queue->lock);
}

static gemmd_status adopt_ring(struct queue *queue, struct answer *answer)
{
    void *memory;

    queue->depth = answer->reply->queue_created->depth;
    queue->ring_bytes = answer->reply->queue_created->ring_bytes;
    if (queue->depth == 0 || queue->ring_bytes < entry_bytes(GEMMD_MAX_ARGS) ||
        (queue->ring_bytes & (queue->ring_bytes - 1)))
        return FAIL(GEMMD_PROTOCOL, "the daemon offers an impossible ring");
    TRY(shared_memory_map(answer->frame.fds[0], queue_mapped_bytes(queue), &memory, last_error()));
    madvise(memory, queue_mapped_bytes(queue), MADV_DONTFORK);
    queue->ring = memory;
    queue->ring_fd = answer->frame.fds[0];
    queue->doorbell = answer->frame.fds[1];
    answer->frame.fds[0] = answer->frame.fds[1] = -1;
    return GEMMD_OK;
}

static gemmd_status attach(struct queue *queue, struct answer *answer)
{
    struct epoll_event readable = {.events = EPOLLIN};

    if (answer->frame.fd_count != 2)
        return FAIL(GEMMD_NO_MEMORY, "no room for the queue's descriptors; raise ulimit -n");
    if (!queue->ring)
        TRY(adopt_ring(queue, answer));
    else if (dup3(answer->frame.fds[1], queue->doorbell, O_CLOEXEC) < 0)
        return FAIL(GEMMD_NO_MEMORY, "cannot replace the queue's doorbell: %m");
    if (queue->epoll_fd >= 0 &&
        epoll_ctl(queue->epoll_fd, EPOLL_CTL_ADD, queue->doorbell, &readable) != 0)
        return FAIL(GEMMD_NO_MEMORY, "cannot watch the queue's doorbell: %m");
    queue->generation = conn_of(&queue->object)->generation;
    queue->is_attached = true;
    queue->recovery_timed_out = false;
    wake_all(queue);
    return GEMMD_OK;
}

static gemmd_status create_queue_in_worker(struct object *object)
{
    struct queue *queue = (struct queue *)object;
    Gemmd__CreateQueue create = GEMMD__CREATE_QUEUE__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct wire_failures state;
    struct answer answer;

    create.handle = object->handle;
    create.ring = true;
    create.spare = queue->is_spare;
    if (queue->ring) {
        pthread_mutex_lock(&queue->lock);
        interrupt_if_any_had_started(queue);
        note_missing_object_failure(queue);
        failures_to_wire(&queue->failures, queue_completed(queue), &state);
        state.message.head = queue->ring->head;
        pthread_mutex_unlock(&queue->lock);
        create.restore = &state.message;
    }
    request.body_case = GEMMD__REQUEST__BODY_CREATE_QUEUE;
    request.create_queue = &create;
    TRY(link_call(conn_of(object)->link, &request, queue->ring_fd, GEMMD__REPLY__BODY_QUEUE_CREATED,
                  &answer));
    pthread_mutex_lock(&queue->lock);

    gemmd_status status = attach(queue, &answer);
    pthread_mutex_unlock(&queue->lock);
    answer_clear(&answer);
    if (status != GEMMD_OK)
        conn_send_release(object);
    return status;
}

static void finalise_queue(struct object *object)
{
    struct queue *queue = (struct queue *)object;

    if (queue->ring)
        munmap(queue->ring, queue_mapped_bytes(queue));
    owned_fds_close(queue->ring_fd);
    owned_fds_close(queue->doorbell);
    owned_fds_close(queue->epoll_fd);
    owned_fds_close(queue->readiness_eventfd);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}

const struct object_class queue_class = {"queue", sizeof(struct queue), finalise_queue,
                                         create_queue_in_worker, RESTORE_QUEUES};
