/* The tuner's view of the clients: it works only in the idle periods between their requests. */
#ifndef DAEMON_IDLE_PERIOD_H
#define DAEMON_IDLE_PERIOD_H

#include <stdbool.h>

#include "proto/base/reason.h"

struct wait_limits {
    int64_t quiet_ns;      /* an idle period must have lasted this long */
    int64_t max_waited_ns; /* for one */
};

/* Gives the idle period's number. GEMMD_PENDING if none comes in time, and GEMMD_CANCELLED after
 * idle_period_interrupt(). */
gemmd_status idle_period_await(struct wait_limits wait_limits, uint64_t *idle_period,
                               struct reason *why);

bool idle_period_lasts(uint64_t idle_period);

/* For a few milliseconds. GEMMD_CANCELLED after idle_period_interrupt(). */
gemmd_status idle_period_sleep(int64_t ns, struct reason *why);

/* While this is set, every wait ends at once. */
void idle_period_interrupt(bool is_set);

#endif
