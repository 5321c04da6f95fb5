/* All that the engine keeps, but for what belongs to one queue, client or plan. Only its own
 * thread touches it, except where a comment says otherwise. */
#ifndef DAEMON_ENGINE_STATE_H
#define DAEMON_ENGINE_STATE_H

#include <pthread.h>

#include "daemon/merging/merge.h"
#include "daemon/staging/pipeline.h"
#include "daemon/worker/engine/engine.h"
#include "daemon/worker/engine/stream_slots.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is only one */
struct engine {
    int64_t now_ns;     /* as last read, which is at least once in each pass of its loop */
    bool is_shared;     /* several clients have lately wanted the device */
    bool cancels_waits; /* it is stopping, and has waited long enough for gates and events */

    /* The queues. One that is on none of these lists is parked, and will ring its doorbell. */
    struct list active;         /* polled in every round */
    struct list runnable;       /* the active ones whose head waits for no gate or event */
    struct list blocked_users;  /* the users who have blocked queues (blocked.h) */
    size_t queue_count;         /* of those that are registered, parked ones too */
    unsigned busy_polled_count; /* the idle ones that are active since they should return soon */
    int64_t last_progress_ns;   /* when it last took in, launched or completed anything */
    int64_t last_doorbell_poll_ns, last_blocked_poll_ns;

    /* What it shares with the loop thread. */
    pthread_t thread;
    int doorbell_epoll_fd;       /* watches every registered queue's doorbell */
    int wakeup_fd;               /* an eventfd in that set, by which the loop wakes the engine */
    uv_async_t *loop_wakeup;     /* by which the engine wakes the loop */
    pthread_mutex_t lock;        /* guards the notifications and the events */
    struct list notifications;   /* the queues that engine_notify() was called for */
    struct engine_events events; /* what the loop has yet to collect */
    atomic_bool has_notifications, should_stop;

    struct {
        uint64_t last_client;      /* the ID of the last client to have had a runnable queue, */
        int64_t last_served_ns;    /* and when that was */
        int64_t shared_until_ns;   /* is_shared holds until then */
        bool expects_more;         /* a queue of the last round still has work */
        bool long_head_is_waiting; /* in this round, for the device's backlog to drain */
    } scheduler;

    /* As of the last round that had a product on large published weights. */
    struct {
        unsigned queues;            /* the busy ones that have lately had such a product */
        uint64_t returning_weights; /* of one that has just been answered, or 0 */
    } stacking;

    /* The stream slots. */
    unsigned busy_slots;                    /* a bit for each that has work */
    unsigned home_counts[MAX_STREAM_SLOTS]; /* how many queues have each as their home slot */
    uint64_t last_slot_beat;                /* the last value given to a slot's heartbeat */
    int64_t apportioned_until_ns;           /* time up to here is divided among the busy ones */
    int64_t contended_until_ns;             /* slots_are_contended() holds until then */
    struct stream_slot slots[MAX_STREAM_SLOTS];
    struct slot_entry completed[MAX_STREAM_SLOTS * SLOT_CAPACITY]; /* for slots_collect() */

    struct {
        /* Unused ones, which save a malloc(). The newest goes first, while it is still cached. */
        struct prepared *recycled[MAX_MERGED];
        unsigned recycled_count;

        /* A group's calls are too large for each queue to keep, so only the last one's are kept. */
        const struct queue *group_queue; /* whose head these calls belong to */
        struct call group[GEMMD_MAX_GROUP];
    } heads;

    struct {
        struct step_sink sink; /* passes the steps of the current launch to the device */
        /* Device memory for merged launches, with an area for each stream slot. It lasts as long as
         * the process. Its address is 0 if the device does not merge. */
        struct allocation merge_areas;
        struct allocation partial_sums_memory; /* for a product that is cut along k */
        struct held_area partial_sums, staging;
        struct partition partition; /* of the part that is being launched, if that is staged */
        struct pipeline pipeline;   /* of the queue that holds the staging memory */
        bool pipeline_is_last_part; /* of its request */
        bool has_warned_of_staging;
        struct merge merge;                 /* the merged launch that is being made */
        struct call slice[GEMMD_MAX_GROUP]; /* the calls of the slice that is being launched */
    } launch;

    /* Replays and their graphs. */
    struct call replay_check_calls[GEMMD_MAX_GROUP]; /* scratch, for checking a replay's part */
    atomic_uint unbuilt_graphs; /* recorded, and waiting for the reaper, which counts it down */

    /* Collects a part's steps into the graph that is being recorded, instead of launching them. */
    struct {
        struct steps steps;
        struct graph *graph;
        bool has_unsuitable_step; /* that a graph cannot hold */
        _Alignas(64) char upload[MAX_UPLOAD_BYTES];
        struct tensor_map_spec upload_maps[MAX_UPLOAD_MAPS];
    } recorder;
};

extern struct engine engine;

#define FOR_EACH_BUSY_SLOT(index)                                                 \
    for (unsigned left_##index = engine.busy_slots, index;                        \
         left_##index && ((index) = (unsigned)__builtin_ctz(left_##index), true); \
         left_##index &= left_##index - 1)

void engine_state_init(void);

#endif
