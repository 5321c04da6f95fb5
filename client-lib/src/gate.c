#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <gemmd/foreign.h>

#include "client-lib/src/error.h"
#include "client-lib/src/owned_fds.h"
#include "client-lib/src/queue.h"
#include "client-lib/src/recovery.h"
#include "proto/base/util.h"

/* While there is no worker. One that is being disconnected from still finishes its requests, and
 * so lowers ring->passed again. */
#define RETRY_MS 10

struct gate {
    gemmd_gate words; /* what the program is given: the addresses of ring->gate and ring->passed */
    struct queue *queue;
    pthread_t watcher;
    pid_t process;
    int close_eventfd; /* tells the watcher to end */
};

/* False once the gate is being closed. */
static bool await_hangup(const struct gate *gate)
{
    struct pollfd watch[] = {{.fd = gate->close_eventfd, .events = POLLIN},
                             {.fd = gate->queue->doorbell, .events = POLLRDHUP}};

    while (poll(watch, COUNT_OF(watch), -1) <= 0)
        ;
    return !watch[0].revents;
}

static uint64_t generation_of(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);

    uint64_t generation = queue->generation;
    pthread_mutex_unlock(&queue->lock);
    return generation;
}

/* No thread of the program's need be waiting, so this one must notice the worker's end. */
static void *watch_worker(void *context)
{
    const struct gate *gate = context;
    struct queue *queue = gate->queue;
    struct pollfd closing = {.fd = gate->close_eventfd, .events = POLLIN};

    for (uint64_t generation; generation = generation_of(queue), await_hangup(gate);) {
        pthread_mutex_lock(&queue->lock);
        queue_note_worker_gone(queue, generation);
        pthread_mutex_unlock(&queue->lock);
        if (conn_of(&queue->object)->is_closed)
            atomic_store(&queue->ring->passed, GEMMD_ALL_PASSED);
        poll(&closing, 1, RETRY_MS);
    }
    return NULL;
}

static gemmd_status start_watcher(struct gate *gate)
{
    owned_fds_lock();
    gate->close_eventfd = owned_fds_add(eventfd(0, EFD_CLOEXEC));
    owned_fds_unlock();
    if (gate->close_eventfd < 0)
        return FAIL(GEMMD_NO_MEMORY, "cannot make the gate's descriptor: %m");
    if (start_thread(&gate->watcher, watch_worker, gate))
        return GEMMD_OK;
    owned_fds_close(gate->close_eventfd);
    return FAIL(GEMMD_NO_MEMORY, "cannot start the gate's thread");
}

gemmd_status gemmd_gate_open(gemmd_queue queue, gemmd_gate **gate)
{
    struct object *object;

    REQUIRE(gate);
    *gate = NULL;
    TRY(object_get(&queue_class, queue.id, &object));

    struct ring *ring = ((struct queue *)object)->ring;
    struct gate *made = malloc(sizeof *made);
    if (made)
        *made = (struct gate){{ring, (size_t)sysconf(_SC_PAGESIZE), (uint64_t *)&ring->gate,
                               (const uint64_t *)&ring->passed},
                              (struct queue *)object,
                              .process = getpid()};

    gemmd_status status =
        made ? start_watcher(made) : FAIL(GEMMD_NO_MEMORY, "no memory for a gate");
    if (status == GEMMD_OK) {
        *gate = &made->words;
        return GEMMD_OK;
    }
    free(made);
    object_put(object);
    return status;
}

/* A forked child has neither the thread nor the descriptors. */
void gemmd_gate_close(gemmd_gate *gate)
{
    struct gate *whole = (struct gate *)gate;

    if (whole && whole->process == getpid()) {
        eventfd_write(whole->close_eventfd, 1);
        pthread_join(whole->watcher, NULL);
        owned_fds_close(whole->close_eventfd);
        object_put(&whole->queue->object);
    }
    free(whole);
}

gemmd_status gemmd_submit_gate(gemmd_queue queue, uint64_t value, gemmd_ticket *ticket)
{
    gemmd_arg wait_arg = {.value = value};

    return queue_submit(queue, &(struct submission){RING_GATE, NULL, 0, &wait_arg, 1}, ticket);
}
