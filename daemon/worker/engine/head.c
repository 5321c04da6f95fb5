#include "daemon/worker/engine/head.h"

#include <inttypes.h>

#include "daemon/worker/engine/replay.h"

/* After a failure, what follows is cancelled until a request shows that the client knows. */
static void cancel_if_stopped(struct request *request, uint64_t *stopped_by)
{
    if (request->seen_failure == *stopped_by)
        *stopped_by = 0;
    if (*stopped_by)
        request->status = REFUSE(&request->why, GEMMD_CANCELLED,
                                 "not run, because request %" PRIu64 " failed", *stopped_by);
}

static struct request *next_of_replay(struct queue_schedule *schedule, int64_t now_ns)
{
    struct request *replay = schedule->replay;

    if (!replay_check_some(replay, now_ns))
        return NULL;
    if (replay_has_next_part(replay)) {
        schedule->graph = replay_next_graph(replay);

        struct request *head = schedule->graph ? replay : replay_next_part(replay);
        if (head)
            return head;
    }
    schedule->replay = NULL;
    return replay;
}

static struct request *next_head(struct queue *queue, int64_t now_ns)
{
    if (queue->schedule.replay)
        return next_of_replay(&queue->schedule, now_ns);

    struct request *request = queue_next_request(queue, now_ns);
    if (!request)
        return NULL;
    cancel_if_stopped(request, &queue->schedule.stopped_by);
    if (request->kind != RING_REPLAY || request->status != GEMMD_OK)
        return request;
    request->status = replay_begin(request);
    queue->schedule.replay = request;
    return next_of_replay(&queue->schedule, now_ns);
}

void head_take(struct queue *queue, int64_t now_ns)
{
    queue->schedule.head = next_head(queue, now_ns);
}

void head_pass(struct queue *queue)
{
    struct queue_schedule *schedule = &queue->schedule;

    if (schedule->graph)
        replay_pass_graph(schedule->replay, schedule->graph);
    else if (schedule->replay)
        replay_pass_part(schedule->replay, schedule->head);
    else if (schedule->head->status != GEMMD_OK && !schedule->stopped_by)
        schedule->stopped_by = schedule->head->ticket;
    object_drop((struct object *)schedule->graph);
    schedule->graph = NULL;
    schedule->head = NULL;
    list_remove(&schedule->waiting_node);
}
