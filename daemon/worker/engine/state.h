/* All that the engine keeps, but for what belongs to one queue, client or plan. Only its own
 * thread touches it, except where a comment says otherwise. */
#ifndef DAEMON_ENGINE_STATE_H
#define DAEMON_ENGINE_STATE_H

#include <pthread.h>

#include "daemon/merging/merge.h"
#include "daemon/worker/engine/engine.h"
#include "daemon/worker/engine/stream_slots.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is only one */
struct engine {
    int64_t now_ns;     /* as last read, which is at least once in each pass of its loop */
    bool is_shared;     /* several clients have lately wanted the device */
    bool cancels_waits; /* it is stopping, and has waited long enough for gates and events */

    /* The queues. One that is on none of these lists is parked, and will ring its doorbell. */
    struct list active;        /* polled in every round */
    struct list runnable;      /* the active ones that have a head which may start */
    struct list blocked_users; /* see blocked.h */
    size_t queue_count;
    int64_t last_progress_ns, last_doorbell_poll_ns, last_blocked_poll_ns;

    /* What it shares with the loop thread. */
    pthread_t thread;
    int doorbell_epoll_fd; /* an epoll set */
    int wakeup_fd;         /* an eventfd in it, for notifications */
    uv_async_t *loop_wakeup;
    pthread_mutex_t lock; /* guards the notifications and the events */
    struct list notifications;
    struct engine_events events;
    atomic_bool has_notifications, should_stop;

    struct {
        uint64_t last_client;
        int64_t last_served_ns, shared_until_ns;
        bool expects_more;
        bool long_head_is_waiting; /* in this round */
    } scheduler;

    /* The stream slots. */
    unsigned busy_slots;                    /* a bit for each that has work */
    unsigned home_counts[MAX_STREAM_SLOTS]; /* of the queues whose home each is */
    uint64_t last_slot_beat;                /* for the heartbeat */
    int64_t apportioned_until_ns;           /* the busy ones have had their parts up to here */
    int64_t contended_until_ns;
    struct stream_slot slots[MAX_STREAM_SLOTS];
    struct slot_entry completed[MAX_STREAM_SLOTS * SLOT_CAPACITY];

    struct {
        /* The last to be given up is the next to be used, while it is still in the cache. */
        struct prepared *recycled[MAX_MERGED];
        unsigned recycled_count;

        /* A group's calls are too large for each queue to keep, so only the last one's are kept. */
        const struct queue *group_queue;
        struct call group[GEMMD_MAX_GROUP];
    } heads;

    struct {
        struct step_sink sink;
        /* They last as long as the process. Their address is 0 if the device does not merge. */
        struct allocation merge_areas;
        bool has_warned_of_staging;
        struct merge merge;
        struct call slice[GEMMD_MAX_GROUP];
    } launch;

    /* Replays and their graphs. */
    struct call replay_check_calls[GEMMD_MAX_GROUP];
    atomic_uint unbuilt_graphs; /* the reaper counts it down */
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
