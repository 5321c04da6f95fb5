#include "daemon/worker/engine/scheduler.h"

#include "daemon/merging/merge.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/head.h"
#include "daemon/worker/engine/join.h"
#include "daemon/worker/engine/placement.h"
#include "daemon/worker/engine/resident.h"
#include "daemon/worker/engine/stacking.h"
#include "daemon/worker/engine/state.h"

/* A shared device is given more only when it has less than this left to do. That covers a launch
 * and an error in the estimates, and is all that a newcomer waits beyond one slice. */
#define MAX_BACKLOG_NS 60e3

/* Clients whose virtual times are this close go in one round, where they can share a launch. */
#define ROUND_WINDOW_NS 300e3

/* The device counts as shared for this long after two clients last took turns. */
#define SHARED_FOR_NS (5 * NS_PER_S)

/* The queues whose heads are selected together, in the order of their virtual times. */
struct round {
    unsigned count;
    struct queue *queues[MAX_MERGED];
    double virtual_times[MAX_MERGED];
};

static bool head_computes(const struct queue *queue)
{
    const struct request *request = queue->schedule.head;

    if (queue->schedule.joining.is_member)
        return true;
    return request->status == GEMMD_OK &&
           (request->kind == RING_SUBMIT
                ? !operation_of(&request->submit.plan->problem)->only_moves_data
                : queue->schedule.graph != NULL);
}

/* Of the first queue. The latency class does not wait for the backlog. Nothing behind a long
 * request that waits may keep the device busy, or that one's turn might never come. */
static bool may_launch(struct queue *const *queues, unsigned count)
{
    const struct queue *queue = queues[0];

    if (!placement_has_room(queue))
        return false;
    if (!engine.is_shared || !head_computes(queue) ||
        (queue->client->share.is_latency_class && !queue->schedule.in_flight))
        return true;
    if (stacking_must_wait(queues, count))
        return false;
    if (!head_is_long(queue) && !engine.scheduler.long_head_is_waiting)
        return placement_short_backlog_ns(queue, engine.now_ns) < MAX_BACKLOG_NS;
    engine.scheduler.long_head_is_waiting = placement_backlog_ns(engine.now_ns) >= MAX_BACKLOG_NS;
    return !engine.scheduler.long_head_is_waiting;
}

static void note_whether_shared(const struct client *client)
{
    if (client->identity.id != engine.scheduler.last_client &&
        engine.now_ns - engine.scheduler.last_served_ns < SHARED_FOR_NS)
        engine.scheduler.shared_until_ns = engine.now_ns + SHARED_FOR_NS;
    engine.scheduler.last_client = client->identity.id;
    engine.scheduler.last_served_ns = engine.now_ns;
}

/* Equals keep their order. */
static void add_to_round(struct round *round, struct queue *queue, double virtual_time)
{
    unsigned at = round->count;

    for (; at > 0 && round->virtual_times[at - 1] > virtual_time; at--) {
        if (at == MAX_MERGED)
            continue;
        round->virtual_times[at] = round->virtual_times[at - 1];
        round->queues[at] = round->queues[at - 1];
    }
    if (at == MAX_MERGED)
        return;
    round->virtual_times[at] = virtual_time;
    round->queues[at] = queue;
    round->count += round->count < MAX_MERGED;
}

static struct queue *queue_at(struct list *node)
{
    return CONTAINER_OF(node, struct queue, schedule.runnable_node);
}

/* The usual case takes one pass. False as soon as it meets a second user. */
static bool select_for_one_user(struct list *runnable, struct round *round)
{
    round->count = 0;
    LIST_FOR_EACH(node, runnable) {
        struct queue *queue = queue_at(node);
        struct share *share = &queue->client->share;

        if (share->user != queue_at(runnable->next)->client->share.user)
            return false;
        note_whether_shared(queue->client);
        if (placement_has_room(queue))
            add_to_round(round, queue, share_virtual_time(share));
    }
    return true;
}

