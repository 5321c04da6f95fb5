#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <gemmd/foreign.h>

#include "client-lib/src/conn.h"
#include "client-lib/src/error.h"
#include "client-lib/src/owned_fds.h"
#include "client-lib/src/queue.h"
#include "proto/util.h"

/* A daemon that is being disconnected from still finishes its requests, and lowers the word. */
#define RAISE_AGAIN_MS 10

struct gate {
    gemmd_gate words;
    struct queue *queue;
    pthread_t watcher;
    pid_t process;
    int closing; /* an eventfd */
};

static void *watch_connection(void *context)
{
    const struct gate *gate = context;
    struct pollfd watch[] = {
        {.fd = gate->closing, .events = POLLIN},
        {.fd = conn_of(&gate->queue->object)->link.socket, .events = POLLRDHUP}};

    while (poll(watch, COUNT_OF(watch), -1) <= 0)
        ;
    while (!watch[0].revents) {
        link_end(&conn_of(&gate->queue->object)->link);
        atomic_store(&gate->queue->ring->passed, GEMMD_ALL_PASSED);
        poll(watch, 1, RAISE_AGAIN_MS);
    }
    return NULL;
}

/* The program's signals are not for this thread. */
static gemmd_status start_watcher(struct gate *gate)
{
    sigset_t all, before;

    owned_fds_lock();
    gate->closing = owned_fds_add(eventfd(0, EFD_CLOEXEC));
    owned_fds_unlock();
    if (gate->closing < 0)
        return FAIL(GEMMD_NO_MEMORY, "cannot make the gate's descriptor: %m");
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    int error = pthread_create(&gate->watcher, NULL, watch_connection, gate);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        return GEMMD_OK;
    owned_fds_close(gate->closing);
    errno = error;
    return FAIL(GEMMD_NO_MEMORY, "cannot start the gate's thread: %m");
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
        eventfd_write(whole->closing, 1);
        pthread_join(whole->watcher, NULL);
        owned_fds_close(whole->closing);
        object_put(&whole->queue->object);
    }
    free(whole);
}

gemmd_status gemmd_submit_gate(gemmd_queue queue, uint64_t value, gemmd_ticket *ticket)
{
    gemmd_arg goal = {.value = value};

    return queue_submit(queue, &(struct submission){RING_GATE, NULL, 0, &goal, 1}, ticket);
}
