/* Putting the request at the head of a queue on the device: alone, a slice of it, or merged with
 * others. Only the engine calls these. */
#ifndef DAEMON_LAUNCH_H
#define DAEMON_LAUNCH_H

#include "daemon/worker/requests/queue.h"

/* The longest that a request should hold a GPU beside other clients. */
#define SHARED_SLICE_NS 260e3

gemmd_status launch_init(struct reason *why);

/* Launches the heads of these queues, up to MAX_MERGED of them, in their order and as far as
 * `may_launch` allows. One that can share an earlier one's launch does so in any case. `is_shared`
 * says that several clients want the device. */
void launch_heads(struct queue *const *queues, unsigned count, bool is_shared, int64_t now_ns,
                  bool (*may_launch)(const struct queue *queue));

#endif
