/* When the products on the same large published weights are launched, and how many of them go in
 * one stack. If each went out as it came, they would finish one by one, and their clients would
 * never again be waiting together. Only the engine calls these.
 *
 * `queues` are those of a round, whose heads are prepared or have been launched. */
#ifndef DAEMON_STACKING_H
#define DAEMON_STACKING_H

#include "daemon/worker/requests/queue.h"

/* Sets each queue's `stackable_weights`. It comes before the other two in each round. */
void stacking_begin_round(struct queue *const *queues, unsigned count);

/* Whether the first queue's head should wait for more of its kind. It does so only while a launch
 * on its weights is running, or has just ended. */
bool stacking_must_wait(struct queue *const *queues, unsigned count);

/* Calls launch_heads(), but leaves out the queues that should go in the next stack. */
void stacking_launch(struct queue *const *queues, unsigned count, unsigned slot);

#endif
