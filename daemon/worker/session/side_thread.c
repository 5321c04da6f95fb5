#include "daemon/worker/session/side_thread.h"

#include "proto/base/util.h"

static void *run(void *context)
{
    struct side_thread *side_thread = context;

    side_thread->perform(side_thread);
    uv_async_send(&side_thread->done);
    return NULL;
}

static void on_closed(uv_handle_t *done)
{
    struct side_thread *side_thread = CONTAINER_OF(done, struct side_thread, done);

    side_thread->finish(side_thread);
}

static void on_done(uv_async_t *done)
{
    pthread_join(CONTAINER_OF(done, struct side_thread, done)->thread, NULL);
    uv_close((uv_handle_t *)done, on_closed);
}

void side_thread_start(uv_loop_t *loop, struct side_thread *side_thread)
{
    if (uv_async_init(loop, &side_thread->done, on_done) != 0)
        side_thread->finish(side_thread);
    else if (pthread_create(&side_thread->thread, NULL, run, side_thread) != 0)
        uv_close((uv_handle_t *)&side_thread->done, on_closed);
}
