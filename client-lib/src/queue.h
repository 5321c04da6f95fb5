#ifndef CLIENT_QUEUE_H
#define CLIENT_QUEUE_H

#include <pthread.h>

#include "client-lib/src/failures.h"
#include "client-lib/src/handles.h"

struct queue {
    struct object object;
    struct ring *ring;
    uint32_t ring_bytes, depth;
    int ring_fd;
    int doorbell; /* each worker's takes the number of the last one's */
    bool is_spare;
    _Atomic uint64_t restoration_count; /* changed under the lock */

    pthread_mutex_t lock;    /* guards the rest */
    bool is_destroyed;       /* the daemon takes nothing more from its ring */
    bool recovery_timed_out; /* with its connection, so the next submit must resume that */
    bool is_attached;        /* to a worker that is not known to be gone, */
    uint64_t generation;     /* of this generation */
    uint64_t tail;
    gemmd_ticket last_ticket;
    struct failures failures;
    int64_t submit_timeout_ms;

    /* One waiting thread at a time sleeps on the doorbell, and then wakes the others. */
    bool has_doorbell_sleeper;
    pthread_cond_t changed; /* also when it is attached, or its connection closed */

    /* From gemmd_queue_fd(), else -1: an epoll set, and an eventfd in it that passes on a ring
     * of the doorbell that a waiting thread swallowed. */
    int epoll_fd, readiness_eventfd;
    gemmd_ticket watched_ticket;
};

static inline size_t entry_bytes(size_t arg_count)
{
    return sizeof(struct ring_entry) + arg_count * sizeof(struct ring_arg);
}

static inline size_t queue_mapped_bytes(const struct queue *queue)
{
    return RING_ENTRIES_OFFSET + (size_t)queue->ring_bytes;
}

static inline gemmd_ticket queue_completed(const struct queue *queue)
{
    return atomic_load(&queue->ring->completed);
}

/* What becomes an entry on the ring. */
struct submission {
    enum ring_entry_kind kind;
    const struct object_class *subject_class; /* NULL: there is no subject */
    uint64_t subject;
    const gemmd_arg *args; /* not NULL */
    size_t arg_count;
};

/* Like gemmd_queue_create(). A connection may have one spare queue beyond the daemon's limits. */
gemmd_status queue_create(gemmd_conn conn, bool is_spare, gemmd_queue *queue);

gemmd_status queue_submit(gemmd_queue queue, const struct submission *what, gemmd_ticket *ticket);

/* Whether each buffer and plan among them is this connection's. */
gemmd_status args_check_handles(const struct object *conn, const gemmd_arg *args, size_t arg_count,
                                bool are_bindings);

/* Whether the queue has issued it. */
gemmd_status queue_check_ticket(struct queue *queue, gemmd_ticket ticket);

/* resumption.c */
extern const struct object_class queue_class;

/* That generation's doorbell has closed, so the connection begins to recover. Needs the lock. False
 * if it has no thread for that yet. */
bool queue_note_worker_gone(struct queue *queue, uint64_t generation);

/* Waits until the last worker can no longer touch the ring. */
gemmd_status queue_await_worker_hangup(struct queue *queue, int64_t deadline);

/* Interrupts all its unfinished requests, since no worker would take them. */
void queue_interrupt_after_timeout(struct queue *queue, const char *cause);

bool queue_has_untaken_entries(struct queue *queue);
void queue_wake_after_close(struct queue *queue);

/* A negative timeout never ends. */
int64_t deadline_after(int64_t timeout_ms);

/* Waits until the ticket has finished, well or badly. Call it without the lock. */
gemmd_status queue_await(struct queue *queue, gemmd_ticket ticket, int64_t deadline);

#endif
