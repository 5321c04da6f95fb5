/* Which stream slot a request should take, and how long it would wait. Only the engine calls these.
 */
#ifndef DAEMON_PLACEMENT_H
#define DAEMON_PLACEMENT_H

#include "daemon/worker/requests/queue.h"

/* For a queue with a head. To keep its order it stays on one stream slot while it has work there,
 * and also for a graph, which was recorded for that stream slot. */
bool placement_has_room(const struct queue *queue);
bool placement_allows(unsigned slot, const struct queue *queue);

/* For a prepared head that there is room for. */
unsigned placement_pick(struct queue *queue);

/* Where a replay's short requests go. A graph is recorded for one stream slot, so each queue has a
 * home slot, which as few others share as can be. It may still have work elsewhere to follow. */
unsigned placement_home_slot(struct queue *queue);
void placement_leave_home_slot(struct queue *queue);

/* About how long the device will compute with what it has been given. */
double placement_backlog_ns(int64_t now_ns);

/* How much of that a queue's head waits for if it is short, or a graph. Other stream slots' graphs
 * do not count, since their kernels are short too and leave room beside them. */
double placement_short_backlog_ns(const struct queue *queue, int64_t now_ns);

#endif
