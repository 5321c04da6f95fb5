#ifndef CLIENT_QUEUE_H
#define CLIENT_QUEUE_H

#include <pthread.h>

#include "client-lib/src/failures.h"
#include "client-lib/src/handles.h"

struct queue {
    struct object object;
    struct ring *ring;
    uint32_t ring_bytes; /* of the ring's area for entries */
    uint32_t depth;      /* how many of its requests may be unfinished */
    int ring_fd;         /* kept, to give the same ring to each new worker */
    /* A socket by which each side wakes the other. Each new worker's gets this same number. */
    int doorbell;
    /* It is the one queue that a connection may have beyond every limit, for blocking calls. */
    bool is_spare;
    _Atomic uint64_t restoration_count; /* how often it was restored; changed under the lock */

    pthread_mutex_t lock;    /* guards the rest */
    bool is_destroyed;       /* the daemon takes nothing more from its ring */
    bool recovery_timed_out; /* as in its connection, so the next submit must start another */
    bool is_attached;        /* a worker has its ring, and is not known to be gone */
    uint64_t generation;     /* of the connection, when it was last attached */
    uint64_t tail;           /* bytes of entries written, ever; copied to ring->tail */
    gemmd_ticket last_ticket;
    struct failures failures;
    int64_t submit_timeout_ms; /* how long a submit waits while the queue is full */

    /* Only one waiting thread at a time sleeps on the doorbell. The others sleep on `changed`, and
     * that one wakes them. */
    bool has_doorbell_sleeper;
    pthread_cond_t changed; /* also when it is attached, or its connection closed */

    /* These are -1 until gemmd_queue_fd() is called, which returns the first. It watches the
     * doorbell and the second. The library writes to the second to make the first readable, as when
     * a waiting thread has drained the doorbell. */
    int epoll_fd, readiness_eventfd;
    gemmd_ticket watched_ticket; /* epoll_fd must become readable when this finishes; 0: none */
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
    uint64_t subject;      /* the handle of the plan, the sequence or the awaited queue */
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

/* After that: whether the worker died with some of its requests under way. A process closes its
 * sockets before its kernels have stopped. */
bool queue_may_still_run(struct queue *queue);

/* Interrupts all its unfinished requests, since no worker would take them. */
void queue_interrupt_after_timeout(struct queue *queue, const char *cause);

/* Whether its ring has entries that no worker has taken in. */
bool queue_has_untaken_entries(struct queue *queue);

/* Wakes all who wait on it, since its connection has closed. */
void queue_wake_after_close(struct queue *queue);

/* A negative timeout never ends. */
int64_t deadline_after(int64_t timeout_ms);

/* Waits until the ticket has finished, well or badly. Call it without the lock. */
gemmd_status queue_await(struct queue *queue, gemmd_ticket ticket, int64_t deadline);

#endif
