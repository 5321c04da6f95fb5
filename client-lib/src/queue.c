/* Making queues and submitting to them. Waiting is in wait.c, and their workers in resumption.c. */
#include "client-lib/src/queue.h"

#include <inttypes.h>

#include "client-lib/src/buffer.h"
#include "client-lib/src/conn.h"
#include "client-lib/src/error.h"
#include "client-lib/src/plan.h"
#include "client-lib/src/recovery.h"
#include "proto/base/util.h"
#include "proto/words.h"

#define FIRST_PAUSE_NS (20 * NS_PER_US)
#define MAX_PAUSE_NS (10 * NS_PER_MS)

_Static_assert(sizeof(gemmd_arg) == sizeof(struct ring_arg) &&
                   offsetof(gemmd_arg, buffer) == offsetof(struct ring_arg, buffer) &&
                   offsetof(gemmd_arg, value) == offsetof(struct ring_arg, value),
               "arguments are copied into the ring as they are");

static void initialise(struct queue *queue)
{
    pthread_condattr_t monotonic;

    queue->ring_fd = queue->doorbell = queue->epoll_fd = queue->readiness_eventfd = -1;
    queue->submit_timeout_ms = GEMMD_FOREVER;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&queue->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

gemmd_status queue_create(gemmd_conn conn, bool is_spare, gemmd_queue *queue)
{
    struct object *object;

    REQUIRE(queue);
    queue->id = 0;
    TRY(conn_create_object(conn, &queue_class, &object));
    initialise((struct queue *)object);
    ((struct queue *)object)->is_spare = is_spare;
    return conn_finish_object(object, conn_create_in_worker(object, RESEND_ALWAYS), &queue->id);
}

gemmd_status gemmd_queue_create(gemmd_conn conn, gemmd_queue *queue)
{
    return queue_create(conn, false, queue);
}

gemmd_status gemmd_queue_destroy(gemmd_queue queue)
{
    struct object *object;

    TRY(object_get(&queue_class, queue.id, &object));

    struct queue *found = (struct queue *)object;
    pthread_mutex_lock(&found->lock);
    found->is_destroyed = true;
    pthread_mutex_unlock(&found->lock);
    object_put(object);
    return conn_destroy_object(&queue_class, queue.id);
}

gemmd_status gemmd_queue_set_submit_timeout(gemmd_queue queue, int64_t timeout_ms)
{
    struct object *object;

    TRY(object_get(&queue_class, queue.id, &object));

    struct queue *found = (struct queue *)object;
    pthread_mutex_lock(&found->lock);
    found->submit_timeout_ms = timeout_ms;
    pthread_mutex_unlock(&found->lock);
    object_put(object);
    return GEMMD_OK;
}

gemmd_status args_check_handles(const struct object *conn, const gemmd_arg *args, size_t arg_count,
                                bool are_bindings)
{
    for (size_t i = 0; i < arg_count; i++) {
        if (args[i].kind == GEMMD_ARG_NEXT && args[i].buffer.id)
            TRY(object_check(&plan_class, args[i].buffer.id, conn));
        if (args[i].kind != GEMMD_ARG_OPERAND)
            continue;

        gemmd_status status = object_check(&buffer_class, args[i].buffer.id, conn);
        if (status != GEMMD_OK && are_bindings)
            return FAIL(status, "variable %u: %s", args[i].key, gemmd_last_error());
        if (status != GEMMD_OK) {
            const char *role = word_name(&role_words, args[i].key);

            return FAIL(status, "%s: %s", role ? role : "an operand", gemmd_last_error());
        }
    }
    return GEMMD_OK;
}

/* Reading the ring's head costs a CPU cache miss, so it is skipped when nothing is outstanding. */
static bool has_room(const struct queue *queue, gemmd_ticket completed, size_t bytes)
{
    if (completed == queue->last_ticket)
        return true;

    uint64_t head = atomic_load_explicit(&queue->ring->head, memory_order_acquire);
    return queue->last_ticket - completed < queue->depth &&
           queue->tail - head + bytes <= queue->ring_bytes;
}

/* Returns with the lock held only if it succeeds. The worker frees the ring's bytes when it takes
 * an entry, long before that has finished, and rings no doorbell for it. So a submit that lacks
 * only bytes tries again at growing intervals. */
static gemmd_status lock_with_room(struct queue *queue, size_t bytes)
{
    int64_t deadline = 0;

    for (uint64_t pause_ns = FIRST_PAUSE_NS;; pause_ns = min_u64(2 * pause_ns, MAX_PAUSE_NS)) {
        pthread_mutex_lock(&queue->lock);

        gemmd_ticket completed = queue_completed(queue);
        bool is_destroyed = queue->is_destroyed;
        if (!is_destroyed && has_room(queue, completed, bytes))
            return GEMMD_OK;

        bool lacks_only_bytes = queue->last_ticket - completed < queue->depth;
        bool is_late = deadline && monotonic_ns() >= deadline;
        deadline = deadline ? deadline : deadline_after(queue->submit_timeout_ms);
        pthread_mutex_unlock(&queue->lock);
        if (is_destroyed)
            return FAIL(GEMMD_BAD_HANDLE, "the queue was destroyed by another thread");
        if (is_late)
            return FAIL(GEMMD_PENDING, "the queue is still full, so nothing was submitted");

        int64_t next_look = lacks_only_bytes ? monotonic_ns() + (int64_t)pause_ns : NO_DEADLINE;
        gemmd_status status =
            queue_await(queue, completed + 1, next_look < deadline ? next_look : deadline);
        if (status != GEMMD_OK && status != GEMMD_PENDING)
            return status;
    }
}

static void store_tail_and_wake_worker(struct queue *queue)
{
    struct ring *ring = queue->ring;

    /* Sequential consistency pairs with the worker's queue_park(). Without it each side could
     * miss the other's store, and the worker would sleep on a waiting request. */
    atomic_store(&ring->tail, queue->tail);
    if (atomic_load(&ring->worker_asleep) && atomic_exchange(&ring->worker_asleep, 0))
        doorbell_ring(queue->doorbell);
}

/* Returns with the lock held only if it succeeds. A restoration looks through the ring for missing
 * objects, so an entry that comes after that must be checked after it too. */
static gemmd_status check_and_lock(struct queue *queue, const struct submission *what)
{
    for (;;) {
        uint64_t restorations = queue->restoration_count;

        if (what->subject_class)
            TRY(object_check(what->subject_class, what->subject, queue->object.owner));
        TRY(args_check_handles(queue->object.owner, what->args, what->arg_count,
                               what->kind == RING_REPLAY));
        if (conn_of(&queue->object)->is_closed)
            return conn_closed_error(conn_of(&queue->object));
        TRY(lock_with_room(queue, entry_bytes(what->arg_count)));
        if (queue->restoration_count == restorations)
            return GEMMD_OK;
        pthread_mutex_unlock(&queue->lock);
    }
}

static gemmd_status submit(struct queue *queue, const struct submission *what, gemmd_ticket *ticket)
{
    struct ring_entry entry = {(uint32_t)entry_bytes(what->arg_count), what->kind, what->subject,
                               0};

    TRY(check_and_lock(queue, what));
    queue->last_ticket++;
    entry.seen_failure = failures_on_submit(&queue->failures, queue->last_ticket);
    ring_put(queue->ring, queue->ring_bytes, queue->tail, &entry, sizeof entry);
    ring_put(queue->ring, queue->ring_bytes, queue->tail + sizeof entry, what->args,
             entry.bytes - sizeof entry);
    queue->tail += entry.bytes;
    store_tail_and_wake_worker(queue);
    if (queue->recovery_timed_out)
        recovery_retry_if_timed_out(conn_of(&queue->object));
    if (ticket)
        *ticket = queue->last_ticket;
    pthread_mutex_unlock(&queue->lock);
    return GEMMD_OK;
}

gemmd_status queue_submit(gemmd_queue queue, const struct submission *what, gemmd_ticket *ticket)
{
    struct object *object;

    if (what->arg_count > GEMMD_MAX_ARGS)
        return FAIL(GEMMD_INVALID, "arg_count is %zu but must be at most %d", what->arg_count,
                    GEMMD_MAX_ARGS);
    TRY(object_get(&queue_class, queue.id, &object));

    gemmd_status status = submit((struct queue *)object, what, ticket);
    object_put(object);
    return status;
}

gemmd_status gemmd_submit(gemmd_queue queue, gemmd_plan plan, const gemmd_arg *args,
                          size_t arg_count, gemmd_ticket *ticket)
{
    REQUIRE(args);
    return queue_submit(
        queue, &(struct submission){RING_SUBMIT, &plan_class, plan.id, args, arg_count}, ticket);
}

gemmd_status queue_check_ticket(struct queue *queue, gemmd_ticket ticket)
{
    pthread_mutex_lock(&queue->lock);

    gemmd_ticket last = queue->last_ticket;
    pthread_mutex_unlock(&queue->lock);
    if (ticket == 0 || ticket > last)
        return FAIL(GEMMD_INVALID,
                    "ticket %" PRIu64 " is not of this queue, which has issued %" PRIu64, ticket,
                    last);
    return GEMMD_OK;
}

/* A ticket that has been issued cannot depend on this one, so queues never wait in a circle. */
gemmd_status gemmd_submit_await(gemmd_queue queue, gemmd_event event, gemmd_ticket *ticket)
{
    gemmd_arg wait_arg = {.value = event.ticket};
    struct object *awaited;

    TRY(object_get(&queue_class, event.queue.id, &awaited));

    gemmd_status status = queue_check_ticket((struct queue *)awaited, event.ticket);
    object_put(awaited);
    TRY(status);
    return queue_submit(
        queue, &(struct submission){RING_AWAIT, &queue_class, event.queue.id, &wait_arg, 1},
        ticket);
}
