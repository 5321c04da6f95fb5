#include "daemon/worker/engine/join.h"

#include <math.h>

#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/graph_cache.h"
#include "daemon/worker/engine/head.h"
#include "daemon/worker/engine/joined_calls.h"
#include "daemon/worker/engine/launch.h"
#include "daemon/worker/engine/numerics.h"
#include "daemon/worker/engine/placement.h"
#include "daemon/worker/engine/state.h"

/* A slice ends once it has reached either. Like a graph's, its estimates include launches that
 * overlap with the kernels before. */
#define JOIN_SLICE_NS (2 * SHARED_SLICE_NS)
#define JOIN_SLICE_STEPS 128

/* A client that came back within one part in this many of its replay's time is awaited for as long
 * after the next. Otherwise clients that call in a loop would fall into two alternating halves. */
#define AWAIT_DIVISOR 3

/* In all, a replay waits at most this many times as long as its queue's last one ran. */
#define MAX_WAIT_FACTOR 2

_Static_assert(MAX_SLOT_DEPTH + MAX_FORM_MEMBERS <= SLOT_CAPACITY, "a slot with room takes a join");

/* The base form, under which the replays of all its variants gather. */
static struct form *form_of(const struct request *replay)
{
    const struct form_member *member = graph_cache_member(replay);

    return member ? member->form->base : NULL;
}

static void stop_waiting(struct gathering *gathering, struct queue *queue)
{
    struct queue_joining *joining = &queue->schedule.joining;

    if (joining->is_waiting) {
        list_remove(&joining->node);
        gathering->waiting_count--;
    }
    joining->is_waiting = false;
    joining->ready_ns = 0;
}

static void start_running(struct gathering *gathering, struct queue *queue)
{
    static uint64_t rounds;

    stop_waiting(gathering, queue);
    if (!gathering->running) {
        gathering->round = ++rounds;
        gathering->awaited = 0;
        gathering->sole_queue = queue;
    }
    if (gathering->sole_queue != queue)
        gathering->sole_queue = NULL;
    gathering->running++;
    queue->schedule.replay->replay.started_ns = engine.now_ns;
}

static struct queue *waiting_queue_at(struct list *node)
{
    return CONTAINER_OF(node, struct queue, schedule.joining.node);
}

static const struct form *variant_of(const struct queue *queue)
{
    return graph_cache_member(queue->schedule.replay)->form;
}

/* The oldest, for as long as the base and every variant among them allow so many. */
static unsigned count_next_members(const struct form *form)
{
    uint64_t most = form->max_members;
    unsigned count = 0;

    LIST_FOR_EACH(node, &form->gathering.waiting) {
        most = min_u64(most, variant_of(waiting_queue_at(node))->max_members);
        count += count < most;
    }
    return count;
}

/* Members of one variant are kept together, so that they can be one batch. */
static void insert_member(struct gathering *gathering, unsigned count, struct queue *queue)
{
    unsigned at = count;

    for (; at && (uintptr_t)variant_of(gathering->queues[at - 1]) > (uintptr_t)variant_of(queue);
         at--)
        gathering->queues[at] = gathering->queues[at - 1];
    gathering->queues[at] = queue;
}

/* Membership counts as work in flight. So the queue stays on the join's stream slot, and its head
 * is not taken away even if its client goes. */
static void start_join(struct form *form, struct form_area *area)
{
    struct gathering *gathering = &form->gathering;
    unsigned slot = 0;

    object_hold(&area->object);
    gathering->area = area;
    gathering->count = count_next_members(form);
    gathering->running_joined = gathering->count;
    gathering->next_part = 0;
    for (unsigned i = 0; i < gathering->count; i++) {
        struct queue *queue = waiting_queue_at(gathering->waiting.next);
        struct queue_schedule *schedule = &queue->schedule;

        start_running(gathering, queue);
        insert_member(gathering, i, queue);
        schedule->head = schedule->replay;
        schedule->head->replay.is_joined = schedule->joining.is_member = true;
        schedule->slot = slot = i ? slot : placement_pick(queue);
        schedule->in_flight++;
    }
}

static void note_arrival(struct gathering *gathering, struct queue *queue)
{
    struct queue_joining *joining = &queue->schedule.joining;

    if (joining->awaited_round && joining->awaited_round == gathering->round) {
        gathering->awaited--;
        joining->awaited_round = 0;
    }
    if (joining->ready_ns)
        return;
    joining->ready_ns = engine.now_ns;
    joining->is_prompt =
        queue->schedule.replay->arrived_ns - joining->finished_ns < joining->run_ns / AWAIT_DIVISOR;
}

static bool expects_others(const struct gathering *gathering, const struct queue *queue)
{
    return (gathering->running && gathering->sole_queue != queue) ||
           (gathering->awaited && engine.now_ns < gathering->await_until_ns);
}

static bool has_waited_enough(const struct form *form, const struct queue_joining *joining)
{
    return (double)(engine.now_ns - joining->ready_ns) >
           MAX_WAIT_FACTOR * fmax((double)joining->run_ns, form->estimate_ns);
}

