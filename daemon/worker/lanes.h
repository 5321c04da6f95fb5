/* The requests that are on the device, lane by lane. Only the engine calls these. */
#ifndef DAEMON_LANES_H
#define DAEMON_LANES_H

#include "daemon/worker/queue.h"

void lanes_init(void);

/* Finds the queue a lane with room. To keep its order it stays on one while it has work there. */
bool lanes_admit(struct queue *queue);

/* A request that has already failed only takes its place in the order. */
void lanes_start(struct request *request, int64_t now_ns);

/* Follows what was started with a mark. Marks cost time, so a run of short requests shares one. */
void lanes_mark(void);

/* Moves finished requests to the list, each with its device time. */
void lanes_collect(struct list *finished, int64_t now_ns);

bool lanes_are_busy(void);

/* Ends the process if the device has faulted: nothing in it can be trusted after that. */
void lanes_check(void);

#endif
