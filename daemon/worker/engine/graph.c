#include "daemon/worker/engine/graph.h"

#include <stdlib.h>

#include "daemon/base/log.h"
#include "daemon/tuning/ranking.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/lane_choice.h"
#include "daemon/worker/engine/launch.h"
#include "daemon/worker/requests/sequence.h"

#define MOST_MEMBERS 128
#define MOST_STEPS 256

/* A longer request hides the launch of the next, and gains nothing from a graph. */
#define LONGEST_MEMBER_NS 40e3

/* A graph cannot be sliced, so it holds the device about as long as a slice may. The estimates
 * include launches that it does without. */
#define LONGEST_STRETCH_NS (2 * SHARED_SLICE_NS)

/* Among other graphs, a product takes at most one part in this many of the device, unless it would
 * then take over so many times as long. */
#define FRUGAL_SHARE 4
#define FRUGAL_SLOWING 3

/* A bound on the work that waits for the reaper. */
#define MOST_UNBUILT 4

static atomic_uint unbuilt;

static struct {
    struct steps steps;
    struct stretch *stretch;
    bool is_spoilt; /* by a step that a graph cannot hold */

    _Alignas(64) char upload[MAX_UPLOAD_BYTES];
    struct tensor_map_spec upload_maps[MAX_UPLOAD_MAPS];
} recorder;

static void refund_steps(struct account *account, unsigned count)
{
    account_refund(account, &(union charge){.graph_steps = count});
}

static void dispose(struct remains *remains)
{
    struct stretch *stretch = CONTAINER_OF(remains, struct stretch, remains);

    if (stretch->graph) {
        worker.device->ops->discard(worker.device, stretch->graph);
        worker.counters->graphs--;
    }
    refund_steps(stretch->account, stretch->step_count + 1);
    free(stretch);
}

static void destroy_stretch(struct object *object)
{
    reaper_add(&((struct stretch *)object)->remains);
}

static const struct object_class stretch_class = {"stretch", destroy_stretch};

/* On the reaper's thread, whose unpinning would spoil a capture on any other. */
static void build(struct remains *building)
{
    struct stretch *stretch = CONTAINER_OF(building, struct stretch, building);
    struct device *device = worker.device;
    struct reason why;
    void *graph;

    if (device->ops->record(device, stretch->steps, stretch->step_count, &graph, &why) ==
        GEMMD_OK) {
        stretch->graph = graph;
        worker.counters->graphs++;
    } else {
        log_line(LEVEL_WARNING, "a sequence's requests will be launched one by one: %s", why.text);
    }
    free(stretch->steps);
    unbuilt--;
    object_drop(&stretch->object);
}

/* Only kernels: a recorded copy could outlive the memory that the driver looked up for it. A graph
 * that held the large workspace would keep other lanes waiting. */
static void keep_steps(struct steps *steps)
{
    struct stretch *stretch = recorder.stretch;

    for (uint32_t i = 0; i < steps->count; i++) {
        recorder.is_spoilt |= steps->steps[i].kind != STEP_KERNEL || steps->uses_large_workspace ||
                              stretch->step_count == MOST_STEPS;
        if (recorder.is_spoilt)
            return;

        struct step *kept = &stretch->steps[stretch->step_count++];
        *kept = steps->steps[i];
        kept->maps = kept->own_maps;
    }
}

static bool lower(struct stretch *stretch, const struct catalogue *catalogue,
                  const struct call *call, struct choice choice)
{
    const struct solution *solution = catalogue->solutions[choice.index];
    struct target target = catalogue_target(catalogue, &worker.device->targets[stretch->lane]);
    unsigned steps_before = stretch->step_count;

    recorder.stretch = stretch;
    recorder.is_spoilt = recorder.steps.uses_large_workspace = false;
    recorder.steps.upload = recorder.upload;
    recorder.steps.upload_maps = recorder.upload_maps;
    recorder.steps.run = keep_steps;
    solution->lower(solution, call, &target, &recorder.steps);
    steps_drain(&recorder.steps);
    if (recorder.is_spoilt)
        stretch->step_count = steps_before;
    return !recorder.is_spoilt;
}

/* The quickest solution spreads a small product thinly over the device, which pays only while that
 * has nothing else to do. Only a call with no alpha could share the plan's cache with these. */
static void choose_frugally(struct plan *plan, const struct call *call, struct catalogue *catalogue,
                            struct choice *choice)
{
    struct constraints frugal = {.forbidden_cuts = CUT_SPLIT_K | CUT_STREAM_K,
                                 .compute_units = catalogue->target.compute_units / FRUGAL_SHARE};

