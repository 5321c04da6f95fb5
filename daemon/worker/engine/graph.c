#include "daemon/worker/engine/graph.h"

#include <stdlib.h>

#include "daemon/base/log.h"
#include "daemon/tuning/ranking.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/launch.h"
#include "daemon/worker/engine/state.h"
#include "daemon/worker/engine/stream_slots.h"
#include "daemon/worker/requests/sequence.h"

#define MAX_MEMBERS 128
#define MAX_STEPS 256

/* A longer request hides the launch of the next, and gains nothing from a graph. */
#define MAX_MEMBER_NS 40e3

/* A graph cannot be sliced, so it holds the device about as long as a slice may. The estimates
 * include launches that it does without. */
#define MAX_GRAPH_NS (2 * SHARED_SLICE_NS)

/* Among other graphs, a product or an attention takes at most one part in this many of the device,
 * unless it would then take over so many times as long. */
#define COMPUTE_UNIT_DIVISOR 4
#define MAX_LIMITED_SLOWDOWN 3

/* A bound on the work that waits for the reaper. */
#define MAX_UNBUILT 4

static void refund_steps(struct account *account, unsigned count)
{
    account_refund(account, &(union charge){.graph_steps = count});
}

static void free_graph(struct reaper_job *reaper_job)
{
    struct graph *graph = CONTAINER_OF(reaper_job, struct graph, free_job);

    if (graph->executable) {
        worker.device->ops->discard(worker.device, graph->executable);
        worker.counters->graphs--;
    }
    refund_steps(graph->account, graph->step_count + 1);
    free(graph);
}

static void destroy_graph(struct object *object)
{
    reaper_add(&((struct graph *)object)->free_job);
}

static const struct object_class graph_class = {"graph", destroy_graph};

/* On the reaper's thread, whose unpinning would spoil a capture on any other. */
static void build(struct reaper_job *build_job)
{
    struct graph *graph = CONTAINER_OF(build_job, struct graph, build_job);
    struct device *device = worker.device;
    struct reason why;
    void *executable;

    if (device->ops->record(device, graph->steps, graph->step_count, &executable, &why) ==
        GEMMD_OK) {
        graph->executable = executable;
        worker.counters->graphs++;
    } else {
        log_line(LEVEL_WARNING, "a sequence's requests will be launched one by one: %s", why.text);
    }
    free(graph->steps);
    engine.unbuilt_graphs--;
    object_drop(&graph->object);
}

/* Only kernels: a recorded copy could outlive the memory that the driver looked up for it. A graph
 * that held the large workspace would keep other stream slots waiting. */
static void keep_steps(struct steps *steps)
{
    struct graph *graph = engine.recorder.graph;

    for (uint32_t i = 0; i < steps->count; i++) {
        engine.recorder.has_unsuitable_step |= steps->steps[i].kind != STEP_KERNEL ||
                                               steps->uses_large_workspace ||
                                               graph->step_count == MAX_STEPS;
        if (engine.recorder.has_unsuitable_step)
            return;

        struct step *kept = &graph->steps[graph->step_count++];
        *kept = steps->steps[i];
        kept->maps = kept->own_maps;
    }
}

static bool lower(struct graph *graph, const struct catalogue *catalogue, const struct call *call,
                  struct choice choice)
{
    const struct solution *solution = catalogue->solutions[choice.index];
    struct target target = catalogue_target(catalogue, &worker.device->targets[graph->slot]);
    unsigned steps_before = graph->step_count;

    engine.recorder.graph = graph;
    engine.recorder.has_unsuitable_step = engine.recorder.steps.uses_large_workspace = false;
    engine.recorder.steps.upload = engine.recorder.upload;
    engine.recorder.steps.upload_maps = engine.recorder.upload_maps;
    engine.recorder.steps.run = keep_steps;
    solution->lower(solution, call, &target, &engine.recorder.steps);
    steps_drain(&engine.recorder.steps);
    if (engine.recorder.has_unsuitable_step)
        graph->step_count = steps_before;
    return !engine.recorder.has_unsuitable_step;
}

/* Only a product with no alpha could share the plan's cache with the choices made here. */
static bool multiplies(const struct call *call)
{
    return call->problem.op == GEMMD_OP_MATMUL ? call_has_alpha(call)
                                               : call->problem.op == GEMMD_OP_ATTENTION;
}

/* The quickest solution spreads a small call thinly over the device, which pays only while that
 * has nothing else to do. */
static void choose_for_fewer_compute_units(struct plan *plan, const struct call *call,
                                           struct catalogue *catalogue, struct choice *choice)
{
    struct constraints limited = {
        .forbidden_decompositions = DECOMPOSITION_SPLIT_K | DECOMPOSITION_STREAM_K,
        .compute_units = catalogue->target.compute_units / COMPUTE_UNIT_DIVISOR};

