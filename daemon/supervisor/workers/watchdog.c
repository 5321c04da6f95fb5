#include "daemon/supervisor/workers/watchdog.h"

#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/devices.h"

#define LOOKS_PER_TIMEOUT 4

/* Beyond hang_timeout, work may take this many times its estimate: other programs may be using the
 * device, and the cost model is rough for rare problems. */
#define ESTIMATE_SLACK 50

/* The driver may have to compile every kernel for a GPU that is newer than this release. */
#define LEAST_START_MS 240000

static uv_timer_t timer;

static void condemn(struct post *post, const char *verdict, bool blames_device)
{
    log_line(LEVEL_ERROR, "%s: the worker %s; killing it (see hang_timeout)", post->name, verdict);
    post->watch.verdict = verdict;
    post->watch.blames_device = blames_device;
    child_kill(post->worker);
}

static void note_signs(struct watch *watch, const struct heartbeat *heartbeat, uint64_t passed_ms)
{
    for (int i = 0; i < BEAT_COUNT; i++) {
        uint64_t sign = heartbeat->beats[i];
        bool is_idle = i >= BEAT_OF_STREAM && !sign;

        watch->still_ms[i] =
            sign == watch->beats[i] && !is_idle ? watch->still_ms[i] + passed_ms : 0;
        watch->beats[i] = sign;
    }
}

static void poke(struct post *post)
{
    Control__Ping body = CONTROL__PING__INIT;
    Control__ToWorker order = CONTROL__TO_WORKER__INIT;

    order.body_case = CONTROL__TO_WORKER__BODY_PING;
    order.ping = &body;
    child_send(post->worker, &order, -1);
}

static void look_at_serving(struct post *post, uint64_t passed_ms)
{
    const struct heartbeat *heartbeat = &post->counters->heartbeat;
    struct watch *watch = &post->watch;
    uint64_t stillest_ms = 0;

    note_signs(watch, heartbeat, passed_ms);
    for (int i = 0; i < BEAT_COUNT; i++)
        stillest_ms = max_u64(stillest_ms, watch->still_ms[i]);
    if ((double)stillest_ms <= (double)supervisor.config.hang_timeout_ms +
                                   ESTIMATE_SLACK * heartbeat->longest_ns / NS_PER_MS)
        poke(post);
    else if (watch->still_ms[BEAT_OF_LOOP])
        condemn(post, "stopped answering", false);
    else
        condemn(post, "was stuck on work that did not finish", true);
}

/* A process that is caught in the driver outlasts SIGKILL, and holds the device meanwhile.
 * Restarting the daemon would not free it, and would interrupt the other devices' clients. */
static void look_at_dying(struct post *post, uint64_t passed_ms)
{
    struct reason why;

    post->watch.dying_ms += passed_ms;
    if (post->watch.dying_ms <= supervisor.config.hang_timeout_ms || post->state == POST_FAILED)
        return;
    child_kill(post->worker);
    if (post->watch.dying_ms <= 2 * supervisor.config.hang_timeout_ms)
        return;
    reason_set(&why,
               "its worker, process %d, does not end even when killed; the device may need a reset",
               child_pid(post->worker));
    post_set_unusable(post, why.text);
}

static void look_at_starting(struct post *post, uint64_t passed_ms)
{
    post->watch.starting_ms += passed_ms;
    if (post->watch.starting_ms > max_u64(supervisor.config.hang_timeout_ms, LEAST_START_MS))
        condemn(post, "was stuck while starting", false);
}

/* Time is counted in looks, so that a pause of the whole machine or cgroup condemns nobody. */
static void on_timer(uv_timer_t *unused)
{
    uint64_t passed_ms = uv_timer_get_repeat(&timer);

    (void)unused;
    for (struct post *post = devices.posts; post < devices.posts + devices.count; post++) {
        if (!post->worker || post->stopping)
            continue;
        if (post->watch.verdict || !child_is_listening(post->worker))
            look_at_dying(post, passed_ms);
        else if (post->state == POST_READY)
            look_at_serving(post, passed_ms);
        else
            look_at_starting(post, passed_ms);
    }
    manager_tell_alive();
}

void watchdog_start(void)
{
    uint64_t shortest_ms = min_u64(supervisor.config.hang_timeout_ms, manager_patience_ms());
    uint64_t interval_ms = max_u64(shortest_ms / LOOKS_PER_TIMEOUT, 1);

    if (!timer.loop) {
        uv_timer_init(&supervisor.loop, &timer);
        uv_unref((uv_handle_t *)&timer);
    }
    if (interval_ms == uv_timer_get_repeat(&timer))
        return;
    manager_tell_alive();
    uv_timer_start(&timer, on_timer, interval_ms, interval_ms);
}
