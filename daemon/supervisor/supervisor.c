#include "daemon/supervisor/supervisor.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/supervisor/clients/listener.h"
#include "daemon/supervisor/clients/user_limits.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/connection.h"
#include "daemon/supervisor/published/restore.h"
#include "daemon/supervisor/published/store_retry.h"
#include "daemon/supervisor/reload.h"
#include "daemon/supervisor/results/updates.h"
#include "daemon/supervisor/worker_events.h"
#include "daemon/supervisor/workers/devices.h"
#include "daemon/supervisor/workers/watchdog.h"

static uv_timer_t stop_timer;

static void on_stop_timeout(uv_timer_t *timer)
{
    (void)timer;
    log_line(LEVEL_WARNING, "requests are still running after stop_timeout; ending the workers");
    devices_kill();
}

/* Asks the workers to stop. The loop ends when the last has exited. */
static void on_stop_signal(uv_signal_t *watcher, int number)
{
    (void)watcher;
    (void)number;
    if (supervisor.stopping)
        return;
    supervisor.stopping = true;
    systemd_notify_stopping();
    log_line(LEVEL_INFO, "stopping");
    listener_close();
    connections_close();
    devices_stop();
    uv_timer_start(&stop_timer, on_stop_timeout, supervisor.config.stop_timeout_ms, 0);
}

static void on_reload_signal(uv_signal_t *watcher, int number)
{
    struct config_changes changes;
    struct reason why;

    (void)watcher;
    (void)number;
    reload_config(&changes, &why);
}

static void watch_signals(void)
{
    static struct {
        int number;
        uv_signal_cb handler;
        uv_signal_t watcher;
    } signals[] = {{SIGTERM, on_stop_signal}, {SIGINT, on_stop_signal}, {SIGHUP, on_reload_signal}};

    uv_timer_init(&supervisor.loop, &stop_timer);
    uv_unref((uv_handle_t *)&stop_timer);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        uv_signal_init(&supervisor.loop, &signals[i].watcher);
        uv_signal_start(&signals[i].watcher, signals[i].handler, signals[i].number);
        uv_unref((uv_handle_t *)&signals[i].watcher);
    }
}

/* Each client takes a few descriptors, and those in flight to clients count against the limit
 * too. */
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
    int inherited;

    raise_descriptor_limit();
    TRY(systemd_take_descriptors(&inherited, restore_inherit_fd, why));
    TRY(state_dir_prepare(supervisor.config.state_dir, supervisor.state_dir, why));
    TRY(limits_open(why));
    if (uv_loop_init(&supervisor.loop) != 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot make an event loop");
    supervisor.started_ms = uv_now(&supervisor.loop);
    watch_signals();
    TRY(listener_open(&supervisor.loop, &supervisor.config, inherited, connection_open, why));
    supervisor.socket_path = listener_path();
    updates_open();
    watchdog_start();
    devices_start(&worker_event_handlers);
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
    store_retry_now();
    updates_close();
    for (unsigned i = 0; i < devices.count; i++)
        if (devices.slots[i].stopped_badly)
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
