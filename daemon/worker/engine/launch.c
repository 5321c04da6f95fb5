#include "daemon/worker/engine/launch.h"

#include <math.h>
#include <stdlib.h>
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
#include "daemon/worker/engine/stream_slots.h"

/* The longest that a request should hold a GPU that it has to itself, since another client may yet
 * come. A plan that is reproducible or keeps its solution is always sliced alike, lest its bits
 * depend on its company. */
#define LONE_SLICE_NS 4e6
#define REPRODUCIBLE_SLICE_NS 1e6

/* Work on host buffers leaves the GPU to others meanwhile, and each slice may send an operand
 * across the bus again. So it is sliced only to stop soon after its client has gone. */
#define BUS_SLICE_NS 500e6

/* The CPU's threads need larger pieces to be kept busy. */
#define CPU_SLICE_FACTOR 64

/* A request that is any longer, or that has more behind it, waits in line. */
#define LONG_REQUEST_NS 30e3

_Static_assert(MAX_SLOT_DEPTH + MAX_MERGED <= SLOT_CAPACITY, "a slot with room takes a merge");

/* A request that has been checked, and knows its solution. */
struct ready {
    struct request *request;
    struct call *call; /* NULL: it has failed, or has nothing to do */
    struct choice choice;
    struct call *group; /* if a group has slices left */
    bool is_launched;
};

static struct {
    uint64_t merge_areas; /* 0: the device does not merge */
    bool is_shared;
    int64_t now_ns;
    struct call calls[MAX_MERGED], group[GEMMD_MAX_GROUP], slice[GEMMD_MAX_GROUP];
} launch;

gemmd_status launch_init(struct reason *why)
{
    struct device *device = worker.device;
    static struct allocation areas; /* it lasts as long as the process */

    if (device->memory_is_host)
        return GEMMD_OK;
    TRY(device->ops->allocate(device, device->slot_count * MERGE_AREA_BYTES, &areas, why));
    close(areas.fd);
    launch.merge_areas = areas.address;
    return GEMMD_OK;
}

static void prepare(struct ready *ready, struct call *calls)
{
    struct request *request = ready->request;

    if (request->status == GEMMD_OK && request->queue->client->gone)
        request->status = REFUSE(&request->why, GEMMD_INTERRUPTED, "the connection has ended");
    if (request->status == GEMMD_OK && request->plan && !request->slices)
        request->status = request_prepare(request, calls, &ready->call, &ready->choice);
    else if (request->status == GEMMD_OK && request->slices && request->slices->is_group)
        request->status = request_bind_again(request, calls, &ready->group);
    if (request->status != GEMMD_OK)
        ready->call = NULL;
    request->is_long |= ready->call && ready->choice.estimate_ns > LONG_REQUEST_NS;
}

static unsigned slot_for(const struct ready *ready)
{
    const struct request *request = ready->request;
    bool wants_long_slot =
        (request->is_long || queue_has_more(request->queue)) && !request->is_transfer_bound;

    if (request->whole && !request->is_long && slot_has_room(placement_home_of(request->queue)))
        return placement_home_of(request->queue);
    return placement_pick(request->queue, launch.is_shared, wants_long_slot);
}

/* A request that has slices left stays its queue's head. */
static void add_entry(const struct slot_entry *entry, unsigned slot)
{
    struct queue *queue = entry->request->queue;

    share_charge(&queue->client->share, entry->estimate_ns);
    slot_add(slot, entry, launch.now_ns);
    if (entry->kind != ENTRY_SLICE)
        head_pass(queue);
}

/* Without it kernels reach across the bus, which is slow and may change the last bits. */
static bool take_staging(const struct plan *plan, struct step_sink *sink)
{
    static bool has_warned;
    struct reason why;
    gemmd_status status = worker.device->ops->take_staging(worker.device, &why);

    if (status == GEMMD_OK)
        return true;
    if (!has_warned)
        log_line(LEVEL_WARNING, "host buffers are not staged for now: %s", why.text);
    has_warned = true;
    if (plan->is_reproducible && sink->status == GEMMD_OK)
        sink->status = REFUSE(&sink->why, status, "%s", why.text);
    return false;
}

/* Sets the entry's estimate, and returns the index of the solution that it used. */
static unsigned lower(struct slot_entry *entry, const struct call *call, struct choice choice,
                      struct step_sink *sink)
{
    const struct request *request = entry->request;
    const struct catalogue *catalogue = &request->plan->catalogue;
    const struct solution *solution = catalogue->solutions[choice.index];
    struct target target = catalogue_target(catalogue, &worker.device->targets[sink->slot]);
    bool keeps_solution = plan_keeps_its_solution(request->plan);
    struct cut cut;

