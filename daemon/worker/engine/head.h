/* A queue's head: the request, or the part of a replay, that it launches next. Only the engine
 * calls these. */
#ifndef DAEMON_HEAD_H
#define DAEMON_HEAD_H

#include "daemon/worker/requests/queue.h"

/* Makes the next request the head, if there is one and it is ready. */
void head_fetch(struct queue *queue, int64_t now_ns);

/* Checks a submit and chooses its solution, unless that has been done. A mistake, or the end of its
 * connection, becomes the head's status. */
void head_prepare(struct queue *queue);

/* A prepared group's calls last only until another group is prepared. This brings them back. */
void head_restore_group(struct queue *queue);

static inline bool head_is_group(const struct queue *queue)
{
    const struct request *head = queue->schedule.head;

    return head->kind == RING_SUBMIT && head->submit.is_group;
}

/* These two are false until it has been prepared. */
static inline bool head_has_calls(const struct queue *queue)
{
    const struct queue_schedule *schedule = &queue->schedule;

    return schedule->prepared && schedule->head->status == GEMMD_OK && schedule->prepared->call;
}

static inline bool head_is_long(const struct queue *queue)
{
    return queue->schedule.prepared && queue->schedule.prepared->is_long;
}

/* Nothing of its queue is before it or behind it. */
static inline bool client_waits_for_head(const struct queue *queue)
{
    return !queue->schedule.in_flight && !queue_has_more_behind_head(queue);
}

/* Whether it is a product that may share a launch. What a plan or a client has asked for is had
 * only alone. */
bool head_may_merge(const struct queue *queue);

/* Removes the head, which has gone into a stream slot or has been abandoned. */
void head_pop(struct queue *queue);

#endif
