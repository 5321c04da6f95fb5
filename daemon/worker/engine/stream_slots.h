/* The work that is on the device. A stream slot is one in-order stream of the device. It has an
 * entry for each launch, and an entry is complete when the device has signalled its fence value:
 * a growing number that the device writes to host memory after the entry's steps. */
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
    uint64_t fence;      /* it is complete once the slot has signalled this value */
    uint64_t device_ns;  /* once it is complete, its part of the time that the slot was busy */
};

struct stream_slot {
    unsigned oldest, count; /* where its entries begin in the array, and how many there are */
    unsigned step_count;    /* the sum of its entries' */
    bool needs_fence;       /* it has been given steps since its last fence */
    /* The launch that is being made also signals the fence of the steps before it. */
    bool launch_signals_earlier_fence;
    unsigned entries_outside_graphs;    /* those that compute, and are not graphs */
    double computing_ns_outside_graphs; /* their part of computing_ns */
    double queued_ns;                   /* the sum of its entries' estimates */
    double unfenced_ns;                 /* the same, for the entries since its last fence */
    double uncharged_busy_ns; /* device time that its next complete entries will be charged */
    double computing_ns;      /* the part of queued_ns that is not spent on transfers */
    int64_t last_progress_ns; /* when it last began or finished something */
    uint64_t weights;         /* if all its launches have the same stackable_weights, those */
    unsigned weight_launches; /* and how many launches that is */
    uint64_t last_fence;      /* the highest fence value that the device was told to signal */
    struct slot_entry entries[SLOT_CAPACITY]; /* a circular buffer */
};

/* Steps are added between these two, and slot_add() must follow. The second returns whether the
 * device took them. If `client_is_waiting` for them, the fence is set sooner, at some cost to
 * whatever follows. */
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
