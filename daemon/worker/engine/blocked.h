/* The queues whose heads have waited a while for a gate or an event. A gate rings no doorbell, so
 * they must be polled, but only a few of each user's at a time: one user's many queues then delay
 * neither other users' requests nor their gates. The engine calls these. */
#ifndef DAEMON_BLOCKED_H
#define DAEMON_BLOCKED_H

#include "daemon/worker/requests/queue.h"

/* Moves the queue's active_node here from the list that it is on. */
void blocked_add(struct queue *queue);

bool blocked_is_empty(void);

/* Polls the next few of each user's. Those whose wait is over, or that have new entries, move to
 * the end of `active`. Returns whether any did. */
bool blocked_poll(struct list *active, int64_t now_ns, bool cancels_waits);

#endif