    heartbeat_expect(choice.estimate_ns); /* now, since the CPU runs steps as they are made */
    if (cut_choose(call, catalogue, choice, &cut) &&
        (!keeps_solution || pipeline_suits(&cut, catalogue, choice.index)) &&
        take_staging(request->plan, sink)) {
        entry->estimate_ns = cut.estimate_ns;
        worker.counters->staged++;
        return pipeline_lower(&cut, catalogue, keeps_solution ? (int)choice.index : ANY_SOLUTION,
                              &target, &sink->steps);
    }
    entry->estimate_ns = choice.estimate_ns;
    if (request->is_transfer_bound)
        entry->estimate_ns = unstaged_ns(call, &target, choice.estimate_ns);
    solution->lower(solution, call, &target, &sink->steps);
    return choice.index;
}

static void end_launch(struct slot_entry *entry, struct step_sink *sink, bool is_waiting)
{
    entry->request->status = slot_end_launch(sink, is_waiting, &entry->request->why);
    entry->step_count = sink->step_count;
}

static bool client_waits_for_head(const struct queue *queue)
{
    return !queue->schedule.in_flight && !queue_has_more(queue);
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
        struct problem_memo memo = {0};

        problems_find(call, &memo);
        problems_charge(memo.ref, flops, (uint64_t)(estimate_ns * flops / fmax(request->flops, 1)));
    }
}

static void launch_whole(const struct ready *ready, struct slot_entry *entry, unsigned slot)
{
    struct request *request = entry->request;
    struct step_sink *sink = slot_begin_launch(slot, launch.now_ns);

    request->scans = numerics_before(request->queue->client, ready->call, sink);

    unsigned solution = lower(entry, ready->call, ready->choice, sink);
    numerics_after(request->scans, sink);
    end_launch(entry, sink, client_waits_for_head(request->queue));
    count_run(request, solution);
    if (request->is_group && request->status == GEMMD_OK)
        count_members(request, ready->call, entry->estimate_ns);
}

static struct slice_goal slice_goal_for(const struct request *request)
{
    struct plan *plan = request->plan;
    double factor = worker.device->memory_is_host ? CPU_SLICE_FACTOR : 1;

    if (request->is_transfer_bound)
        return (struct slice_goal){BUS_SLICE_NS};
    if (plan->is_reproducible)
        return (struct slice_goal){REPRODUCIBLE_SLICE_NS * factor};
    if (!launch.is_shared || plan_keeps_its_solution(plan))
        return (struct slice_goal){LONE_SLICE_NS * factor};
    return (struct slice_goal){SHARED_SLICE_NS * factor, &plan->slice_memo};
}

/* Its estimate counts the bus too. Staging is quicker than reaching across the bus, so it is looked
 * into only where that would be long. */
static struct choice transfer_bound_choice(const struct ready *ready)
{
    const struct catalogue *catalogue = &ready->request->plan->catalogue;
    struct choice choice = {ready->choice.index, unstaged_ns(ready->call, &catalogue->target,
                                                             ready->choice.estimate_ns)};
    struct cut cut;

    if (choice.estimate_ns > BUS_SLICE_NS &&
        cut_choose(ready->call, catalogue, ready->choice, &cut))
        choice.estimate_ns = cut.estimate_ns;
    return choice;
}

static void slice_if_long(const struct ready *ready)
{
    static struct slices planned;
    struct request *request = ready->request;
    const struct plan *plan = request->plan;

    if (!slices_plan(&plan->catalogue, ready->call,
                     request->is_transfer_bound ? transfer_bound_choice(ready) : ready->choice,
                     slice_goal_for(request), plan_keeps_its_solution(plan), launch.slice,
                     &planned))
        return;
    if (request->is_group)
        count_members(request, ready->call, ready->choice.estimate_ns);
    request->slices = malloc(sizeof planned);
    if (request->slices)
        *request->slices = planned;
    else
        request->status =
            REFUSE(&request->why, GEMMD_NO_MEMORY, "the daemon has no memory for the request");
}

static void launch_slice(const struct ready *ready, struct slot_entry *entry, unsigned slot)
{
    struct request *request = entry->request;
    struct step_sink *sink = slot_begin_launch(slot, launch.now_ns);
    struct choice choice;

    if (ready->call)
        request->scans = numerics_before(request->queue->client, ready->call, sink);

    bool has_more = slices_take(request->slices, &request->plan->catalogue,
                                ready->call ? ready->call : ready->group, launch.slice, &choice);
    lower(entry, launch.slice, choice, sink);
    if (!has_more)
        numerics_after(request->scans, sink);
    end_launch(entry, sink, false);
    count_up(&worker.counters->slices, 1);
    if (has_more && request->status == GEMMD_OK)
        entry->kind = ENTRY_SLICE;
    else
        count_run(request, request->slices->solution);
}

