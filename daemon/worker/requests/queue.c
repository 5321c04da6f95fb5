#include "daemon/worker/requests/queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "daemon/base/closer.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/requests/tsan_order.h"
#include "proto/shared_memory.h"

#define RING_FILE_BYTES (RING_ENTRIES_OFFSET + RING_BYTES)

/* A queue's own charge covers so many bytes of requests. It takes more in steps, and gives them
 * back when it is idle, so that the engine seldom has to go to the account. */
#define PREPAID_REQUEST_BYTES (UINT64_C(16) << 10)
#define CHARGE_STEP_BYTES (UINT64_C(64) << 10)

const union charge queue_charge = {.descriptors = 1,
                                   .open_files = 1,
                                   .mappings = 1,
                                   .objects = sizeof(struct queue) + sizeof(struct prepared) +
                                              RING_FILE_BYTES + PREPAID_REQUEST_BYTES};

static const union charge refusal_charge = {.messages = sizeof(struct request)};

static struct account *account_of_queue(const struct queue *queue)
{
    return queue->client->user->account;
}

/* Sets its charge to the least that covers so many bytes of requests. Needs the client's lock, or
 * the last reference. */
static gemmd_status adjust_request_charge(struct queue *queue, uint64_t bytes, struct reason *why)
{
    union charge held = {.requests = queue->charged_request_bytes - PREPAID_REQUEST_BYTES};
    union charge wanted = {
        .requests = round_up(max_u64(bytes, PREPAID_REQUEST_BYTES) - PREPAID_REQUEST_BYTES,
                             CHARGE_STEP_BYTES)};

    TRY(account_adjust(account_of_queue(queue), &held, &wanted, why));
    queue->charged_request_bytes = PREPAID_REQUEST_BYTES + held.requests;
    return GEMMD_OK;
}

static uint64_t unfinished_bytes(const struct queue *queue)
{
    return queue->taken_bytes - atomic_load_explicit(&queue->finished_bytes, memory_order_relaxed);
}

static void refund_queue(struct client *client, bool is_spare)
{
    if (is_spare)
        client->has_spare_queue = false;
    else
        account_refund(client->user->account, &queue_charge);
}

static void destroy_queue(struct object *object)
{
    struct queue *queue = (struct queue *)object;

    if (queue->ring) {
        queue->ring->is_released = true;
        munmap(queue->ring, RING_FILE_BYTES);
    }
    if (queue->doorbell >= 0)
        closer_close_socket(queue->doorbell, account_of_queue(queue));
    adjust_request_charge(queue, 0, NULL);
    refund_queue(queue->client, queue->is_spare);
    queue->client->queue_count--;
    object_drop(&queue->client->object);
    worker.counters->queues--;
    free(queue);
}

const struct object_class queue_class = {"queue", destroy_queue};