    if (call->problem.op != GEMMD_OP_MATMUL || !plan->follows_tuning || plan->pinned >= 0 ||
        !call_has_alpha(call))
        return;

    struct catalogue narrowed = catalogue_constrain(catalogue, frugal);
    struct choice chosen = choose(&plan->cache, &narrowed, call);
    if (chosen.index != NO_SOLUTION && chosen.estimate_ns <= FRUGAL_SLOWING * choice->estimate_ns &&
        chosen.estimate_ns <= LONGEST_MEMBER_NS && !ranking_knows_flaw(call, chosen.index)) {
        *catalogue = narrowed;
        *choice = chosen;
    }
}

static bool take_member(struct stretch *stretch, struct request *part)
{
    struct catalogue catalogue = part->plan->catalogue;
    struct call room, *call;
    struct choice choice;

    if (part->is_group || request_prepare(part, &room, &call, &choice) != GEMMD_OK || !call ||
        part->is_on_the_bus || choice.estimate_ns > LONGEST_MEMBER_NS)
        return false;
    if (stretch->is_frugal)
        choose_frugally(part->plan, call, &catalogue, &choice);
    if (stretch->estimate_ns + choice.estimate_ns > LONGEST_STRETCH_NS ||
        !lower(stretch, &catalogue, call, choice))
        return false;
    stretch->members[stretch->count++] =
        (struct stretch_member){part->problem, problems_generation(part->problem), choice.index,
                                part->flops, choice.estimate_ns};
    stretch->estimate_ns += choice.estimate_ns;
    stretch->flops += part->flops;
    return true;
}

static void take_members(struct stretch *stretch, const struct request *replay, unsigned most)
{
    for (bool is_taken = true; is_taken && stretch->count < most;) {
        struct request *part = sequence_part(replay, replay->next_part + stretch->count);

        is_taken = part && take_member(stretch, part);
        if (part)
            request_free(part);
    }
}

/* One launch is as quick without a graph. */
static void send_for_building(struct stretch *stretch)
{
    if (stretch->step_count < 2) {
        stretch->step_count = 0;
        free(stretch->steps);
    }
    refund_steps(stretch->account, MOST_STEPS - stretch->step_count);
    if (!stretch->step_count)
        return;
    unbuilt++;
    object_hold(&stretch->object);
    reaper_add(&stretch->building);
}

struct stretch *stretch_record(const struct request *replay, unsigned lane)
{
    unsigned most = (unsigned)min_u64(replay->sequence->count - replay->next_part, MOST_MEMBERS);
    struct account *account = replay->sequence->account;

    /* For as many steps as it may come to have, and one more since an empty one takes memory too.
     */
    if (unbuilt >= MOST_UNBUILT ||
        account_charge(account, &(union charge){.graph_steps = MOST_STEPS + 1}, NULL) != GEMMD_OK)
        return NULL;

    struct stretch *draft = calloc(1, sizeof *draft + most * sizeof *draft->members);
    struct step *steps = aligned_alloc(_Alignof(struct step), MOST_STEPS * sizeof *steps);
    if (!draft || !steps) {
        free(draft);
        free(steps);
        refund_steps(account, MOST_STEPS + 1);
        return NULL;
    }
    draft->account = account;
    draft->lane = lane;
    draft->is_frugal = lanes_are_crowded();
    draft->steps = steps;
    take_members(draft, replay, most);

    struct stretch *fitted = realloc(draft, sizeof *draft + draft->count * sizeof *draft->members);
    struct stretch *made = fitted ? fitted : draft;
    object_init(&made->object, &stretch_class);
    made->building.dispose = build;
    made->remains.dispose = dispose;
    send_for_building(made);
    return made;
}

bool stretch_still_holds(const struct stretch *stretch)
{
    if (stretch->is_frugal != lanes_are_crowded())
        return false;
    for (unsigned i = 0; i < stretch->count; i++)
        if (!problems_still_hold(stretch->members[i].problem, stretch->members[i].generation))
            return false;
    return true;
}

void stretch_book(const struct stretch *stretch, uint64_t device_ns)
{
    double scale = (double)device_ns / stretch->estimate_ns;

    for (unsigned i = 0; i < stretch->count; i++) {
        const struct stretch_member *member = &stretch->members[i];

        problems_charge(member->problem, member->flops, (uint64_t)(member->estimate_ns * scale));
        count_up(&worker.counters->solution_runs[member->solution], 1);
    }
    count_up(&worker.counters->graphed, stretch->count);
}
