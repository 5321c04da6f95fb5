/* This folder holds what clients make and submit.
 *
 * A plan (plan.h) is a checked problem with its options. A queue (queue.h) takes in entries from
 * its shared-memory ring or from the socket, and reports their results in the same order. Each
 * entry becomes a request, which holds a reference to everything that it names, so a client may
 * release those at once. A request is a submit of a plan, a replay of a recorded sequence
 * (sequence.h), or a wait for another queue or for a gate (waits.h). request_bind.c checks a
 * submit's operands against their buffers and turns it into calls. Nothing here launches work or
 * decides its order: the engine does. */
#ifndef DAEMON_REQUEST_H
#define DAEMON_REQUEST_H

#include "daemon/worker/memory/buffer.h"
#include "daemon/worker/requests/plan.h"
#include "proto/ring.h"
#include "proto/words.h"

/* An argument with its handle resolved. */
struct held_arg {
    gemmd_arg_kind kind;
    uint32_t key;
    struct object *object; /* an operand's buffer, or the plan of a group's next product */
    uint64_t value;
    uint32_t variable; /* of that kind of argument */
};

struct request {
    enum ring_entry_kind kind;
    struct list node;
    struct queue *queue;
    uint64_t ticket; /* for a submit over the socket, the id of its message */
    uint64_t seen_failure;
    size_t bytes; /* that its queue is charged for */

    struct request *whole;                 /* the replay that it is a part of */
    struct graph_cache_entry *cache_entry; /* of a replay, if it has had these bindings before */
    unsigned checked_parts, next_part, one_by_one_until; /* a replay's place in its sequence */
    bool is_group, is_transfer_bound;
    bool is_over_limit; /* it only reports that its queue had no room for the real one */

    double flops;
    int64_t arrived_ns;
    uint64_t device_ns; /* with that of its slices or parts */
    struct problem_ref problem;
    struct scans *scans; /* if it is being checked for NaN and Inf */
    gemmd_status status;
    struct reason why;

    /* By its kind, it has one of these or none. */
    struct plan *plan;
    struct sequence *sequence;
    struct queue *awaited;

    size_t arg_count;
    struct held_arg args[];
};

static inline size_t request_bytes(size_t arg_count)
{
    return sizeof(struct request) + arg_count * sizeof(struct held_arg);
}

/* Resolves the handles, under the client's lock. A mistake becomes the request's status, to be
 * reported in its turn. NULL only if memory ran out. */
struct request *request_create(const struct client *client, enum ring_entry_kind kind,
                               uint64_t subject, const struct ring_arg *args, size_t arg_count);

/* Likewise for a submit that goes into a sequence, and so may have variables. */
struct request *request_create_recorded(const struct client *client, uint64_t plan,
                                        const struct ring_arg *args, size_t arg_count);

extern const struct vocabulary *const keys_of_kind[GEMMD_ARG_SIZE + 1];

/* What a variable with this key stands for: an operand, a scalar or a size. 0 if none. */
gemmd_arg_kind kind_of_key(uint32_t key);

/* Checks it into `calls`, which has room for one, or for a group GEMMD_MAX_GROUP. *first is the
 * first that has something to write, or NULL. */
gemmd_status request_bind(struct request *request, struct call *calls, struct call **first);

/* Likewise for a request that has passed once. It leaves out the search for overlaps, whose time
 * grows with the square of a group's size. */
gemmd_status request_bind_again(struct request *request, struct call *calls, struct call **first);

/* Binds it, notes its problem and its work, and chooses a solution if there is a first call. Only
 * the engine may. */
gemmd_status request_prepare(struct request *request, struct call *calls, struct call **first,
                             struct choice *choice);

/* Books a finished request to its device, its client and its problem. */
void usage_book(const struct request *request, struct usage *usage, int64_t now_ns);

/* Lets go of what its arguments name. */
void request_drop_args(struct request *request);
void request_free(struct request *request);

#endif
