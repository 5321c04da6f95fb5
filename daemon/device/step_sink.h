/* Steps on their way to a stream slot. It is large, so each thread that feeds the device keeps one.
 */
#ifndef DAEMON_STEP_SINK_H
#define DAEMON_STEP_SINK_H

#include "daemon/device/device.h"

struct step_sink {
    struct steps steps;
    struct device *device;
    unsigned slot;
    unsigned step_count; /* that have been drained */
    gemmd_status status; /* after a failure, further steps are dropped */
    struct reason why;

    _Alignas(64) char upload[MAX_UPLOAD_BYTES];
    struct tensor_map_spec upload_maps[MAX_UPLOAD_MAPS];
};

void step_sink_begin(struct step_sink *sink, struct device *device, unsigned slot);

/* Nothing in a process can be trusted after its device has faulted, so these end it. */
void exit_if_lost(gemmd_status status, const struct reason *why);
void device_exit_if_faulted(struct device *device, unsigned slot);

#endif
