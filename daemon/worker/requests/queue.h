/* A client's queue: taking its requests in, in order, and telling it what became of them. */
#ifndef DAEMON_QUEUE_H
#define DAEMON_QUEUE_H

#include "daemon/worker/requests/waits.h"

#define QUEUE_DEPTH 256
#define RING_BYTES (64u << 10)

/* A submit that has been checked and has its solution, from then until it leaves its queue. */
struct prepared {
    struct call *call; /* the first, or NULL if it has nothing to write */
    struct choice choice;
    uint32_t generation; /* of the tuning results that the choice went by */
    bool is_long, is_sliced;
    struct call own_call; /* unless it is a group */
    struct slices slices;
};

/* What only the engine touches. */
struct queue_schedule {
    bool is_registered;
    struct list active_node;   /* on the list of active queues, or of blocked ones */
    struct request *head;      /* the next to launch, once it has been taken in */
    struct list runnable_node; /* on the list of those that have one which may start */
    struct prepared *prepared; /* of the head, or NULL */
    struct request *replay;    /* whose parts are the heads for now */
    struct graph *graph; /* with a reference: its next part. The head is then the replay itself. */
    struct failed_spans failures;
    uint64_t counted_in_depth; /* of those taken, into the queue depth */
    int64_t last_busy_ns;
    unsigned slot, in_flight;
    bool has_home;
    unsigned home_slot;
    uint64_t stopped_by;           /* a failed ticket that the client has not seen yet, or 0 */
    struct list notification_node; /* under the engine's lock */
};

struct queue {
    struct object object;
    struct client *client;
    struct ring *ring; /* NULL: submits come over the socket */
    int doorbell;
    bool is_spare; /* its connection has paid for it */

    /* Changed under the client's lock. The ring's own indices are never read back. */
    struct list client_node;
    struct list queued_requests;
    atomic_uint queued_count;
    _Atomic uint64_t ring_read_position;
    _Atomic uint64_t taken_count;
    atomic_bool closed; /* it takes no more */
    atomic_bool paused; /* it takes none yet */
    uint64_t taken_bytes;
    _Atomic uint64_t
        charged_request_bytes; /* that its unfinished requests may take, as they are charged for */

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

/* Any thread may ask. */
uint64_t queue_unfinished(const struct queue *queue);

/* The rest are the engine's. */
bool queue_has_work(const struct queue *queue);
bool queue_has_more_behind_head(const struct queue *queue); /* behind its head */
bool queue_has_ring_entries(const struct queue *queue);     /* on its ring */
void queue_prefetch(const struct queue *queue);
void queue_take_in(struct queue *queue, int64_t now_ns);

/* Adds to the device's queue depth, whichever thread took the requests in. So the depth has one
 * writer, and needs no atomic addition. */
void queue_update_depth_counter(struct queue *queue);

/* Takes the oldest that has been taken in, or is on the ring. NULL if there is none. */
struct request *queue_next_request(struct queue *queue, int64_t now_ns);

/* Asks for the doorbell. False if work has come meanwhile. */
bool queue_park(struct queue *queue);
void queue_unpark(struct queue *queue);

/* A finished request goes through these in turn. The second says so on the ring if there is one,
 * and the third needs one. */
void queue_count_finished(struct queue *queue, const struct request *request);
void queue_write_result_to_ring(struct queue *queue, const struct request *request);
void queue_wake_client(struct queue *queue, uint64_t ticket);

#endif
