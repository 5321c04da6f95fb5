/* Work that may wait for another process, on a thread of its own. The pool has only a few, and
 * every client's buffers need them. */
#ifndef DAEMON_SIDE_THREAD_H
#define DAEMON_SIDE_THREAD_H

#include <pthread.h>
#include <uv.h>

struct side_thread {
    void (*perform)(struct side_thread *side_thread); /* on its thread */
    void (*finish)(struct side_thread *side_thread);  /* then on the loop; it may free the struct */
    pthread_t thread;
    uv_async_t done;
};

/* If there is no thread to be had, `finish` is called without `perform`, perhaps at once. */
void side_thread_start(uv_loop_t *loop, struct side_thread *side_thread);

#endif
