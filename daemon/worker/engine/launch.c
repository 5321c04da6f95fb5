#include "daemon/worker/engine/launch.h"

#include <math.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/merging/merge.h"
#include "daemon/staging/partial_sums.h"
#include "daemon/staging/pipeline.h"
#include "daemon/staging/slices.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/graph.h"
#include "daemon/worker/engine/head.h"
#include "daemon/worker/engine/heartbeat.h"
#include "daemon/worker/engine/numerics.h"
#include "daemon/worker/engine/placement.h"
#include "daemon/worker/engine/state.h"
#include "daemon/worker/engine/stream_slots.h"

/* The longest that a request should hold a GPU that it has to itself, since another client may yet
 * come. A plan that is reproducible or keeps its solution is always sliced alike, so that its bits
 * do not depend on other clients. */
#define UNSHARED_SLICE_NS 4e6
#define REPRODUCIBLE_SLICE_NS 1e6

/* A copy to or from the host leaves the GPU to others meanwhile. So it is sliced only to stop soon
 * after its client has gone. */
#define HOST_COPY_SLICE_NS 500e6

/* With the device to itself, a staged product is launched about this many steps at a time. */
#define UNSHARED_STAGED_STEPS 64

/* The CPU's threads need larger pieces to be kept busy. */
#define CPU_SLICE_FACTOR 64

_Static_assert(MAX_SLOT_DEPTH + MAX_MERGED <= SLOT_CAPACITY, "a slot with room takes a merge");

static gemmd_status allocate_for_good(uint64_t bytes, struct allocation *allocation,
                                      struct reason *why)
{
    TRY(worker.device->ops->allocate(worker.device, bytes, allocation, why));
    close(allocation->fd);
    return GEMMD_OK;
}

gemmd_status launch_init(struct reason *why)
{
    TRY(allocate_for_good(PARTIAL_SUMS_BYTES, &engine.launch.partial_sums_memory, why));
    if (worker.device->memory_is_host)
        return GEMMD_OK;
    return allocate_for_good(worker.device->slot_count * MERGE_AREA_BYTES,
                             &engine.launch.merge_areas, why);
}

/* If another queue holds the area, this one is passed over until that has let go. */
static bool area_is_open_to(const struct held_area *area, struct queue *queue)
{
    if (!area->holder || area->holder == queue)
        return true;
    queue->schedule.awaited_area = area;
    return false;
}

/* A held area counts as work in flight. So its queue stays on one stream slot, and even if the
 * client goes, the head comes to launch_alone(), which lets go of the area. */
static void set_holding(struct held_area *area, struct queue *queue, bool holds)
{
    if (holds == (area->holder == queue))
        return;
    area->holder = holds ? queue : NULL;
    queue->schedule.in_flight += holds ? 1 : -1U;
}

/* A request that has slices left stays its queue's head. */
static void add_entry(const struct slot_entry *entry, unsigned slot)
{
    struct queue *queue = entry->request->queue;

    share_charge(&queue->client->share, entry->estimate_ns);
    slot_add(slot, entry, engine.now_ns);
    if (entry->kind != ENTRY_SLICE)
        head_pop(queue);
}

/* Without it kernels reach across the bus, which is slow and may change the last bits. */
static bool take_staging(const struct plan *plan, struct step_sink *sink)
{
    struct reason why;
    gemmd_status status = worker.device->ops->take_staging(worker.device, &why);

    if (status == GEMMD_OK)
        return true;
    if (!engine.launch.has_warned_of_staging)
        log_line(LEVEL_WARNING, "host buffers are not staged for now: %s", why.text);
    engine.launch.has_warned_of_staging = true;
    if (plan->is_reproducible && sink->status == GEMMD_OK)
        sink->status = REFUSE(&sink->why, status, "%s", why.text);
    return false;
}

static void end_launch(struct slot_entry *entry, struct step_sink *sink, bool client_is_waiting)
{
    entry->request->status = slot_end_launch(sink, client_is_waiting, &entry->request->why);
    entry->step_count = sink->step_count;
}

static void count_run(const struct request *request, unsigned solution)
{
    count_up(&worker.counters->solution_runs[solution], request->status == GEMMD_OK);
}

/* The device does not tell a group's members' times apart, so they share its estimate. */
static void count_members(const struct request *request, const struct call *first,
                          double estimate_ns)
{
    for (const struct call *call = first; call; call = call->next) {
        double flops = call_own_flops(call);
        struct problem_lookup lookup = {0};

        problems_find(call, &lookup);
        problems_charge(lookup.ref, flops,
                        (uint64_t)(estimate_ns * flops / fmax(request->flops, 1)));
    }
}