    if (!multiplies(call) || !plan->follows_tuning || plan->pinned >= 0)
        return;

    struct catalogue narrowed = catalogue_constrain(catalogue, limited);
    struct choice chosen = choose(&plan->cache, &narrowed, call);
    if (chosen.index != NO_SOLUTION &&
        chosen.estimate_ns <= MAX_LIMITED_SLOWDOWN * choice->estimate_ns &&
        chosen.estimate_ns <= MAX_MEMBER_NS && !ranking_knows_flaw(call, chosen.index)) {
        *catalogue = narrowed;
        *choice = chosen;
    }
}

static bool take_member(struct graph *graph, struct request *part)
{
    struct catalogue catalogue = part->submit.plan->catalogue;
    struct call storage, *call;
    struct choice choice;

    if (part->submit.is_group || request_prepare(part, &storage, &call, &choice) != GEMMD_OK ||
        !call || part->submit.is_transfer_bound || choice.estimate_ns > MAX_MEMBER_NS)
        return false;
    if (graph->limits_compute_units)
        choose_for_fewer_compute_units(part->submit.plan, call, &catalogue, &choice);
    if (graph->estimate_ns + choice.estimate_ns > MAX_GRAPH_NS ||
        !lower(graph, &catalogue, call, choice))
        return false;
    graph->members[graph->count++] =
        (struct graph_member){part->problem, problems_generation(part->problem), choice.index,
                              part->flops, choice.estimate_ns};
    graph->estimate_ns += choice.estimate_ns;
    graph->flops += part->flops;
    return true;
}

static void take_members(struct graph *graph, const struct request *request, unsigned max_count)
{
    for (bool is_taken = true; is_taken && graph->count < max_count;) {
        struct request *part = sequence_part(request, request->replay.next_part + graph->count);

        is_taken = part && take_member(graph, part);
        if (part)
            request_free(part);
    }
}

/* One launch is as quick without a graph. */
static void send_for_building(struct graph *graph)
{
    if (graph->step_count < 2) {
        graph->step_count = 0;
        free(graph->steps);
    }
    refund_steps(graph->account, MAX_STEPS - graph->step_count);
    if (!graph->step_count)
        return;
    engine.unbuilt_graphs++;
    object_hold(&graph->object);
    reaper_add(&graph->build_job);
}

struct graph *graph_record(const struct request *request, unsigned slot)
{
    unsigned max_count =
        (unsigned)min_u64(request->replay.sequence->count - request->replay.next_part, MAX_MEMBERS);
    struct account *account = request->replay.sequence->account;

    /* For as many steps as it may come to have, and one more since an empty one takes memory too.
     */
    if (engine.unbuilt_graphs >= MAX_UNBUILT ||
        account_charge(account, &(union charge){.graph_steps = MAX_STEPS + 1}, NULL) != GEMMD_OK)
        return NULL;

    struct graph *draft = calloc(1, sizeof *draft + max_count * sizeof *draft->members);
    struct step *steps = aligned_alloc(_Alignof(struct step), MAX_STEPS * sizeof *steps);
    if (!draft || !steps) {
        free(draft);
        free(steps);
        refund_steps(account, MAX_STEPS + 1);
        return NULL;
    }
    draft->account = account;
    draft->slot = slot;
    draft->limits_compute_units = slots_are_contended();
    draft->steps = steps;
    take_members(draft, request, max_count);

    struct graph *fitted = realloc(draft, sizeof *draft + draft->count * sizeof *draft->members);
    struct graph *made = fitted ? fitted : draft;
    object_init(&made->object, &graph_class);
    made->build_job.run = build;
    made->free_job.run = free_graph;
    send_for_building(made);
    return made;
}

bool graph_is_current(const struct graph *graph)
{
    if (graph->limits_compute_units != slots_are_contended())
        return false;
    for (unsigned i = 0; i < graph->count; i++)
        if (!problems_is_current(graph->members[i].problem, graph->members[i].generation))
            return false;
    return true;
}

void graph_count_run(const struct graph *graph, uint64_t device_ns)
{
    double scale = (double)device_ns / graph->estimate_ns;

    for (unsigned i = 0; i < graph->count; i++) {
        const struct graph_member *member = &graph->members[i];

        problems_charge(member->problem, member->flops, (uint64_t)(member->estimate_ns * scale));
        count_up(&worker.counters->solution_runs[member->solution], 1);
    }
    count_up(&worker.counters->graphed, graph->count);
}
