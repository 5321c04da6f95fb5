/* What each stream slot holds. stream slots.c keeps it, and lane_choice.c reads it. */
#ifndef DAEMON_SLOT_TABLE_H
#define DAEMON_SLOT_TABLE_H

#include "daemon/device/device.h"
#include "daemon/worker/requests/request.h"

struct stream_slot {
    struct list requests;
    unsigned count, step_count;
    bool needs_fence, carries_fence;
    unsigned ungraphed_count; /* requests that compute outside a graph */
    double ungraphed_ns;
    double queued_ns, unfenced_ns;
    double busy_ns;      /* that its requests have not yet been charged for */
    double computing_ns; /* the part of the queued time that is not the bus's */
    int64_t moved_ns;    /* when it last began or finished something */
    uint64_t last_fence;
};

extern struct stream_slot slots[MAX_STREAM_SLOTS];
extern unsigned busy_slots; /* a bit for each that has requests */

#define FOR_EACH_BUSY_SLOT(index)                                                 \
    for (unsigned left_##index = busy_slots, index;                               \
         left_##index && ((index) = (unsigned)__builtin_ctz(left_##index), true); \
         left_##index &= left_##index - 1)

static inline struct request *oldest_of(const struct stream_slot *slot)
{
    return CONTAINER_OF(slot->requests.next, struct request, node);
}

#endif
