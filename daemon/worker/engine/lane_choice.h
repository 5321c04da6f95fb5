/* Which lane a request should take, and how long it would wait. Only the engine calls these. */
#ifndef DAEMON_LANE_CHOICE_H
#define DAEMON_LANE_CHOICE_H

#include "daemon/worker/requests/queue.h"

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
void lanes_note_crowd(int64_t now_ns);

/* About how long the device will compute with what it has been given. */
double lanes_backlog_ns(int64_t now_ns);

/* How much of that a queue's head waits for if it is short, or a graph. Other lanes' graphs do not
 * count, since their kernels are short too and leave room beside them. */
double lanes_short_backlog_ns(const struct queue *queue, int64_t now_ns);

#endif