static void launch_graph(struct graph *graph, struct slot_entry *entry, unsigned slot)
{
    struct step_sink *sink = slot_begin_launch(slot, launch.now_ns);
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

static void launch_alone(const struct ready *ready, unsigned slot)
{
    struct request *request = ready->request;
    struct graph *graph = request->queue->schedule.graph;
    struct slot_entry entry = {graph ? ENTRY_GRAPH : ENTRY_REQUEST, .request = request};

    if (ready->call)
        slice_if_long(ready);
    if (request->status == GEMMD_OK && request->slices)
        launch_slice(ready, &entry, slot);
    else if (request->status == GEMMD_OK && ready->call)
        launch_whole(ready, &entry, slot);
    else if (request->status == GEMMD_OK && graph)
        launch_graph(graph, &entry, slot);
    add_entry(&entry, slot);
}

/* What a plan or a client has asked for is had only alone. */
static struct merge_candidate candidate_of(const struct ready *ready, unsigned slot)
{
    const struct request *request = ready->request;
    bool is_free = !ready->is_launched && ready->call && !request->is_group &&
                   ready->call->problem.op == GEMMD_OP_MATMUL && request->plan->follows_tuning &&
                   request->plan->pinned < 0 && !request->is_transfer_bound &&
                   ready->choice.estimate_ns <= SHARED_SLICE_NS &&
                   !numerics_interval(request->queue->client) &&
                   placement_allows(slot, request->queue);

    return (struct merge_candidate){is_free ? ready->call : NULL, ready->choice.estimate_ns};
}

/* The members share its time as they would have taken it alone. Its steps count to the first. */
static void launch_merge(const struct merge *merge, struct ready *readies, unsigned slot)
{
    struct step_sink *sink = slot_begin_launch(slot, launch.now_ns);
    struct request *first = readies->request;
    struct slot_entry entry = {ENTRY_REQUEST, .request = first};
    double alone_ns = 0;

    merge_lower(merge, worker.device, &worker.catalogue, slot, &sink->steps);
    end_launch(&entry, sink, client_waits_for_head(first->queue));
    for (uint32_t left = merge->members; left; left &= left - 1)
        alone_ns += readies[__builtin_ctz(left)].choice.estimate_ns;
    for (uint32_t left = merge->members; left; left &= left - 1) {
        struct ready *member = &readies[__builtin_ctz(left)];

        entry.request = member->request;
        entry.request->status = first->status;
        if (first->status != GEMMD_OK)
            entry.request->why = first->why;
        entry.estimate_ns = merge->choice.estimate_ns * member->choice.estimate_ns / alone_ns;
        count_run(entry.request, merge->choice.index);
        count_up(&worker.counters->merged, 1);
        count_up(&worker.counters->stacked, merge->is_concatenated);
        add_entry(&entry, slot);
        entry.step_count = 0;
        member->is_launched = true;
    }
}

static bool launch_merged(struct ready *readies, unsigned count, unsigned slot)
{
    static struct merge merge;
    struct merge_candidate candidates[MAX_MERGED];

    if (count < 2 || !launch.merge_areas)
        return false;
    for (unsigned i = 0; i < count; i++)
        candidates[i] = candidate_of(&readies[i], slot);
    if (!merge_plan(&worker.catalogue, candidates, count,
                    launch.merge_areas + slot * MERGE_AREA_BYTES, &merge))
        return false;
    launch_merge(&merge, readies, slot);
    return true;
}

/* There is room for only one group's calls, so a group is checked when its turn has come. It may
 * then turn out to be long, and have to wait after all. */
void launch_heads(struct queue *const *queues, unsigned count, bool is_shared, int64_t now_ns,
                  bool (*may_launch)(const struct queue *queue))
{
    struct ready readies[MAX_MERGED];

    launch.is_shared = is_shared;
    launch.now_ns = now_ns;
    for (unsigned i = 0; i < count; i++) {
        readies[i] = (struct ready){queues[i]->schedule.head};
        if (!readies[i].request->is_group)
            prepare(&readies[i], &launch.calls[i]);
    }
    for (unsigned i = 0; i < count; i++) {
        if (readies[i].is_launched || !may_launch(queues[i]))
            continue;
        if (readies[i].request->is_group)
            prepare(&readies[i], launch.group);
        if (readies[i].request->is_group && !may_launch(queues[i]))
            continue;

        unsigned slot = slot_for(&readies[i]);
        if (!launch_merged(&readies[i], count - i, slot))
            launch_alone(&readies[i], slot);
    }
}
