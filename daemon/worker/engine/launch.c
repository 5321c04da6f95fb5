#include "daemon/worker/engine/launch.h"

#include <math.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/merging/merge.h"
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

/* Work on host buffers leaves the GPU to others meanwhile, and each slice may send an operand
 * across the bus again. So it is sliced only to stop soon after its client has gone. */
#define TRANSFER_BOUND_SLICE_NS 500e6

/* The CPU's threads need larger pieces to be kept busy. */
#define CPU_SLICE_FACTOR 64

_Static_assert(MAX_SLOT_DEPTH + MAX_MERGED <= SLOT_CAPACITY, "a slot with room takes a merge");

gemmd_status launch_init(struct reason *why)
{
    struct device *device = worker.device;
    struct allocation *areas = &engine.launch.merge_areas;

    if (device->memory_is_host)
        return GEMMD_OK;
    TRY(device->ops->allocate(device, device->slot_count * MERGE_AREA_BYTES, areas, why));
    close(areas->fd);
    return GEMMD_OK;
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

/* Sets the entry's estimate, and returns the index of the solution that it used. */
static unsigned lower(struct slot_entry *entry, const struct call *call, struct choice choice,
                      struct step_sink *sink)
{
    const struct request *request = entry->request;
    const struct catalogue *catalogue = &request->submit.plan->catalogue;
    const struct solution *solution = catalogue->solutions[choice.index];
    struct target target = catalogue_target(catalogue, &worker.device->targets[sink->slot]);
    bool keeps_solution = plan_keeps_its_solution(request->submit.plan);
    struct partition partition;

    heartbeat_extend_timeout(
        choice.estimate_ns); /* now, since the CPU runs steps as they are made */
    if (partition_choose(call, catalogue, choice, &partition) &&
        (!keeps_solution || pipeline_suits(&partition, catalogue, choice.index)) &&
        take_staging(request->submit.plan, sink)) {
        entry->estimate_ns = partition.estimate_ns;
        worker.counters->staged++;
        return pipeline_lower(&partition, catalogue,
                              keeps_solution ? (int)choice.index : ANY_SOLUTION, &target,
                              &sink->steps);
    }
    entry->estimate_ns = choice.estimate_ns;
    if (request->submit.is_transfer_bound)
        entry->estimate_ns = unstaged_ns(call, &target, choice.estimate_ns);
    solution->lower(solution, call, &target, &sink->steps);
    return choice.index;
}

static void end_launch(struct slot_entry *entry, struct step_sink *sink, bool client_is_waiting)
{
    entry->request->status = slot_end_launch(sink, client_is_waiting, &entry->request->why);
    entry->step_count = sink->step_count;
}

static bool client_waits_for_head(const struct queue *queue)
{
    return !queue->schedule.in_flight && !queue_has_more_behind_head(queue);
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

static void launch_whole(const struct prepared *prepared, struct slot_entry *entry, unsigned slot)
{
    struct request *request = entry->request;
    struct step_sink *sink = slot_begin_launch(slot, engine.now_ns);

    request->submit.scans = numerics_scan_inputs(request->queue->client, prepared->call, sink);

    unsigned solution = lower(entry, prepared->call, prepared->choice, sink);
    numerics_scan_outputs(request->submit.scans, sink);
    end_launch(entry, sink, client_waits_for_head(request->queue));
    count_run(request, solution);
    if (request->submit.is_group && request->status == GEMMD_OK)
        count_members(request, prepared->call, entry->estimate_ns);
}

static struct slice_goal slice_goal_for(const struct request *request)
{
    struct plan *plan = request->submit.plan;
    double factor = worker.device->memory_is_host ? CPU_SLICE_FACTOR : 1;

    if (request->submit.is_transfer_bound)
        return (struct slice_goal){TRANSFER_BOUND_SLICE_NS};
    if (plan->is_reproducible)
        return (struct slice_goal){REPRODUCIBLE_SLICE_NS * factor};
    if (!engine.is_shared || plan_keeps_its_solution(plan))
        return (struct slice_goal){UNSHARED_SLICE_NS * factor};
    return (struct slice_goal){SHARED_SLICE_NS * factor, &plan->last_slice_choice};
}

/* Its estimate counts the bus too. Staging is quicker than reaching across the bus, so it is looked
 * into only where that would be long. */
static struct choice transfer_bound_choice(const struct catalogue *catalogue,
                                           const struct prepared *prepared)
{
    struct choice choice = {prepared->choice.index, unstaged_ns(prepared->call, &catalogue->target,
                                                                prepared->choice.estimate_ns)};
    struct partition partition;

    if (choice.estimate_ns > TRANSFER_BOUND_SLICE_NS &&
        partition_choose(prepared->call, catalogue, prepared->choice, &partition))
        choice.estimate_ns = partition.estimate_ns;
    return choice;
}

static bool slice_if_long(const struct request *request, struct prepared *prepared)
{
    const struct plan *plan = request->submit.plan;
    struct choice choice = request->submit.is_transfer_bound
                               ? transfer_bound_choice(&plan->catalogue, prepared)
                               : prepared->choice;

    prepared->is_sliced =
        slices_plan(&plan->catalogue, prepared->call, choice, slice_goal_for(request),
                    plan_keeps_its_solution(plan), engine.launch.slice, &prepared->slices);
    if (prepared->is_sliced && request->submit.is_group)
        count_members(request, prepared->call, prepared->choice.estimate_ns);
    return prepared->is_sliced;
}

static void launch_slice(struct prepared *prepared, bool is_first, struct slot_entry *entry,
                         unsigned slot)
{
    struct request *request = entry->request;
    struct step_sink *sink = slot_begin_launch(slot, engine.now_ns);
    struct choice choice;

    if (is_first)
        request->submit.scans = numerics_scan_inputs(request->queue->client, prepared->call, sink);

    bool has_more = slices_take(&prepared->slices, &request->submit.plan->catalogue, prepared->call,
                                engine.launch.slice, &choice);
    lower(entry, engine.launch.slice, choice, sink);
    if (!has_more)
        numerics_scan_outputs(request->submit.scans, sink);
    end_launch(entry, sink, false);
    count_up(&worker.counters->slices, 1);
    if (has_more && request->status == GEMMD_OK)
        entry->kind = ENTRY_SLICE;
    else
        count_run(request, prepared->slices.solution);
}

static void launch_calls(struct prepared *prepared, struct slot_entry *entry, unsigned slot)
{
    if (prepared->is_sliced)
        launch_slice(prepared, false, entry, slot);
    else if (slice_if_long(entry->request, prepared))
        launch_slice(prepared, true, entry, slot);
    else
        launch_whole(prepared, entry, slot);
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
    const struct queue_schedule *schedule = &queue->schedule;
    struct slot_entry entry = {schedule->graph ? ENTRY_GRAPH : ENTRY_REQUEST,
                               .request = schedule->head};

    head_restore_group(queue);
    if (head_has_calls(queue))
        launch_calls(schedule->prepared, &entry, slot);
    else if (schedule->graph && schedule->head->status == GEMMD_OK)
        launch_graph(schedule->graph, &entry, slot);
    add_entry(&entry, slot);
}

/* What a plan or a client has asked for is had only alone. */
static struct merge_candidate candidate_of(const struct queue *queue, unsigned slot)
{
    const struct request *head = queue->schedule.head;
    const struct prepared *prepared = queue->schedule.prepared;

    if (!head_has_calls(queue) || head->submit.is_group || prepared->is_sliced ||
        prepared->call->problem.op != GEMMD_OP_MATMUL || !head->submit.plan->follows_tuning ||
        head->submit.plan->pinned >= 0 || head->submit.is_transfer_bound ||
        prepared->choice.estimate_ns > SHARED_SLICE_NS || numerics_interval(queue->client) ||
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
        count_up(&worker.counters->stacked, merge->is_concatenated);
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