static struct slice_goal slice_goal_for(const struct request *request)
{
    struct plan *plan = request->submit.plan;
    double factor = worker.device->memory_is_host ? CPU_SLICE_FACTOR : 1;
    /* Partial sums could need a solution other than the plan's own. */
    uint64_t sums = plan_keeps_its_solution(plan) ? 0 : engine.launch.partial_sums_memory.address;

    if (request->submit.is_transfer_bound && operation_of(&plan->problem)->only_moves_data)
        return (struct slice_goal){HOST_COPY_SLICE_NS};
    if (plan->is_reproducible)
        return (struct slice_goal){REPRODUCIBLE_SLICE_NS * factor, NULL, sums};
    if (!engine.is_shared || plan_keeps_its_solution(plan))
        return (struct slice_goal){UNSHARED_SLICE_NS * factor, NULL, sums};
    return (struct slice_goal){SHARED_SLICE_NS * factor, &plan->last_slice_choice, sums};
}

/* What a head launches next: all of its calls, or a slice of them. */
struct part {
    const struct call *call;
    struct choice choice;
    bool is_first, is_last;
    bool is_staged; /* by engine.launch.partition */
};

static bool plan_staging(const struct plan *plan, const struct part *part)
{
    struct partition *partition = &engine.launch.partition;

    return partition_choose(part->call, &plan->catalogue, part->choice, partition) &&
           (!plan_keeps_its_solution(plan) ||
            pipeline_suits(partition, &plan->catalogue, part->choice.index));
}

/* Counts the bus too, for kernels that reach across it. */
static struct choice unstaged_choice(const struct request *request, const struct part *part)
{
    struct choice choice = part->choice;

    if (request->submit.is_transfer_bound)
        choice.estimate_ns =
            unstaged_ns(part->call, &request->submit.plan->catalogue.target, choice.estimate_ns);
    return choice;
}

static bool slice_if_long(const struct request *request, const struct part *whole,
                          struct slices *slices)
{
    const struct plan *plan = request->submit.plan;

    return !(whole->is_staged && engine.launch.partition.estimate_ns <= MAX_STAGED_NS) &&
           slices_plan(&plan->catalogue, whole->call, unstaged_choice(request, whole),
                       slice_goal_for(request), plan_keeps_its_solution(plan), engine.launch.slice,
                       slices);
}

/* If the slice must wait for an area, this returns false and it will be taken again. */
static bool take_slice(struct queue *queue, struct part *part)
{
    const struct plan *plan = queue->schedule.head->submit.plan;
    struct prepared *prepared = queue->schedule.prepared;
    struct slices slices = prepared->slices;

    part->call = engine.launch.slice;
    part->is_last =
        !slices_take(&slices, &plan->catalogue, prepared->call, engine.launch.slice, &part->choice);
    part->is_staged = plan_staging(plan, part);
    if ((slices.used_partial_sums && !area_is_open_to(&engine.launch.partial_sums, queue)) ||
        (part->is_staged && !area_is_open_to(&engine.launch.staging, queue)))
        return false;
    prepared->slices = slices;
    prepared->is_sliced = true;
    set_holding(&engine.launch.partial_sums, queue, slices.used_partial_sums);
    return true;
}

/* False if the head must wait for an area. */
static bool take_part(struct queue *queue, struct part *part)
{
    const struct request *request = queue->schedule.head;
    struct prepared *prepared = queue->schedule.prepared;

    *part = (struct part){prepared->call, prepared->choice, !prepared->is_sliced, .is_last = true};
    if (prepared->is_sliced)
        return take_slice(queue, part);
    part->is_staged = plan_staging(request->submit.plan, part);
    if (slice_if_long(request, part, &prepared->slices))
        return take_slice(queue, part);
    return !part->is_staged || area_is_open_to(&engine.launch.staging, queue);
}

static struct target target_for(const struct request *request, const struct step_sink *sink)
{
    return catalogue_target(&request->submit.plan->catalogue, &worker.device->targets[sink->slot]);
}

