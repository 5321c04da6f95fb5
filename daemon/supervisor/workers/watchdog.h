/* Notices a worker that has stopped getting on, and kills it, so that it is replaced like any other
 * that dies. It also tells systemd's watchdog that the supervisor itself is well. */
#ifndef DAEMON_WATCHDOG_H
#define DAEMON_WATCHDOG_H

#include <stdbool.h>

#include "daemon/base/heartbeat.h"

/* What has been seen of one worker. All zeros is a new one. */
struct watchdog_state {
    uint64_t beats[BEAT_COUNT], stalled_ms[BEAT_COUNT];
    uint64_t starting_ms, dying_ms;
    const char *kill_reason; /* why it was killed */
    bool blames_device;
};

/* Call it again when hang_timeout has changed. */
void watchdog_start(void);

#endif
