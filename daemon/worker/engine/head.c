#include "daemon/worker/engine/head.h"

#include <inttypes.h>
#include <stdlib.h>

#include "daemon/worker/engine/join.h"
#include "daemon/worker/engine/numerics.h"
#include "daemon/worker/engine/replay.h"
#include "daemon/worker/engine/state.h"

/* A request that is estimated to take longer than this is long. */
#define LONG_REQUEST_NS 30e3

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

    enum join_decision decision = join_decide(replay->queue);
    if (decision != JOIN_ALONE)
        return decision == JOIN_MEMBER ? replay : NULL;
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

void head_fetch(struct queue *queue, int64_t now_ns)
{
    queue->schedule.head = next_head(queue, now_ns);
}

/* While it waited, its solution may have been switched off, or tuning may have found it wrong. */
static bool is_prepared(const struct request *head, const struct prepared *prepared)
{
    if (!prepared)
        return false;
    if (!prepared->call || prepared->is_sliced)
        return true;
    return !catalogue_is_off(&head->submit.plan->catalogue, prepared->choice.index) &&
           problems_generation(head->problem) == prepared->generation;
}

static gemmd_status prepare(struct queue *queue)
{
    struct request *head = queue->schedule.head;
    struct prepared *prepared = queue->schedule.prepared;

    if (!prepared)
        prepared = engine.heads.recycled_count
                       ? engine.heads.recycled[--engine.heads.recycled_count]
                       : malloc(sizeof *prepared);
    if (!prepared)
        return REFUSE(&head->why, GEMMD_NO_MEMORY, "the daemon has no memory for the request");
    queue->schedule.prepared = prepared;
    prepared->is_long = prepared->is_sliced = false;
    if (head->submit.is_group)
        engine.heads.group_queue = queue;
    TRY(request_prepare(head, head->submit.is_group ? engine.heads.group : &prepared->own_call,
                        &prepared->call, &prepared->choice));
    prepared->generation = problems_generation(head->problem);
    prepared->is_long = prepared->call && prepared->choice.estimate_ns > LONG_REQUEST_NS;
    return GEMMD_OK;
}

void head_prepare(struct queue *queue)
{
    struct request *head = queue->schedule.head;

    if (head->status != GEMMD_OK)
        return;
    if (queue->client->gone)
        head->status = REFUSE(&head->why, GEMMD_INTERRUPTED, "the connection has ended");
    else if (head->kind == RING_SUBMIT && !is_prepared(head, queue->schedule.prepared))
        head->status = prepare(queue);
}

void head_restore_group(struct queue *queue)
{
    struct request *head = queue->schedule.head;

    if (!head_has_calls(queue) || !head->submit.is_group || engine.heads.group_queue == queue)
        return;
    engine.heads.group_queue = queue;
    head->status = request_bind_again(head, engine.heads.group, &queue->schedule.prepared->call);
}

static void recycle_prepared(struct prepared *prepared)
{
    if (prepared && engine.heads.recycled_count < COUNT_OF(engine.heads.recycled))
        engine.heads.recycled[engine.heads.recycled_count++] = prepared;
    else
        free(prepared);
}

bool head_may_merge(const struct queue *queue)
{
    const struct request *head = queue->schedule.head;
    const struct prepared *prepared = queue->schedule.prepared;

    return head_has_calls(queue) && !head->submit.is_group && !prepared->is_sliced &&
           prepared->call->problem.op == GEMMD_OP_MATMUL && head->submit.plan->follows_tuning &&
           head->submit.plan->pinned < 0 && !head->submit.is_transfer_bound &&
           !numerics_interval(queue->client);
}

void head_pop(struct queue *queue)
{
    struct queue_schedule *schedule = &queue->schedule;

    if (schedule->graph)
        replay_advance_past_graph(schedule->replay, schedule->graph);
    else if (schedule->replay)
        replay_advance_past_part(schedule->replay, schedule->head);
    else if (schedule->head->status != GEMMD_OK && !schedule->stopped_by)
        schedule->stopped_by = schedule->head->ticket;
    object_drop((struct object *)schedule->graph);
    recycle_prepared(schedule->prepared);
    schedule->graph = NULL;
    schedule->prepared = NULL;
    schedule->head = NULL;
    list_remove(&schedule->runnable_node);
}
