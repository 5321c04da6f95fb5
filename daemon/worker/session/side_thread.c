#include "daemon/worker/session/side_thread.h"

#include "proto/util.h"

static void *run(void *context)
{
    struct aside *aside = context;

    aside->perform(aside);
    uv_async_send(&aside->done);
    return NULL;
}

static void on_closed(uv_handle_t *done)
{
    struct aside *aside = CONTAINER_OF(done, struct aside, done);

    aside->finish(aside);
}

static void on_done(uv_async_t *done)
{
    pthread_join(CONTAINER_OF(done, struct aside, done)->thread, NULL);
    uv_close((uv_handle_t *)done, on_closed);
}

void aside_start(uv_loop_t *loop, struct aside *aside)
{
    if (uv_async_init(loop, &aside->done, on_done) != 0)
        aside->finish(aside);
    else if (pthread_create(&aside->thread, NULL, run, aside) != 0)
        uv_close((uv_handle_t *)&aside->done, on_closed);
}