static void select_for_several_users(struct list *runnable, struct round *round)
{
    round->count = 0;
    LIST_FOR_EACH(node, runnable) {
        note_whether_shared(queue_at(node)->client);
        queue_at(node)->client->share.user->furthest_behind = NULL;
    }
    LIST_FOR_EACH(node, runnable) {
        if (placement_has_room(queue_at(node)))
            share_update_furthest_behind(&queue_at(node)->client->share);
    }
    LIST_FOR_EACH(node, runnable) {
        struct share *share = &queue_at(node)->client->share;

        if (!placement_has_room(queue_at(node)))
            continue;
        share_advance_user_clock(share->user->furthest_behind);
        add_to_round(round, queue_at(node), share_overall_virtual_time(share));
    }
}

/* Whoever is furthest behind holds the others back even while it cannot launch, unless only its own
 * stream slot stops it. */
static void select_round(struct list *runnable, struct round *round)
{
    if (!select_for_one_user(runnable, round))
        select_for_several_users(runnable, round);
    while (round->count &&
           round->virtual_times[round->count - 1] > round->virtual_times[0] + ROUND_WINDOW_NS)
        round->count--;
}

/* Leaves in `rest` the queues whose heads must be launched, and returns whether it posted any. */
static bool post_jobs(const struct round *round, struct round *rest)
{
    bool has_posted = false;

    rest->count = 0;
    for (unsigned i = 0; i < round->count; i++) {
        enum resident_answer answer = resident_offer(round->queues[i]);

        has_posted |= answer == RESIDENT_TAKES;
        if (answer == RESIDENT_DECLINES)
            rest->queues[rest->count++] = round->queues[i];
    }
    return has_posted;
}

/* Any head may be merged into an earlier one's launch, so all are prepared first. Groups are never
 * merged, and would displace each other's calls, so each is prepared in its turn. */
static bool launch_round(const struct round *round, struct client *furthest_behind)
{
    bool has_launched = false;

    for (unsigned i = 0; i < round->count; i++)
        if (!head_is_group(round->queues[i]))
            head_prepare(round->queues[i]);
    stacking_begin_round(round->queues, round->count);
    for (unsigned i = 0; i < round->count; i++) {
        struct queue *queue = round->queues[i];

        if (!queue->schedule.head) /* it has been merged */
            continue;
        if (head_is_group(queue))
            head_prepare(queue);
        if (!may_launch(&round->queues[i], round->count - i))
            continue;
        if (!has_launched)
            share_advance_clocks(&furthest_behind->share);
        has_launched = true;
        if (queue->schedule.joining.is_member)
            join_launch(queue);
        else
            stacking_launch(&round->queues[i], round->count - i, placement_pick(queue));
    }
    return has_launched;
}

/* Slices do not count, since rounds of them would delay completions and doorbells. */
static bool has_more_to_launch(const struct queue *queue)
{
    const struct prepared *prepared = queue->schedule.prepared;

    return queue_has_work(queue) && !(prepared && prepared->is_sliced);
}

bool scheduler_serve(void)
{
    struct round round, rest;

    engine.scheduler.long_head_is_waiting = false;
    select_round(&engine.runnable, &round);
    engine.is_shared =
        engine.now_ns < engine.scheduler.shared_until_ns && worker.counters->clients > 1;
    if (!round.count)
        return false;

    bool has_posted = post_jobs(&round, &rest);
    if (has_posted)
        share_advance_clocks(&round.queues[0]->client->share);
    if (!launch_round(&rest, round.queues[0]->client) && !has_posted)
        return false;
    engine.scheduler.expects_more = false;
    for (unsigned i = 0; i < round.count; i++)
        engine.scheduler.expects_more |= has_more_to_launch(round.queues[i]);
    return true;
}

bool scheduler_expects_more(void)
{
    return engine.scheduler.expects_more;
}
