#include "daemon/worker/engine/stacking.h"

#include "daemon/worker/engine/head.h"
#include "daemon/worker/engine/launch.h"
#include "daemon/worker/engine/state.h"

/* Two products on smaller weights than these leave the device time for more. */
#define LARGE_WEIGHT_BYTES (16 << 20)

/* It takes about 20 us to answer a stack and start its clients' next. So they usually do best in
 * two equal halves, of which one runs while the other is answered. But for a product this long the
 * device had better wait, and read the weights once for all. That was measured to gain only up to
 * this many clients. */
#define LONG_PRODUCT_NS 40e3
#define MAX_UNDIVIDED_QUEUES 8

/* Two products do better together than as two halves. */
#define MIN_HALF 2

/* A client that has not come back this soon after its answer is busy with something else. */
#define RETURN_NS (5 * NS_PER_US)

/* A queue counts as stacking for this long after its last product on large weights. Those may be
 * other weights, since clients go through a model's layers. */
#define STACKING_FOR_NS NS_PER_MS

/* The address of the head's large published weights, if it may merge and its client waits. */
static uint64_t stackable_weights(const struct queue *queue)
{
    if (!head_may_merge(queue))
        return 0;

    const struct call *call = queue->schedule.prepared->call;
    for (gemmd_role role = GEMMD_ROLE_A; role <= GEMMD_ROLE_B; role++)
        if (call->operands[role].extent_bytes >= LARGE_WEIGHT_BYTES && call_is_constant(call, role))
            return client_waits_for_head(queue) ? call->operands[role].tensor.address : 0;
    return 0;
}

static bool is_about_to_return(const struct queue_schedule *schedule)
{
    return !schedule->head && !schedule->in_flight &&
           engine.now_ns - schedule->last_finished_ns < RETURN_NS;
}

static void count_stacking_queues(void)
{
    engine.stacking.queues = 0;
    engine.stacking.returning_weights = 0;
    LIST_FOR_EACH(node, &engine.active) {
        const struct queue_schedule *other = CONTAINER_OF(node, struct queue_schedule, active_node);

        if (engine.now_ns >= other->stacks_until_ns)
            continue;
        engine.stacking.queues += other->head || other->in_flight || is_about_to_return(other);
        if (is_about_to_return(other))
            engine.stacking.returning_weights = other->stackable_weights;
    }
}

void stacking_begin_round(struct queue *const *queues, unsigned count)
{
    bool has_any = false;

    for (unsigned i = 0; i < count; i++) {
        struct queue_schedule *schedule = &queues[i]->schedule;

        schedule->stackable_weights = stackable_weights(queues[i]);
        if (!schedule->stackable_weights)
            continue;
        schedule->stacks_until_ns = engine.now_ns + STACKING_FOR_NS;
        has_any = true;
    }
    if (has_any)
        count_stacking_queues();
}

/* The device must not wait for products that would then be launched one by one. */
static bool goes_in_halves(const struct queue *queue)
{
    return queue->schedule.prepared->choice.estimate_ns < LONG_PRODUCT_NS ||
           engine.stacking.queues > MAX_UNDIVIDED_QUEUES || queue->schedule.failed_to_stack;
}

static bool waits_with(const struct queue *queue, uint64_t weights)
{
    return queue->schedule.head && queue->schedule.stackable_weights == weights;
}

static unsigned launches_on(uint64_t weights)
{
    unsigned launches = 0;

    FOR_EACH_BUSY_SLOT(i)
        launches += engine.slots[i].weights == weights ? engine.slots[i].weight_launches : 0;
    return launches;
}

static unsigned count_waiting(struct queue *const *queues, unsigned count, uint64_t weights)
{
    unsigned waiting = 0;

    for (unsigned i = 0; i < count; i++)
        waiting += waits_with(queues[i], weights);
    return waiting;
}

bool stacking_must_wait(struct queue *const *queues, unsigned count)
{
    uint64_t weights = queues[0]->schedule.stackable_weights;

    if (!weights)
        return false;

    unsigned launches = launches_on(weights);
    if (!launches && engine.stacking.returning_weights != weights)
        return false;
    return launches > 1 || !goes_in_halves(queues[0]) ||
           count_waiting(queues, count, weights) < min_u64(engine.stacking.queues, MAX_MERGED) / 2;
}

static bool device_has_other_work(uint64_t weights)
{
    FOR_EACH_BUSY_SLOT(i)
        if (engine.slots[i].weights != weights)
            return true;
    return false;
}

/* How many of the queues, from the first, may have their heads in its launch. Two halves read the
 * weights twice, which is free only while the device has no other work. */
static unsigned max_candidates(struct queue *const *queues, unsigned count, uint64_t weights)
{
    uint64_t room = max_u64(ceil_div(engine.stacking.queues, 2), MIN_HALF);
    unsigned limit = 0;

    if (!goes_in_halves(queues[0]) || device_has_other_work(weights))
        return count;
    while (limit < count && room > 0)
        room -= waits_with(queues[limit++], weights);
    return limit;
}

static void launch_stack(struct queue *const *queues, unsigned count, unsigned slot)
{
    uint64_t weights = queues[0]->schedule.stackable_weights;
    unsigned limit = max_candidates(queues, count, weights);
    bool offers_several = count_waiting(queues, limit, weights) > 1;

    launch_heads(queues, limit, slot);
    if (offers_several)
        queues[0]->schedule.failed_to_stack = count_waiting(queues, limit, weights) > 0;
}

/* A launch behind other work may be long in starting, so nobody waits for it. */
void stacking_launch(struct queue *const *queues, unsigned count, unsigned slot)
{
    struct stream_slot *stream_slot = &engine.slots[slot];
    uint64_t weights = queues[0]->schedule.stackable_weights;
    unsigned earlier_entries = stream_slot->count;
    bool is_behind_other_work = earlier_entries && stream_slot->weights != weights;

    (weights ? launch_stack : launch_heads)(queues, count, slot);
    if (stream_slot->count == earlier_entries)
        return;
    stream_slot->weights = is_behind_other_work ? 0 : weights;
    stream_slot->weight_launches = earlier_entries ? stream_slot->weight_launches + 1 : 1;
}
