#include "daemon/tuning/lull.h"

#include <inttypes.h>

#include "daemon/base/histogram.h"

#define LONGEST_NAP_NS (5 * NS_PER_MS)

static _Atomic uint64_t changes; /* odd while the device is busy */
static atomic_bool is_interrupted;

void lull_end(void)
{
    count_up(&changes, 1);
}

void lull_begin(void)
{
    count_up(&changes, 1);
}

bool lull_lasts(uint64_t lull)
{
    return changes == lull;
}

bool lull_is_on(void)
{
    return changes % 2 == 0;
}

static gemmd_status check_interruption(struct reason *why)
{
    if (is_interrupted)
        return REFUSE(why, GEMMD_CANCELLED, "tuning was stopped, to free its memory or the worker");
    return GEMMD_OK;
}

gemmd_status lull_sleep(int64_t ns, struct reason *why)
{
    struct timespec time = timespec_of_ns(ns);

    nanosleep(&time, NULL);
    return check_interruption(why);
}

/* The engine reads no clock for this, so a lull is timed from when the tuner first sees it. */
gemmd_status lull_await(struct patience patience, uint64_t *lull, struct reason *why)
{
    static uint64_t seen = 1;
    static int64_t seen_at_ns;
    int64_t nap_ns = (int64_t)min_u64((uint64_t)patience.quiet_ns / 2, LONGEST_NAP_NS);
    int64_t start_ns = monotonic_ns();

    TRY(check_interruption(why));
    for (int64_t now_ns = start_ns;; now_ns = monotonic_ns()) {
        *lull = changes;
        if (*lull != seen || *lull % 2)
            seen_at_ns = now_ns;
        seen = *lull;
        if (now_ns - seen_at_ns >= patience.quiet_ns)
            return GEMMD_OK;
        if (now_ns - start_ns > patience.most_waited_ns)
            return REFUSE(why, GEMMD_PENDING,
                          "clients have kept the device too busy for timing for %" PRId64 " s",
                          patience.most_waited_ns / NS_PER_S);
        TRY(lull_sleep(nap_ns, why));
    }
}

void lull_interrupt(bool is_set)
{
    is_interrupted = is_set;
}
