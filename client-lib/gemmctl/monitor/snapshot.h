/* What the daemon reports at one moment, and what has happened between two. */
#ifndef GEMMCTL_SNAPSHOT_H
#define GEMMCTL_SNAPSHOT_H

#include "client-lib/gemmctl/base/ask.h"

enum listed {
    LIST_CLIENTS = 1 << 0,
    LIST_PROBLEMS = 1 << 1,
    LIST_BUFFERS = 1 << 2,
};

struct device_snapshot {
    const char *name;
    Gemmd__DeviceReport *report;
    Gemmd__Activity *activity; /* empty if the device has no worker to ask */
    Gemmd__Reply *reply;       /* holds the activity */
};

struct snapshot {
    Gemmd__Report *report;
    Gemmd__Reply *reply;
    struct device_snapshot *devices; /* all, or the one that --device names */
    size_t count;
    int64_t taken_ns;
    double interval_s; /* that its totals cover; 0: all the time since the daemon started */
};

#define FOR_EACH_DEVICE(device, snapshot)                              \
    for (const struct device_snapshot *(device) = (snapshot)->devices; \
         (device) < (snapshot)->devices + (snapshot)->count; (device)++)

/* With at most `max_count` of each of the `listed` things on each device. */
struct snapshot snapshot_take(unsigned listed, uint32_t max_count);

/* Like `now`, but with only the growth of each total, and its lists in the order of that. */
struct snapshot snapshot_since(const struct snapshot *now, const struct snapshot *before);

void snapshot_free(struct snapshot *snapshot);

#endif
