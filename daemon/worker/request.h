/* One submit, from the ring or the socket, on its way through the device. */
#ifndef DAEMON_REQUEST_H
#define DAEMON_REQUEST_H

#include "daemon/worker/buffer.h"
#include "daemon/worker/plan.h"
#include "proto/ring.h"

/* An argument with its handle resolved. */
struct held_arg {
    gemmd_arg_kind kind;
    uint32_t key;
    struct object *object; /* an operand's buffer, or the plan of a group's next product */
    uint64_t value;
};

struct request {
    struct list node;
    struct queue *queue;
    uint64_t ticket; /* for a submit over the socket, the id of its message */
    uint64_t seen_failure;

    struct slices *slices; /* if it is run in slices */
    struct request *whole; /* of one that only stands in for such a slice */
    uint64_t earlier_slices_ns;
    bool is_group, is_on_the_bus;

    uint64_t mark;       /* it has finished when its lane reaches this */
    unsigned step_count; /* that the device was given */
    double estimate_ns, flops;
    int64_t arrived_ns;
    uint64_t device_ns; /* its share of the time that its lane was busy */
    struct problem_ref problem;
    struct probes *probes; /* if it is being checked for NaN and Inf */
    gemmd_status status;
    struct reason why;

    struct plan *plan;
    size_t arg_count;
    struct held_arg args[];
};

/* Resolves the handles, under the client's lock. A mistake becomes the request's status, to be
 * reported in its turn. NULL only if memory ran out. */
struct request *request_create(const struct client *client, uint64_t plan,
                               const struct ring_arg *args, size_t arg_count);

/* Checks it into `calls`, which has room for one, or for a group GEMMD_MAX_GROUP. *first is the
 * first that has something to write, or NULL. */
gemmd_status request_bind(struct request *request, struct call *calls, struct call **first);

void request_free(struct request *request);

#endif
