/* Steps on their way to a lane. It is large, so each thread that feeds the device keeps one. */
#ifndef DAEMON_FEED_H
#define DAEMON_FEED_H

#include "daemon/device/device.h"

struct feed {
    struct steps steps;
    struct device *device;
    unsigned lane;
    unsigned step_count; /* that have been drained */
    gemmd_status status; /* after a failure, further steps are dropped */
    struct reason why;

    _Alignas(64) char upload[MAX_UPLOAD_BYTES];
    struct tensor_map_spec upload_maps[MAX_UPLOAD_MAPS];
};

void feed_begin(struct feed *feed, struct device *device, unsigned lane);

/* Nothing in a process can be trusted after its device has faulted, so these end it. */
void exit_if_lost(gemmd_status status, const struct reason *why);
void device_exit_if_faulted(struct device *device, unsigned lane);

#endif
