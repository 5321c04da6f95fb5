/* The requests that are on the device, stream slot by stream slot. Only the engine calls these. */
#ifndef DAEMON_STREAM_SLOTS_H
#define DAEMON_STREAM_SLOTS_H

#include "daemon/device/step_sink.h"
#include "daemon/worker/requests/queue.h"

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

void slots_init(void);

/* Steps are added between these two, and slot_add() must follow. The second returns whether the
 * device took them. A fence is set sooner for steps that somebody `is_waiting` for, at some cost to
 * whatever follows. */
struct step_sink *slot_begin_launch(unsigned index, int64_t now_ns);
gemmd_status slot_end_launch(struct step_sink *sink, bool is_waiting, struct reason *why);

/* It finishes with the steps that the stream slot has been given so far. One that has failed only
 * takes its place in the order. */
void slot_add(struct request *request, unsigned index, int64_t now_ns);

/* Follows what was started with a fence. Fences cost time, so a run of short requests shares one.
 */
void slots_signal_fences(void);

/* Moves finished requests to the list, each with its device time. */
void slots_collect(struct list *finished, int64_t now_ns);

bool slots_are_busy(void);

/* Ends the process if the device has faulted: nothing in it can be trusted after that. */
void slots_exit_if_faulted(void);

#endif
