/* What each lane holds. lanes.c keeps it, and lane_choice.c reads it. */
#ifndef DAEMON_LANE_TABLE_H
#define DAEMON_LANE_TABLE_H

#include "daemon/device/device.h"
#include "daemon/worker/requests/request.h"

struct lane {
    struct list requests;
    unsigned count, step_count;
    bool needs_mark, brings_mark;
    unsigned loose_count; /* requests that compute outside a graph */
    double loose_ns;
    double queued_ns, unmarked_ns;
    double busy_ns;      /* that its requests have not yet been charged for */
    double computing_ns; /* the part of the queued time that is not the bus's */
    int64_t moved_ns;    /* when it last began or finished something */
    uint64_t last_mark;
};

extern struct lane lanes[MAX_LANES];
extern unsigned busy_lanes; /* a bit for each that has requests */

#define FOR_EACH_BUSY_LANE(index)                                                 \
    for (unsigned left_##index = busy_lanes, index;                               \
         left_##index && ((index) = (unsigned)__builtin_ctz(left_##index), true); \
         left_##index &= left_##index - 1)

static inline struct request *oldest_of(const struct lane *lane)
{
    return CONTAINER_OF(lane->requests.next, struct request, node);
}

#endif
