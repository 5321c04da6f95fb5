#ifndef CLIENT_QUEUE_H
#define CLIENT_QUEUE_H

#include <pthread.h>

#include "client-lib/src/failures.h"
#include "client-lib/src/handles.h"

struct queue {
    struct object object;
    struct ring *ring;
    uint32_t ring_bytes, depth;
    int doorbell;

    pthread_mutex_t lock; /* guards the rest */
    uint64_t tail;
    gemmd_ticket last_ticket;
    struct failures failures;
    bool is_destroyed; /* the daemon takes nothing more from its ring */

    /* One waiting thread at a time sleeps on the doorbell, and then wakes the others. */
    bool has_listener;
    pthread_cond_t listener_woke;

    /* From gemmd_queue_fd(), else -1: an epoll set, and an eventfd in it that passes on a ring
     * of the doorbell that a waiting thread swallowed. */
    int watch_fd, relay_fd;
    gemmd_ticket watched_ticket;
};

extern const struct object_class queue_class;

static inline gemmd_ticket queue_completed(const struct queue *queue)
{
    return atomic_load_explicit(&queue->ring->completed, memory_order_acquire);
}

/* Waits until the ticket has finished, well or badly. Call it without the lock. */
gemmd_status queue_await(struct queue *queue, gemmd_ticket ticket, int64_t deadline);

#endif
