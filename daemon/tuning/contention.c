/* There are two signs of another program. A probe, which is an empty kernel, ends late when the GPU
 * must first switch from another process or find room. Where processes run side by side it may slip
 * through, so there the driver's figure for utilisation is read too. That figure lags and includes
 * the tuner's own work, so the tuner stops while it reads it. */
#include "daemon/tuning/contention.h"

#include "daemon/base/log.h"
#include "daemon/device/busy.h"

/* Work starts after probes have been prompt for this long. */
#define QUIET_NS (50 * NS_PER_MS)
#define POLL_NS (5 * NS_PER_MS)

/* After a late probe the tuner pauses, and for longer while the other program goes on. A probe
 * costs a busy program about 0.3 ms, and a piece of work up to its own length, so these keep its
 * loss within about 2%. */
#define MIN_PAUSE_NS (250 * NS_PER_MS)
#define STEADY_PAUSE_NS (1 * NS_PER_S)
#define PAUSE_PER_WORK 50
#define MAX_PAUSE_NS (3 * NS_PER_S)

/* The utilisation is averaged over a window that is longer than the driver's own period. It is read
 * after this much work at the latest, and must then fall within the driver's lag. */
#define WINDOW_POLLS 50
#define IDLE_PERCENT 5
#define MAX_UNCONFIRMED_NS (200 * NS_PER_MS)
#define MAX_LAG_NS (1 * NS_PER_S)

static struct {
    struct device *device;
    uint64_t idle_period;
    int64_t work_began_ns;  /* 0: the last piece of work has been checked */
    int64_t unconfirmed_ns; /* of work since the utilisation was last idle */
    int64_t probed_ns, resume_ns;
    int64_t quiet_since_ns; /* 0: there has been no probe since the last pause */
    uint64_t pause_ns;      /* the last one; 0: the tuner has worked since */
} self;

gemmd_status contention_refuse(struct reason *why)
{
    return REFUSE(why, GEMMD_PENDING,
                  "another program is using the GPU, and the tuner gives way to it; try again when "
                  "it is idle");
}

static void give_way(int64_t work_ns)
{
    uint64_t waiting_ns = min_u64(max_u64(2 * self.pause_ns, MIN_PAUSE_NS), STEADY_PAUSE_NS);

    if (!self.pause_ns)
        log_line(LEVEL_DEBUG, "the tuner waits, since another program is using the GPU");
    self.pause_ns = max_u64(waiting_ns, min_u64((uint64_t)work_ns * PAUSE_PER_WORK, MAX_PAUSE_NS));
    self.resume_ns = monotonic_ns() + (int64_t)self.pause_ns;
    self.quiet_since_ns = 0;
}

/* A probe that a client's work may have delayed counts as prompt. */
static gemmd_status probe(bool *is_late, struct reason *why)
{
    *is_late = false;
    if (idle_period_lasts(self.idle_period))
        TRY(self.device->ops->probe(self.device, is_late, why));
    *is_late &= idle_period_lasts(self.idle_period);
    self.probed_ns = monotonic_ns();
    return GEMMD_OK;
}

gemmd_status contention_check(bool *was_alone, struct reason *why)
{
    int64_t work_ns = monotonic_ns() - self.work_began_ns;
    bool is_late = false;

    if (self.work_began_ns) {
        self.work_began_ns = 0;
        self.unconfirmed_ns += work_ns;
        TRY(probe(&is_late, why));
    }
    if (is_late)
        give_way(work_ns);
    *was_alone = !is_late;
    return GEMMD_OK;
}

/* The share of the time in which clients had work is taken off. */
static gemmd_status watch_utilisation(bool *is_idle, struct reason *why)
{
    int excess = 0;

    for (int i = 0; i < WINDOW_POLLS; i++) {
        int percent = self.device->ops->utilisation(self.device);

        if (percent == UTILISATION_UNKNOWN)
            break;
        excess += percent - (device_is_idle() ? 0 : 100);
        TRY(idle_period_sleep(POLL_NS, why));
    }
    *is_idle = excess <= IDLE_PERCENT * WINDOW_POLLS;
    return GEMMD_OK;
}

static gemmd_status await_idle_utilisation(struct wait_limits wait_limits, struct reason *why)
{
    int64_t deadline_ns =
        monotonic_ns() + (self.unconfirmed_ns ? MAX_LAG_NS : wait_limits.max_waited_ns);
    bool is_idle, is_last;

    self.unconfirmed_ns = 0;
    do {
        is_last = monotonic_ns() > deadline_ns;
        TRY(watch_utilisation(&is_idle, why));
    } while (!is_idle && !is_last);
    if (is_idle)
        return GEMMD_OK;
    give_way(0);
    return contention_refuse(why);
}

/* The first probe after a pause is late if anything at all has run meanwhile, or if the GPU has
 * gone to sleep, so it only starts the count. */
static gemmd_status look_for_quiet(struct wait_limits wait_limits, bool *is_quiet,
                                   struct reason *why)
{
    bool is_first = !self.quiet_since_ns, is_late;

    if (is_first || self.unconfirmed_ns > MAX_UNCONFIRMED_NS)
        TRY(await_idle_utilisation(wait_limits, why));
    TRY(idle_period_await(wait_limits, &self.idle_period, why));
    TRY(probe(&is_late, why));
    if (is_first)
        self.quiet_since_ns = self.probed_ns;
    else if (is_late)
        give_way(0);
    *is_quiet = self.quiet_since_ns && self.probed_ns - self.quiet_since_ns >= QUIET_NS;
    return GEMMD_OK;
}

void contention_begin(struct device *device)
{
    self.device = device;
    self.work_began_ns = self.unconfirmed_ns = 0;
    if (monotonic_ns() - self.probed_ns > MIN_PAUSE_NS)
        self.quiet_since_ns = 0;
}

gemmd_status contention_await(struct wait_limits wait_limits, uint64_t *idle_period,
                              struct reason *why)
{
    int64_t deadline_ns = monotonic_ns() + wait_limits.max_waited_ns;
    bool was_alone, is_quiet = false;

    if (!self.device->ops->probe)
        return idle_period_await(wait_limits, idle_period, why);
    TRY(contention_check(&was_alone, why));
    for (;;) {
        if (monotonic_ns() >= self.resume_ns)
            TRY(look_for_quiet(wait_limits, &is_quiet, why));
        if (is_quiet)
            break;
        if (monotonic_ns() > deadline_ns && self.pause_ns)
            return contention_refuse(why);
        TRY(idle_period_sleep(POLL_NS, why));
    }
    self.pause_ns = 0;
    self.work_began_ns = monotonic_ns();
    *idle_period = self.idle_period;
    return GEMMD_OK;
}

gemmd_status contention_end(struct wait_limits wait_limits, struct reason *why)
{
    return self.unconfirmed_ns ? await_idle_utilisation(wait_limits, why) : GEMMD_OK;
}
