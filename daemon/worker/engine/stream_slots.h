/* The work that is on the device. Each stream slot has a ring of entries, in the order of their
 * launch, and an entry is complete when the device has signalled its fence value. */
#ifndef DAEMON_STREAM_SLOTS_H
#define DAEMON_STREAM_SLOTS_H

#include "daemon/device/step_sink.h"
#include "daemon/worker/requests/queue.h"

/* Above a slot's depth, since a merged launch adds all its members at once. */
#define SLOT_CAPACITY 512

enum slot_entry_kind {
    ENTRY_REQUEST, /* a whole request, or the last of it */
    ENTRY_SLICE,   /* of a request that has more to come */
    ENTRY_GRAPH,   /* of a replay */
};

struct slot_entry {
    enum slot_entry_kind kind;
    unsigned step_count; /* that the device was given */
    struct request *request;
    struct graph *graph; /* with a reference; NULL in the other kinds, or if it was not launched */
    double estimate_ns;

    /* The slot sets these. */
    double computing_ns; /* the estimate, or 0 if transfers take the time */
    uint64_t fence;
    uint64_t device_ns; /* once it is complete, its part of the time that the slot was busy */
};

struct stream_slot {
    unsigned oldest, count, step_count;
    bool needs_fence, launch_signals_earlier_fence;
    unsigned entries_outside_graphs; /* entries that compute outside a graph */
    double computing_ns_outside_graphs;
    double queued_ns, unfenced_ns;
    double uncharged_busy_ns; /* that its entries have not yet been charged for */
    double computing_ns;      /* the part of the queued time that is not the bus's */
    int64_t last_progress_ns; /* when it last began or finished something */
    uint64_t last_fence;
    struct slot_entry entries[SLOT_CAPACITY];
};

/* Steps are added between these two, and slot_add() must follow. The second returns whether the
 * device took them. A fence is set sooner for steps that somebody `client_is_waiting` for, at some
 * cost to whatever follows. */
struct step_sink *slot_begin_launch(unsigned index, int64_t now_ns);
gemmd_status slot_end_launch(struct step_sink *sink, bool client_is_waiting, struct reason *why);

/* The entry completes with the steps that the slot has been given so far. A request that has failed
 * only takes its place in the order. The slot must have had room before the launch. */
void slot_add(unsigned index, const struct slot_entry *entry, int64_t now_ns);

/* Follows what was started with a fence. Fences cost time, so a run of short requests shares one.
 */
void slots_signal_fences(void);

/* Takes out the complete entries, and returns how many. They last until the next call. */
size_t slots_collect(const struct slot_entry **completed, int64_t now_ns);

bool slots_are_busy(void);

/* Whether several replays have lately been running side by side. */
bool slots_are_contended(void);

/* Ends the process if the device has faulted: nothing in it can be trusted after that. */
void slots_exit_if_faulted(void);

#endif