/* Beside other clients it adds one slice at a time, so that the engine is soon free for them. */
static void advance_pipeline(struct slot_entry *entry, struct step_sink *sink)
{
    struct pipeline *pipeline = &engine.launch.pipeline;
    const struct target target = target_for(entry->request, sink);

    do
        entry->estimate_ns += pipeline_advance(pipeline, &target, &sink->steps);
    while (!pipeline_has_ended(pipeline) && !engine.is_shared &&
           sink->step_count < UNSHARED_STAGED_STEPS);
    set_holding(&engine.launch.staging, entry->request->queue, !pipeline_has_ended(pipeline));
}

/* Adds its steps, or the first of them if it is staged, and sets the entry's estimate. Returns the
 * index of the solution that it used. */
static unsigned lower_part(const struct part *part, struct slot_entry *entry,
                           struct step_sink *sink)
{
    const struct request *request = entry->request;
    const struct plan *plan = request->submit.plan;
    const struct solution *solution = plan->catalogue.solutions[part->choice.index];
    const struct target target = target_for(request, sink);

    /* Now, since the CPU runs steps as they are made. */
    heartbeat_extend_timeout(part->choice.estimate_ns);
    if (part->is_staged && take_staging(plan, sink)) {
        worker.counters->staged++;
        engine.launch.pipeline_is_last_part = part->is_last;
        pipeline_begin(&engine.launch.pipeline, &engine.launch.partition, &plan->catalogue,
                       plan_keeps_its_solution(plan) ? (int)part->choice.index : ANY_SOLUTION,
                       slice_goal_for(request));
        advance_pipeline(entry, sink);
        return engine.launch.pipeline.last_solution;
    }
    /* A slice's estimate has the bus in it already. */
    entry->estimate_ns = request->queue->schedule.prepared->is_sliced
                             ? part->choice.estimate_ns
                             : unstaged_choice(request, part).estimate_ns;
    solution->lower(solution, part->call, &target, &sink->steps);
    return part->choice.index;
}

/* `ends_request` says whether the part that these steps belong to is the request's last. */
static void finish_launch(struct slot_entry *entry, struct step_sink *sink, bool ends_request,
                          unsigned solution)
{
    struct request *request = entry->request;
    struct queue *queue = request->queue;
    struct prepared *prepared = queue->schedule.prepared;
    bool is_staging = engine.launch.staging.holder == queue;
    bool has_more = is_staging || !ends_request;

    if (!has_more)
        numerics_scan_outputs(request->submit.scans, sink);
    prepared->is_sliced |= has_more;
    end_launch(entry, sink, !prepared->is_sliced && client_waits_for_head(queue));
    if (prepared->is_sliced)
        count_up(&worker.counters->slices, 1);
    if (has_more && request->status == GEMMD_OK)
        entry->kind = ENTRY_SLICE;
    else
        count_run(request, solution);
    if (engine.launch.partial_sums.holder == queue && !is_staging)
        set_holding(&engine.launch.partial_sums, queue,
                    slices_keep_partial_sums(&prepared->slices));
}

/* The device orders the stream slots that use the large workspace. So every launch that touches the
 * partial sums claims it, or their next holder could overwrite them while they are being read. */
static struct step_sink *begin_launch(const struct queue *queue, unsigned slot)
{
    struct step_sink *sink = slot_begin_launch(slot, engine.now_ns);

    sink->steps.uses_large_workspace = engine.launch.partial_sums.holder == queue;
    return sink;
}

static void continue_staging(struct slot_entry *entry, unsigned slot)
{
    struct step_sink *sink = begin_launch(entry->request->queue, slot);

    advance_pipeline(entry, sink);
    finish_launch(entry, sink, engine.launch.pipeline_is_last_part,
                  engine.launch.pipeline.last_solution);
}

/* False if it launched nothing, because the head must wait for an area. */
static bool launch_part(struct slot_entry *entry, unsigned slot)
{
    struct request *request = entry->request;
    const struct prepared *prepared = request->queue->schedule.prepared;
    struct part part;

    if (!take_part(request->queue, &part))
        return false;

    struct step_sink *sink = begin_launch(request->queue, slot);
    bool is_slice = prepared->is_sliced;
    if (part.is_first)
        request->submit.scans = numerics_scan_inputs(request->queue->client, prepared->call, sink);

    unsigned solution = lower_part(&part, entry, sink);
    finish_launch(entry, sink, part.is_last, is_slice ? prepared->slices.solution : solution);
    if (part.is_first && request->submit.is_group && request->status == GEMMD_OK)
        count_members(request, prepared->call,
                      is_slice ? prepared->choice.estimate_ns : entry->estimate_ns);
    return true;
}

/* For a request that has ended. If it failed amid staging, its copies may still be running, and the
 * request must not finish before them. */