/* A queue's earlier work may be on another stream slot, so it must have finished. */
static enum join_decision decide_among_others(struct form *form, struct form_area *area,
                                              struct queue *queue)
{
    struct gathering *gathering = &form->gathering;
    struct queue_joining *joining = &queue->schedule.joining;
    bool may_wait = !has_waited_enough(form, joining);
    bool is_full = gathering->waiting_count >= form->max_members && !gathering->running;

    if (queue->schedule.in_flight)
        return JOIN_WAIT;
    if (!joining->is_waiting) {
        joining->is_waiting = true;
        list_append(&gathering->waiting, &joining->node);
        gathering->waiting_count++;
    }
    if (may_wait && !is_full && expects_others(gathering, queue))
        return JOIN_WAIT;
    if (gathering->waiting_count < 2 || gathering->running_joined)
        return JOIN_ALONE;
    start_join(form, area);
    return joining->is_member ? JOIN_MEMBER : JOIN_WAIT;
}

/* The latency class never waits for others, and a check for NaN needs each request alone. */
static bool may_join(const struct queue *queue)
{
    return queue->schedule.replay->status == GEMMD_OK && !queue->client->share.is_latency_class &&
           !numerics_interval(queue->client);
}

enum join_decision join_decide(struct queue *queue)
{
    struct replay *replay = &queue->schedule.replay->replay;
    struct form *form = replay->is_decided ? NULL : form_of(queue->schedule.replay);
    enum join_decision decision = JOIN_ALONE;

    if (form && !may_join(queue)) {
        stop_waiting(&form->gathering, queue);
    } else if (form) {
        note_arrival(&form->gathering, queue);
        if (form->gathering.waiting_count || expects_others(&form->gathering, queue)) {
            struct form_area *area =
                form_take_area(graph_cache_member(queue->schedule.replay), queue->client->user);

            decision = area ? decide_among_others(form, area, queue) : JOIN_ALONE;
            object_drop((struct object *)area);
        }
        if (decision == JOIN_ALONE)
            start_running(&form->gathering, queue);
    }
    replay->is_decided = decision == JOIN_ALONE;
    return decision;
}

void join_note_finished(const struct request *replay)
{
    struct queue_joining *joining = &replay->queue->schedule.joining;

    if (!replay->replay.started_ns)
        return;

    struct gathering *gathering = &form_of(replay)->gathering;
    gathering->running--;
    gathering->running_joined -= replay->replay.is_joined;
    if (replay->replay.is_joined && !gathering->running_joined)
        object_drop(&gathering->area->object);
    joining->finished_ns = engine.now_ns;
    joining->run_ns = engine.now_ns - replay->replay.started_ns;
    if (!joining->is_prompt || replay->status != GEMMD_OK)
        return;
    gathering->awaited += joining->awaited_round != gathering->round;
    gathering->await_until_ns = engine.now_ns + joining->run_ns / AWAIT_DIVISOR;
    joining->awaited_round = gathering->round;
}

static void lower_slice(struct joined_launch *launch)
{
    struct gathering *gathering = &launch->form->gathering;

    for (unsigned i = 0; i < launch->count; i++)
        launch->members[i] = graph_cache_member(gathering->queues[i]->schedule.head);
    if (!gathering->next_part)
        joined_calls_begin(launch);
    do
        joined_calls_add_part(launch, gathering->next_part++);
    while (gathering->next_part < launch->form->part_count && launch->estimate_ns < JOIN_SLICE_NS &&
           launch->sink->step_count < JOIN_SLICE_STEPS);
}

static void end_membership(struct queue *queue)
{
    struct queue_schedule *schedule = &queue->schedule;

    if (schedule->head->status == GEMMD_OK) {
        schedule->head->flops = variant_of(queue)->flops;
        count_up(&worker.counters->joined, 1);
    }
    schedule->joining.is_member = false;
    schedule->in_flight--;
    schedule->replay = NULL;
    head_pop(queue);
}

void join_launch(struct queue *queue)
{
    struct form *form = form_of(queue->schedule.head);
    struct gathering *gathering = &form->gathering;
    unsigned slot = queue->schedule.slot;
    struct joined_launch launch = {form, .count = gathering->count,
                                   .sink = slot_begin_launch(slot, engine.now_ns)};
    struct reason why;

    lower_slice(&launch);

    bool is_last = gathering->next_part == form->part_count;
    gemmd_status status = slot_end_launch(launch.sink, is_last, &why);
    is_last |= status != GEMMD_OK;
    for (unsigned i = 0; i < launch.count; i++) {
        struct queue *member = gathering->queues[i];
        const struct slot_entry entry = {is_last ? ENTRY_REQUEST : ENTRY_SLICE,
                                         i ? 0 : launch.sink->step_count, member->schedule.head,
                                         .estimate_ns = launch.estimate_ns / launch.count};

        if (status != GEMMD_OK)
            entry.request->status = REFUSE(&entry.request->why, status, "%s", why.text);
        share_charge(&member->client->share, entry.estimate_ns);
        slot_add(slot, &entry, engine.now_ns);
        if (is_last)
            end_membership(member);
    }
    count_up(&worker.counters->joins, is_last && status == GEMMD_OK);
}
