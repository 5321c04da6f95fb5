/* A queue's head: the request, or the part of a replay, that it launches next. Only the engine
 * calls these. */
#ifndef DAEMON_HEAD_H
#define DAEMON_HEAD_H

#include "daemon/worker/requests/queue.h"

/* Makes the next request the head, if there is one and it is ready. */
void head_take(struct queue *queue, int64_t now_ns);

/* The head has gone into a stream slot. */
void head_pass(struct queue *queue);

#endif