/* A socket pair, because a client could make a shared eventfd block. */
static gemmd_status create_ring(struct queue *queue, int fds[2], struct reason *why)
{
    void *memory = NULL;
    int ends[2];

    if (fds[0] < 0)
        TRY(shared_memory_create("gemmd-ring", RING_FILE_BYTES, &fds[0], why));

    gemmd_status status = shared_memory_map(fds[0], RING_FILE_BYTES, &memory, why);
    queue->ring = memory;
    if (status == GEMMD_OK && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        status = REFUSE(why, GEMMD_NO_MEMORY, "the daemon cannot make a doorbell: %m");
    TRY(status);
    queue->ring->is_released = false;
    closer_prepare_socket(ends[0]);
    queue->doorbell = ends[0];
    fds[1] = ends[1];
    return GEMMD_OK;
}

/* These numbers order only the client's own requests, so it may claim what it likes. */
static void restore_ring_state(struct queue *queue, const Gemmd__RingState *state)
{
    struct failed_spans *failures = &queue->schedule.failures;

    queue->paused = true;
    queue->ring_read_position = state->head;
    queue->taken_count = queue->finished_count = queue->schedule.counted_in_depth =
        state->completed;
    queue->schedule.stopped_by = state->stopped_by;
    for (size_t i = 0; i < state->n_failures; i++) {
        const Gemmd__FailedSpan *span = state->failures[i];

        failed_spans_add(failures, span->first, (gemmd_status)span->status);
        failed_spans_add(failures, span->last, GEMMD_CANCELLED);
    }
    failures->forgotten_up_to = max_u64(failures->forgotten_up_to, state->forgotten_up_to);
}

gemmd_status queue_create(struct client *client, const Gemmd__CreateQueue *create, int fds[2],
                          struct queue **queue, struct reason *why)
{
    bool is_spare = create->spare && !atomic_exchange(&client->has_spare_queue, true);

    if (!is_spare)
        TRY(account_charge(client->user->account, &queue_charge, why));

    struct queue *made = calloc(1, sizeof *made);
    if (!made) {
        refund_queue(client, is_spare);
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another queue");
    }
    object_init(&made->object, &queue_class);
    object_hold(&client->object);
    worker.counters->queues++;
    client->queue_count++;
    made->client = client;
    made->doorbell = -1;
    made->is_spare = is_spare;
    made->charged_request_bytes = PREPAID_REQUEST_BYTES;
    list_init(&made->client_node);
    list_init(&made->queued_requests);
    list_init(&made->schedule.active_node);
    list_init(&made->schedule.runnable_node);
    list_init(&made->schedule.notification_node);

    if (create->restore)
        restore_ring_state(made, create->restore);

    gemmd_status status = create->ring ? create_ring(made, fds, why) : GEMMD_OK;
    if (status == GEMMD_OK)
        *queue = made;
    else
        object_drop(&made->object);
    return status;
}

void queue_close(struct queue *queue)
{
    list_remove(&queue->client_node);
    atomic_store(&queue->closed, true);
}

static void record_violation(struct queue *queue, gemmd_status status, const struct reason *why)
{
    queue->client->violation = status;
    queue->client->violation_reason = *why;
    atomic_store(&queue->client->gone, true);
}

static gemmd_status read_doorbell(const struct queue *queue, bool *is_open, struct reason *why)
{
    struct passed_fds passed;

    TRY(closer_check_room(account_of_queue(queue), why));
    *is_open = doorbell_drain(queue->doorbell, &passed);
    if (passed.count == 0)
        return GEMMD_OK;
    closer_close_all(&passed, account_of_queue(queue));
    return REFUSE(why, GEMMD_PROTOCOL, "a doorbell carries no descriptors");
}

enum doorbell_state queue_drain_doorbell(struct queue *queue)
{
    struct reason why;
    bool is_open = false;
    gemmd_status status = read_doorbell(queue, &is_open, &why);

    if (status == GEMMD_OK)
        return is_open ? DOORBELL_OPEN : DOORBELL_CLOSED;
    pthread_mutex_lock(&queue->client->lock);
    record_violation(queue, status, &why);
    pthread_mutex_unlock(&queue->client->lock);
    return DOORBELL_VIOLATED;
}

uint64_t queue_unfinished(const struct queue *queue)
{
    uint64_t finished = queue->finished_count; /* first, so that it cannot pass the other */

    return queue->taken_count - finished;
}

/* The refusal is reported in the request's turn, so something small has to wait in its place. A
 * user who has too many even of those loses the connection. */
static struct request *replace_with_refusal(struct queue *queue, struct request *request,
                                            const struct reason *why)
{
    struct request refusal = {
        RING_SUBMIT,           .ticket = request->ticket, .seen_failure = request->seen_failure,
        .is_over_limit = true, .status = GEMMD_LIMIT,     .why = *why};
    struct request *made = malloc(sizeof *made);

    request_free(request);
    if (made && account_charge(account_of_queue(queue), &refusal_charge, NULL) == GEMMD_OK) {
        *made = refusal;
        return made;
    }
    free(made);
    record_violation(queue, GEMMD_LIMIT, why);
    return NULL;
}

/* The client's lock admits one writer, so this needs no atomic addition. */
static void set_queued_count(struct queue *queue, unsigned count)
{
    atomic_store_explicit(&queue->queued_count, count, memory_order_release);
}

void queue_add(struct queue *queue, struct request *request, int64_t now_ns)
{
    struct reason why;

    if (!request) {
        record_violation(
            queue, REFUSE(&why, GEMMD_NO_MEMORY, "the daemon has no memory for a request"), &why);
        return;
    }

    uint64_t bytes = unfinished_bytes(queue) + request->bytes;
    if (bytes > queue->charged_request_bytes &&
        adjust_request_charge(queue, bytes, &why) != GEMMD_OK)
        request = replace_with_refusal(queue, request, &why);
    if (!request)
        return;
    queue->taken_bytes += request->bytes;
    count_up(&queue->taken_count, 1);
    if (queue_unfinished(queue) > QUEUE_DEPTH)
        record_violation(queue,
                         REFUSE(&why, GEMMD_PROTOCOL,
                                "a queue may have at most %d unfinished requests", QUEUE_DEPTH),
                         &why);
    request->queue = queue;
    request->arrived_ns = now_ns;
    list_append(&queue->queued_requests, &request->node);
    set_queued_count(queue, queue->queued_count + 1);
}

static gemmd_status check_entry(const struct ring_entry *entry, uint64_t available,
                                struct reason *why)
{
    size_t arg_bytes = entry->bytes - sizeof *entry;

    if (available > RING_BYTES)
        return REFUSE(why, GEMMD_PROTOCOL,
                      "the ring's tail is %" PRIu64 " bytes past its head, but it holds only %u",
                      available, RING_BYTES);
    if (entry->bytes < sizeof *entry || entry->bytes > available ||
        arg_bytes % sizeof(struct ring_arg) || arg_bytes / sizeof(struct ring_arg) > GEMMD_MAX_ARGS)
        return REFUSE(why, GEMMD_PROTOCOL,
                      "a ring entry claims %u bytes, but must be a header and up to %d whole "
                      "arguments within the %" PRIu64 " before the tail",
                      entry->bytes, GEMMD_MAX_ARGS, available);
    if (entry->kind < RING_SUBMIT || entry->kind > RING_GATE)
        return REFUSE(why, GEMMD_PROTOCOL, "a ring entry has the unknown kind %u", entry->kind);
    return GEMMD_OK;
}

/* The entry is copied once; only the copy is checked and used. */
static void take_entry(struct queue *queue, uint64_t tail, int64_t now_ns)
{
    struct ring_arg args[GEMMD_MAX_ARGS];
    struct ring_entry entry;
    struct reason why;
    uint64_t position = queue->ring_read_position;

    ring_get(queue->ring, RING_BYTES, position, &entry, sizeof entry);
    if (check_entry(&entry, tail - position, &why) != GEMMD_OK) {
        record_violation(queue, GEMMD_PROTOCOL, &why);
        return;
    }
    ring_get(queue->ring, RING_BYTES, position + sizeof entry, args, entry.bytes - sizeof entry);
    atomic_store_explicit(&queue->ring_read_position, position + entry.bytes, memory_order_release);

    struct request *request =
        request_create(queue->client, (enum ring_entry_kind)entry.kind, entry.subject, args,
                       (entry.bytes - sizeof entry) / sizeof *args);
    if (request) {
        request->ticket = queue->taken_count + 1;
        request->seen_failure = entry.seen_failure;
    }
    queue_add(queue, request, now_ns);
}

static bool takes_from_ring(const struct queue *queue)
{
    return queue->ring && !queue->closed && !queue->paused && !queue->client->gone;
}

void queue_take_from_ring(struct queue *queue, int64_t now_ns)
{
    if (!takes_from_ring(queue))
        return;

    uint64_t tail = atomic_load_explicit(&queue->ring->tail, memory_order_acquire);
    tsan_acquire(queue->client, SOCKET_TO_RING);
    while (queue->ring_read_position != tail && takes_from_ring(queue))
        take_entry(queue, tail, now_ns);
    atomic_store_explicit(&queue->ring->head, queue->ring_read_position, memory_order_release);
}

bool queue_has_ring_entries(const struct queue *queue)
{
    return takes_from_ring(queue) && atomic_load(&queue->ring->tail) != queue->ring_read_position;
}

void queue_prefetch(const struct queue *queue)
{
    if (queue_has_ring_entries(queue))
        ring_prefetch(queue->ring, RING_BYTES, queue->ring_read_position);
}

void queue_take_in(struct queue *queue, int64_t now_ns)
{
    pthread_mutex_lock(&queue->client->lock);
    queue_take_from_ring(queue, now_ns);
    pthread_mutex_unlock(&queue->client->lock);
}

/* In this order, an entry that the loop is just now taking is seen in one place or the other,
 * or else the loop's own notification follows. */
bool queue_has_more_behind_head(const struct queue *queue)
{
    return queue_has_ring_entries(queue) || queue->queued_count > 0 || queue->schedule.replay;
}

bool queue_has_work(const struct queue *queue)
{
    return queue->schedule.head || queue_has_more_behind_head(queue);
}

struct request *queue_next_request(struct queue *queue, int64_t now_ns)
{
    pthread_mutex_lock(&queue->client->lock);
    if (list_is_empty(&queue->queued_requests))
        queue_take_from_ring(queue, now_ns);

    struct list *node = list_take(&queue->queued_requests);
    if (node)
        set_queued_count(queue, queue->queued_count - 1);
    pthread_mutex_unlock(&queue->client->lock);
    return node ? CONTAINER_OF(node, struct request, node) : NULL;
}

bool queue_park(struct queue *queue)
{
    /* Sequential consistency pairs with the client's store_tail_and_wake_worker(): either it sees
     * the flag, or we see its tail. */
    if (queue->ring)
        atomic_store(&queue->ring->worker_asleep, 1);
    if (queue_has_work(queue)) {
        queue_unpark(queue);
        return false;
    }
    if (queue->charged_request_bytes > PREPAID_REQUEST_BYTES) {
        pthread_mutex_lock(&queue->client->lock);
        adjust_request_charge(queue, unfinished_bytes(queue), NULL);
        pthread_mutex_unlock(&queue->client->lock);
    }
    return true;
}

void queue_unpark(struct queue *queue)
{
    if (queue->ring)
        atomic_store_explicit(&queue->ring->worker_asleep, 0, memory_order_relaxed);
}

void queue_update_depth_counter(struct queue *queue)
{
    uint64_t taken = queue->taken_count;

    if (taken != queue->schedule.counted_in_depth)
        count_up(&worker.counters->queue_depth, taken - queue->schedule.counted_in_depth);
    queue->schedule.counted_in_depth = taken;
}

void queue_count_finished(struct queue *queue, const struct request *request)
{
    atomic_store_explicit(&queue->finished_count, queue->finished_count + 1, memory_order_release);
    count_up(&queue->finished_bytes, request->bytes);
    if (request->is_over_limit)
        account_refund(account_of_queue(queue), &refusal_charge);
    count_down(&worker.counters->queue_depth, 1);
    if (request->status != GEMMD_OK)
        failed_spans_add(&queue->schedule.failures, queue->finished_count, request->status);
}

void queue_write_result_to_ring(struct queue *queue, const struct request *request)
{
    struct ring *ring = queue->ring;

    if (!ring)
        return;
    if (request->status != GEMMD_OK && request->status != GEMMD_CANCELLED) {
        ring->failed_status = request->status;
        memcpy(ring->failed_reason, request->why.text, sizeof ring->failed_reason);
        atomic_store_explicit(&ring->failed_ticket, request->ticket, memory_order_release);
    }
    tsan_release(queue->client, RING_TO_SOCKET);
    atomic_store_explicit(&ring->completed, request->ticket, memory_order_release);
    atomic_store_explicit(&ring->passed, request->ticket, memory_order_release);
}

void queue_wake_client(struct queue *queue, uint64_t ticket)
{
    struct ring *ring = queue->ring;

    /* Sequential consistency pairs with the client's ask_for_wakeup(). */
    atomic_thread_fence(memory_order_seq_cst);

    uint64_t requested = atomic_load(&ring->wake_at);
    if (requested && requested <= ticket) {
        atomic_compare_exchange_strong(&ring->wake_at, &requested, 0);
        doorbell_ring(queue->doorbell);
    }
}
