#include "daemon/supervisor/supervisor.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/devices.h"
#include "daemon/supervisor/listener.h"
#include "daemon/supervisor/registrar.h"
#include "daemon/supervisor/relay.h"
#include "daemon/supervisor/state_dir.h"
#include "daemon/supervisor/visitor.h"

struct supervisor supervisor;

static const int stop_signals[] = {SIGTERM, SIGINT};
static uv_signal_t signal_watchers[COUNT_OF(stop_signals)];
static uv_timer_t stop_timer;
static bool stopping;

void supervisor_on_change(void)
{
    if (!supervisor.ready && !stopping && devices_are_settled()) {
        supervisor.ready = true;
        log_line(LEVEL_INFO, "ready on %s", supervisor.config.socket);
    }
    visitors_retry();
    relay_retry();
}

static void on_stop_timeout(uv_timer_t *timer)
{
    (void)timer;
    log_line(LEVEL_WARNING, "requests are still running after stop_timeout; ending the workers");
    devices_kill();
}

/* The loop then ends with the last worker. */
static void on_stop_signal(uv_signal_t *watcher, int number)
{
    (void)watcher;
    (void)number;
    if (stopping)
        return;
    stopping = true;
    log_line(LEVEL_INFO, "stopping");
    listener_close();
    visitors_close();
    devices_stop();
    uv_timer_start(&stop_timer, on_stop_timeout, supervisor.config.stop_timeout_ms, 0);
}

static void watch_signals(void)
{
    uv_timer_init(&supervisor.loop, &stop_timer);
    uv_unref((uv_handle_t *)&stop_timer);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(&supervisor.loop, &signal_watchers[i]);
        uv_signal_start(&signal_watchers[i], on_stop_signal, stop_signals[i]);
        uv_unref((uv_handle_t *)&signal_watchers[i]);
    }
}

/* Each client takes a few, and those in flight to clients count against us too. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static gemmd_status start(struct reason *why)
{
    raise_descriptor_limit();
    TRY(state_dir_prepare(&supervisor.config, why));
    if (uv_loop_init(&supervisor.loop) != 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot make an event loop");
    supervisor.started_ms = uv_now(&supervisor.loop);
    watch_signals();
    TRY(listener_open(&supervisor.loop, &supervisor.config, visitor_open, why));
    registrar_open();
    devices_start();
    return GEMMD_OK;
}

int supervisor_main(void)
{
    struct reason why;

    log_configure("gemmd", (enum log_level)supervisor.config.log_level);
    if (start(&why) != GEMMD_OK) {
        log_line(LEVEL_ERROR, "%s", why.text);
        return EXIT_FAILURE;
    }
    uv_run(&supervisor.loop, UV_RUN_DEFAULT);
    registrar_close();
    for (unsigned i = 0; i < devices.count; i++)
        if (devices.posts[i].stopped_badly)
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
