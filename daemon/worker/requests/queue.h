/* A client's queue: taking its requests in, in order, and telling it what became of them. */
#ifndef DAEMON_QUEUE_H
#define DAEMON_QUEUE_H

#include "daemon/worker/requests/waits.h"

#define QUEUE_DEPTH 256
#define RING_BYTES (64u << 10)

/* What head_prepare() has worked out for a submit, which is kept until that is launched. */
struct prepared {
    struct call *call;    /* the first, or NULL if it has nothing to write */
    struct choice choice; /* its solution, and the estimate of its time */
    uint32_t generation;  /* of the tuning results that the choice went by */
    bool is_long;         /* its estimate is above LONG_REQUEST_NS (head.c) */
    bool is_sliced;       /* it is being launched a slice at a time */
    struct call own_call; /* what `call` points to, unless it is a group */
    struct slices slices; /* how it is cut, and which slice is next */
};

/* Device memory that one request at a time keeps from one of its launches to the next. */
struct held_area {
    const struct queue *holder; /* NULL: it is free */
};

/* For joining a queue's replays with others' (engine/join.h). */
struct queue_joining {
    struct list node; /* among the queues that wait for its replay's form, if is_waiting */
    bool is_waiting;
    bool is_member;              /* its head is a member of a join that is being launched */
    bool is_prompt;              /* its last replay came soon after the one before had finished */
    uint64_t awaited_round;      /* the round of a form in which its next replay is awaited, or 0 */
    int64_t ready_ns;            /* since when its replay could have run alone, or 0 */
    int64_t finished_ns, run_ns; /* when its last replay finished, and how long that had run */
};

/* The engine's state for one queue. No other thread touches it, but for notification_node. */
struct queue_schedule {
    bool is_registered;      /* the engine has a reference to the queue, and watches its doorbell */
    struct list active_node; /* on engine.active, or on its user's list of blocked queues */
    struct request *head;    /* the request that it launches next (engine/head.h), or NULL */
    struct list runnable_node; /* on engine.runnable, once the head waits for no gate or event */
    struct prepared *prepared; /* the head's calls and solution, or NULL */
    const struct held_area *awaited_area; /* what the head needs before it can go on, or NULL */
    struct request *replay; /* the replay whose parts are the heads for now, or NULL */
    /* The replay's next part if that is a graph, with a reference. The head is then the replay. */
    struct graph *graph;
    struct queue_joining joining;
    struct failed_spans failures; /* for other queues that await this one's requests */
    uint64_t counted_in_depth;    /* how much of taken_count the queue_depth counter includes */
    int64_t last_busy_ns;         /* when it last had work, which decides when it is parked */
    unsigned slot;                /* the stream slot that has its work, or last had it */
    unsigned in_flight; /* its entries in that slot plus the areas it holds, or its jobs */
    bool has_home;      /* home_slot has been chosen */
    unsigned home_slot; /* the stream slot that its replays use (engine/placement.h) */
    /* The ticket of a failure that the client has not seen yet, or 0. Requests are cancelled until
     * one carries this as its seen_failure. */
    uint64_t stopped_by;

    /* For the resident kernel (engine/resident.h). A queue never has jobs and entries at once. */
    unsigned job_shares; /* its unfinished jobs, each counted once for each of its teams */
    unsigned team;       /* the team that has them */
    bool has_wide_job;   /* it has one job instead, which several teams share */
    uint32_t last_resident_launch; /* the last launch of that kernel to get a job of it */

    /* For products on large published weights (engine/stacking.h). */
    uint64_t stackable_weights; /* their address, if its head in this round is one; or else 0 */
    int64_t stacks_until_ns;    /* until then it counts as having had one lately */
    bool failed_to_stack;       /* the last stack that it led left out some that were waiting */

    int64_t last_finished_ns;      /* when its last request finished */
    bool returns_soon;             /* its last pause was short, so it is polled through the next */
    struct list notification_node; /* on engine.notifications, under the engine's lock */
};

struct queue {
    struct object object;
    struct client *client;
    struct ring *ring; /* NULL: submits come over the socket */
    int doorbell;      /* the worker's end of the socket pair by which each side wakes the other */
    /* It is the connection's spare queue: the one that it may have beyond every limit, so that a
     * blocking call can always run. The connection was charged for it when it opened. */
    bool is_spare;

    /* Changed under the client's lock. The ring's own indices are never read back. */
    struct list client_node;             /* on client->queues, until it is closed */
    struct list queued_requests;         /* taken in, but not yet the head; the oldest first */
    atomic_uint queued_count;            /* the length of that list */
    _Atomic uint64_t ring_read_position; /* bytes of entries taken, ever; copied to ring->head */
    _Atomic uint64_t taken_count;        /* requests taken in, ever */
    atomic_bool closed;                  /* it takes no more requests */
    atomic_bool paused;                  /* it was restored, and takes none until the Resume */
    uint64_t taken_bytes;                /* the sum of request->bytes over all those taken in */
    /* The memory that its user has been charged for its unfinished requests. */
    _Atomic uint64_t charged_request_bytes;

    /* The engine writes these: as taken_count and taken_bytes, for the requests that finished. */
    _Atomic uint64_t finished_count, finished_bytes;
    struct queue_schedule schedule;
};

extern const struct object_class queue_class;

/* What a queue is charged, and so each connection for its spare one. */
extern const union charge queue_charge;

/* For a ring, `fds` receives the memory and the doorbell to give to the client. The first is -1 at
 * first, or the memory of a ring to restore. After a failure the caller closes it. */
gemmd_status queue_create(struct client *client, const Gemmd__CreateQueue *create, int fds[2],
                          struct queue **queue, struct reason *why);

/* These three need the client's lock. A broken rule is recorded as the client's violation. */
void queue_take_from_ring(struct queue *queue, int64_t now_ns);
void queue_add(struct queue *queue, struct request *request, int64_t now_ns);
void queue_close(struct queue *queue);

enum doorbell_state {
    DOORBELL_OPEN,
    DOORBELL_CLOSED,
    DOORBELL_VIOLATED /* it must not be read again, and the client's violation says why */
};

enum doorbell_state queue_drain_doorbell(struct queue *queue);

/* Any thread may ask. */
uint64_t queue_unfinished(const struct queue *queue);

/* The rest are the engine's. */
bool queue_has_work(const struct queue *queue); /* a head, or more behind it */
bool queue_has_more_behind_head(const struct queue *queue);
bool queue_has_ring_entries(const struct queue *queue);
void queue_prefetch(const struct queue *queue);

/* Takes the client's lock, and makes a request of each new entry on the ring. */
void queue_take_in(struct queue *queue, int64_t now_ns);

/* Adds to the device's queue depth, whichever thread took the requests in. So the depth has one
 * writer, and needs no atomic addition. */
void queue_update_depth_counter(struct queue *queue);

/* Takes the oldest that has been taken in, or is on the ring. NULL if there is none. */
struct request *queue_next_request(struct queue *queue, int64_t now_ns);

/* A parked queue is not polled, so this asks its client to ring the doorbell after a submit. False
 * if work has come meanwhile. */
bool queue_park(struct queue *queue);
void queue_unpark(struct queue *queue);

/* A finished request goes through these in turn. The second does nothing without a ring, and the
 * third needs one. */
void queue_count_finished(struct queue *queue, const struct request *request);
void queue_write_result_to_ring(struct queue *queue, const struct request *request);
void queue_wake_client(struct queue *queue, uint64_t ticket);

#endif
