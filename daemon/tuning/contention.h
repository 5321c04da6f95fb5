/* The tuner's view of other programs on its GPU: it works only while they leave the GPU idle, and
 * learns whether they have run beside it. All of this is for the tuner's thread. */
#ifndef DAEMON_CONTENTION_H
#define DAEMON_CONTENTION_H

#include "daemon/device/device.h"
#include "daemon/tuning/idle_period.h"

/* Comes before each problem. */
void contention_begin(struct device *device);

/* As idle_period_await(), but also waits for other programs. The caller may then run one piece of
 * work. After GEMMD_PENDING, no time taken since contention_begin() can be trusted. */
gemmd_status contention_await(struct wait_limits wait_limits, uint64_t *idle_period,
                              struct reason *why);

/* After a piece of work: whether it had the device to itself. */
gemmd_status contention_check(bool *was_alone, struct reason *why);

/* Comes after a problem's last piece of work, and fails as contention_await() does. */
gemmd_status contention_end(struct wait_limits wait_limits, struct reason *why);

/* The failure for when other programs have left too little time. */
gemmd_status contention_refuse(struct reason *why);

#endif
