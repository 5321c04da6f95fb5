#include "daemon/supervisor/published/store_retry.h"

#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/published/fd_store.h"
#include "daemon/supervisor/published/readers.h"

#define RETRY_MS 250

/* Removals come first, since they make room. */
void store_retry_now(void)
{
    fd_store_retry_removals();
    publications_retry_saves();
    readers_retry_saves();
}

static void on_timer(uv_timer_t *timer)
{
    (void)timer;
    store_retry_now();
}

void store_retry_later(void)
{
    static uv_timer_t timer;

    if (!timer.loop) {
        uv_timer_init(&supervisor.loop, &timer);
        uv_unref((uv_handle_t *)&timer);
    }
    if (!uv_is_active((uv_handle_t *)&timer))
        uv_timer_start(&timer, on_timer, RETRY_MS, 0);
}
