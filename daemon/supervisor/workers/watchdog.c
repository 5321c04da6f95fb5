#include "daemon/supervisor/workers/watchdog.h"

#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/workers/devices.h"

#define CHECKS_PER_TIMEOUT 4

/* Beyond hang_timeout, work may take this many times its estimate: other programs may be using the
 * device, and the cost model is rough for rare problems. */
#define ESTIMATE_SLACK 50

/* The driver may have to compile every kernel for a GPU that is newer than this release. */
#define MIN_START_TIMEOUT_MS 240000

static uv_timer_t timer;

static void kill_worker(struct worker_slot *slot, const char *kill_reason, bool blames_device)
{
    log_line(LEVEL_ERROR, "%s: the worker %s; killing it (see hang_timeout)", slot->name,
             kill_reason);
    slot->watchdog.kill_reason = kill_reason;
    slot->watchdog.blames_device = blames_device;
    child_kill(slot->worker);
}

static void update_stalls(struct watchdog_state *watchdog, const struct heartbeat *heartbeat,
                          uint64_t elapsed_ms)
{
    for (int i = 0; i < BEAT_COUNT; i++) {
        uint64_t beat = heartbeat->beats[i];
        bool is_idle = i >= BEAT_OF_STREAM && !beat;

        watchdog->stalled_ms[i] =
            beat == watchdog->beats[i] && !is_idle ? watchdog->stalled_ms[i] + elapsed_ms : 0;
        watchdog->beats[i] = beat;
    }
}

static void send_ping(struct worker_slot *slot)
{
    Control__Ping body = CONTROL__PING__INIT;
    Control__ToWorker message = CONTROL__TO_WORKER__INIT;

    message.body_case = CONTROL__TO_WORKER__BODY_PING;
    message.ping = &body;
    child_send(slot->worker, &message, -1);
}

static void check_serving(struct worker_slot *slot, uint64_t elapsed_ms)
{
    const struct heartbeat *heartbeat = &slot->counters->heartbeat;
    struct watchdog_state *watchdog = &slot->watchdog;
    uint64_t longest_stall_ms = 0;

    update_stalls(watchdog, heartbeat, elapsed_ms);
    for (int i = 0; i < BEAT_COUNT; i++)
        longest_stall_ms = max_u64(longest_stall_ms, watchdog->stalled_ms[i]);
    if ((double)longest_stall_ms <= (double)supervisor.config.hang_timeout_ms +
                                        ESTIMATE_SLACK * heartbeat->max_estimate_ns / NS_PER_MS)
        send_ping(slot);
    else if (watchdog->stalled_ms[BEAT_OF_LOOP])
        kill_worker(slot, "stopped answering", false);
    else
        kill_worker(slot, "was stuck on work that did not finish", true);
}

/* A process that is caught in the driver outlasts SIGKILL, and holds the device meanwhile.
 * Restarting the daemon would not free it, and would interrupt the other devices' clients. */
static void check_dying(struct worker_slot *slot, uint64_t elapsed_ms)
{
    struct reason why;

    slot->watchdog.dying_ms += elapsed_ms;
    if (slot->watchdog.dying_ms <= supervisor.config.hang_timeout_ms || slot->state == SLOT_FAILED)
        return;
    child_kill(slot->worker);
    if (slot->watchdog.dying_ms <= 2 * supervisor.config.hang_timeout_ms)
        return;
    reason_set(&why,
               "its worker, process %d, does not end even when killed; the device may need a reset",
               child_pid(slot->worker));
    worker_slot_set_unusable(slot, why.text);
}

static void check_starting(struct worker_slot *slot, uint64_t elapsed_ms)
{
    slot->watchdog.starting_ms += elapsed_ms;
    if (slot->watchdog.starting_ms >
        max_u64(supervisor.config.hang_timeout_ms, MIN_START_TIMEOUT_MS))
        kill_worker(slot, "was stuck while starting", false);
}

/* Time is counted in ticks of this timer, so that a pause of the whole machine or cgroup is not
 * taken for a hang. */
static void on_timer(uv_timer_t *unused)
{
    uint64_t elapsed_ms = uv_timer_get_repeat(&timer);

    (void)unused;
    for (struct worker_slot *slot = devices.slots; slot < devices.slots + devices.count; slot++) {
        if (!slot->worker || slot->stopping)
            continue;
        if (slot->watchdog.kill_reason || !child_is_listening(slot->worker))
            check_dying(slot, elapsed_ms);
        else if (slot->state == SLOT_READY)
            check_serving(slot, elapsed_ms);
        else
            check_starting(slot, elapsed_ms);
    }
    systemd_notify_alive();
}

void watchdog_start(void)
{
    uint64_t shortest_ms =
        min_u64(supervisor.config.hang_timeout_ms, systemd_watchdog_timeout_ms());
    uint64_t interval_ms = max_u64(shortest_ms / CHECKS_PER_TIMEOUT, 1);

    if (!timer.loop) {
        uv_timer_init(&supervisor.loop, &timer);
        uv_unref((uv_handle_t *)&timer);
    }
    if (interval_ms == uv_timer_get_repeat(&timer))
        return;
    systemd_notify_alive();
    uv_timer_start(&timer, on_timer, interval_ms, interval_ms);
}