static void release_areas(struct queue *queue, unsigned slot)
{
    if (engine.launch.staging.holder == queue) {
        struct step_sink *sink = slot_begin_launch(slot, engine.now_ns);
        struct reason unused;

        pipeline_abandon(&sink->steps);
        slot_end_launch(sink, false, &unused);
    }
    set_holding(&engine.launch.staging, queue, false);
    set_holding(&engine.launch.partial_sums, queue, false);
}

static void launch_graph(struct graph *graph, struct slot_entry *entry, unsigned slot)
{
    struct step_sink *sink = slot_begin_launch(slot, engine.now_ns);
    void *executable = graph->executable;

    steps_add(&sink->steps, STEP_GRAPH, &executable, sizeof executable);
    end_launch(entry, sink, false);
    if (entry->request->status != GEMMD_OK)
        return;
    object_hold(&graph->object);
    entry->graph = graph;
    entry->estimate_ns = graph->estimate_ns;
    entry->step_count = graph->step_count;
}

/* A head that has failed or has nothing to run, such as a wait, only takes its place in the slot.
 */
static void launch_alone(struct queue *queue, unsigned slot)
{
    struct queue_schedule *schedule = &queue->schedule;
    struct slot_entry entry = {schedule->graph ? ENTRY_GRAPH : ENTRY_REQUEST,
                               .request = schedule->head};

    schedule->awaited_area = NULL;
    head_restore_group(queue);
    if (!head_has_calls(queue)) {
        if (schedule->graph && schedule->head->status == GEMMD_OK)
            launch_graph(schedule->graph, &entry, slot);
    } else if (engine.launch.staging.holder == queue) {
        continue_staging(&entry, slot);
    } else if (!launch_part(&entry, slot)) {
        return;
    }
    if (entry.kind != ENTRY_SLICE)
        release_areas(queue, slot);
    add_entry(&entry, slot);
}

static struct merge_candidate candidate_of(const struct queue *queue, unsigned slot)
{
    const struct prepared *prepared = queue->schedule.prepared;

    if (!head_may_merge(queue) || prepared->choice.estimate_ns > SHARED_SLICE_NS ||
        !placement_allows(slot, queue))
        return (struct merge_candidate){NULL};
    return (struct merge_candidate){prepared->call, prepared->choice.estimate_ns};
}

/* The members share its time as they would have taken it alone. Its steps count to the first. */
static void launch_merge(const struct merge *merge, struct queue *const *queues,
                         const struct merge_candidate *candidates, unsigned slot)
{
    struct step_sink *sink = slot_begin_launch(slot, engine.now_ns);
    struct request *first = queues[0]->schedule.head;
    struct slot_entry entry = {ENTRY_REQUEST, .request = first};
    double alone_ns = 0;

    merge_lower(merge, worker.device, &worker.catalogue, slot, &sink->steps);
    end_launch(&entry, sink, client_waits_for_head(first->queue));
    for (uint32_t left = merge->members; left; left &= left - 1)
        alone_ns += candidates[__builtin_ctz(left)].estimate_ns;
    for (uint32_t left = merge->members; left; left &= left - 1) {
        int member = __builtin_ctz(left);

        entry.request = queues[member]->schedule.head;
        entry.request->status = first->status;
        if (first->status != GEMMD_OK)
            entry.request->why = first->why;
        entry.estimate_ns = merge->choice.estimate_ns * candidates[member].estimate_ns / alone_ns;
        count_run(entry.request, merge->choice.index);
        count_up(&worker.counters->merged, 1);
        count_up(&worker.counters->stacked, merge_shares_weights(merge));
        add_entry(&entry, slot);
        entry.step_count = 0;
    }
}

static bool launch_merged(struct queue *const *queues, unsigned count, unsigned slot)
{
    struct merge_candidate candidates[MAX_MERGED];

    if (count < 2 || !engine.launch.merge_areas.address)
        return false;
    for (unsigned i = 0; i < count; i++)
        candidates[i] = candidate_of(queues[i], slot);
    if (!merge_plan(&worker.catalogue, candidates, count,
                    engine.launch.merge_areas.address + slot * MERGE_AREA_BYTES,
                    &engine.launch.merge))
        return false;
    launch_merge(&engine.launch.merge, queues, candidates, slot);
    return true;
}

void launch_heads(struct queue *const *queues, unsigned count, unsigned slot)
{
    if (!launch_merged(queues, count, slot))
        launch_alone(queues[0], slot);
}
