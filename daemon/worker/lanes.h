/* The requests that are on the device, lane by lane. Only the engine calls these. */
#ifndef DAEMON_LANES_H
#define DAEMON_LANES_H

#include "daemon/device/feed.h"
#include "daemon/worker/queue.h"

void lanes_init(void);

bool lane_has_room(unsigned index);

/* For a queue with a head. To keep its order it stays on one lane while it has work there, and also
 * for a stretch, which was recorded for that lane. */
bool lanes_have_room(const struct queue *queue);
bool lane_may_take(unsigned lane, const struct queue *queue);

/* For a queue that there is room for. Those that go `in_line` share one lane, where they run in the
 * order in which they were started, and the others keep clear of it unless it is empty. */
unsigned lanes_pick(const struct queue *queue, bool is_shared, bool in_line);

/* Where a replay's short requests go. A graph is recorded for one lane, so each queue has a home,
 * which as few others share as can be. It may still have work elsewhere to follow. */
unsigned lanes_home_of(struct queue *queue);
void lanes_forget(struct queue *queue);

/* Whether several replays have lately been running side by side. */
bool lanes_are_crowded(void);

/* About how long the device will compute with what it has been given. */
double lanes_backlog_ns(int64_t now_ns);

/* How much of that a queue's head waits for if it is short, or a graph. Other lanes' graphs do not
 * count, since their kernels are short too and leave room beside them. */
double lanes_short_backlog_ns(const struct queue *queue, int64_t now_ns);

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
