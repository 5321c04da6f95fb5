/* Work that may wait for another process, on a thread of its own. The pool has only a few, and
 * every client's buffers need them. */
#ifndef DAEMON_SIDE_THREAD_H
#define DAEMON_SIDE_THREAD_H

#include <pthread.h>
#include <uv.h>

struct aside {
    void (*perform)(struct aside *aside); /* on its thread */
    void (*finish)(struct aside *aside);  /* then on the loop; it may free the aside */
    pthread_t thread;
    uv_async_t done;
};

/* If there is no thread to be had, `finish` is called without `perform`, perhaps at once. */
void aside_start(uv_loop_t *loop, struct aside *aside);

#endif
