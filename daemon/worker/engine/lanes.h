/* The requests that are on the device, lane by lane. Only the engine calls these. */
#ifndef DAEMON_LANES_H
#define DAEMON_LANES_H

#include "daemon/device/feed.h"
#include "daemon/worker/requests/queue.h"

void lanes_init(void);

/* Steps are added between these two. The second returns whether the device took them. A mark
 * is set sooner for steps that somebody `is_waiting` for, at some cost to whatever follows. */
struct feed *lanes_begin(unsigned index, int64_t now_ns);
gemmd_status lanes_end(struct feed *feed, bool is_waiting, struct reason *why);

/* It finishes with the steps that the lane has been given so far. One that has failed only takes
 * its place in the order. */
void lanes_add(struct request *request, unsigned index, int64_t now_ns);

/* Follows what was started with a mark. Marks cost time, so a run of short requests shares one. */
void lanes_mark(void);

/* Moves finished requests to the list, each with its device time. */
void lanes_collect(struct list *finished, int64_t now_ns);

bool lanes_are_busy(void);

/* Ends the process if the device has faulted: nothing in it can be trusted after that. */
void lanes_check(void);

#endif
