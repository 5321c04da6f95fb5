#include "daemon/tuning/idle_period.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "daemon/device/busy.h"
#include "proto/base/util.h"

#define MAX_SLEEP_NS (5 * NS_PER_MS)

static atomic_bool is_interrupted;

bool idle_period_lasts(uint64_t idle_period)
{
    return device_busy_changes() == idle_period;
}

static gemmd_status check_interruption(struct reason *why)
{
    if (is_interrupted)
        return REFUSE(why, GEMMD_CANCELLED, "tuning was stopped, to free its memory or the worker");
    return GEMMD_OK;
}

gemmd_status idle_period_sleep(int64_t ns, struct reason *why)
{
    struct timespec time = timespec_of_ns(ns);

    nanosleep(&time, NULL);
    return check_interruption(why);
}

/* The engine reads no clock for this, so an idle period is timed from when the tuner first sees it.
 */
gemmd_status idle_period_await(struct wait_limits wait_limits, uint64_t *idle_period,
                               struct reason *why)
{
    static uint64_t seen = 1;
    static int64_t seen_at_ns;
    int64_t nap_ns = (int64_t)min_u64((uint64_t)wait_limits.quiet_ns / 2, MAX_SLEEP_NS);
    int64_t start_ns = monotonic_ns();

    TRY(check_interruption(why));
    for (int64_t now_ns = start_ns;; now_ns = monotonic_ns()) {
        *idle_period = device_busy_changes();
        if (*idle_period != seen || *idle_period % 2)
            seen_at_ns = now_ns;
        seen = *idle_period;
        if (now_ns - seen_at_ns >= wait_limits.quiet_ns)
            return GEMMD_OK;
        if (now_ns - start_ns > wait_limits.max_waited_ns)
            return REFUSE(why, GEMMD_PENDING,
                          "clients have kept the device too busy for timing for %" PRId64 " s",
                          wait_limits.max_waited_ns / NS_PER_S);
        TRY(idle_period_sleep(nap_ns, why));
    }
}

void idle_period_interrupt(bool is_set)
{
    is_interrupted = is_set;
}
