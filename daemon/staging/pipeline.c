#include "daemon/staging/pipeline.h"

#include <math.h>

#include "daemon/staging/layout.h"
#include "daemon/tuning/choice_cache.h"

/* A staged product's kernels wait for the bus much of the time, so its slices can afford more. */
#define SPARE_SLICING_COST 0.07

enum event {
    UPLOADED,
    COMPUTED, /* one for each piece buffer */
    DOWNLOADED = COMPUTED + PIECE_BUFFERS,
};
_Static_assert(DOWNLOADED + PIECE_BUFFERS <= EVENT_COUNT, "a device has too few events");

static void add_sync_step(const struct pipeline *pipeline, enum step_kind kind,
                          enum stream_role stream, unsigned event)
{
    steps_add(pipeline->steps, kind, &(struct event_args){stream, event},
              sizeof(struct event_args));
}

static void transfer(const struct pipeline *pipeline, enum stream_role stream,
                     const struct operand *to, const struct operand *from)
{
    struct transfers transfers = transfers_between(to, from);
    struct transfer_args args = transfers.first;

    args.stream = stream;
    for (uint64_t i = 0; i < transfers.count; i++) {
        steps_add(pipeline->steps, STEP_TRANSFER, &args, sizeof args);
        args.to += transfers.to_step;
        args.from += transfers.from_step;
    }
}

/* The piece's call on its staged operands. */
static void stage_call(const struct partition *partition, const struct partition_piece *piece,
                       unsigned number, uint64_t staging, struct call *call)
{
    struct operand *amax = &call->operands[GEMMD_ROLE_AMAX_D];

    call_in_window(partition->call, &piece->window, call);
    FOR_EACH_ROLE_IN(role, partition->roles)
        call->operands[role] = partition_staged_operand(partition, role, piece, number, staging);
    if (call_has(call, GEMMD_ROLE_AMAX_D)) {
        amax->tensor.address = staging + number * sizeof(float);
        amax->in_host_buffer = call->continues_amax = false;
    }
}

static struct operand host_part(const struct partition *partition, gemmd_role role,
                                const struct partition_piece *piece)
{
    return operand_in_window(partition->call, role, &partition->call->operands[role],
                             &piece->window);
}

static bool arrives_with(const struct region *region, const struct partition_piece *piece)
{
    if (region->follows_stationary)
        return region->follows_streamed || piece->brings_stationary;
    return piece->brings_streamed && (region->follows_streamed || piece->brings_stationary);
}

/* A block's first piece replaces what stayed for the last block, so it waits for all before it. */
static void upload(const struct pipeline *pipeline, const struct partition_piece *piece,
                   const struct call *staged)
{
    const struct partition *partition = &pipeline->partition;
    unsigned number = pipeline->number;

    if (piece->brings_stationary && piece->brings_streamed && number > 0)
        add_sync_step(pipeline, STEP_AWAIT, STREAM_H2D, COMPUTED + (number - 1) % PIECE_BUFFERS);
    FOR_EACH_ROLE_IN(role, partition->roles & ~partition->call->output_roles) {
        struct operand source = host_part(partition, role, piece);

        if (!arrives_with(&partition->regions[role], piece))
            continue;
        if (number >= PIECE_BUFFERS && partition_uses_buffer(partition, role, piece))
            add_sync_step(pipeline, STEP_AWAIT, STREAM_H2D, COMPUTED + number % PIECE_BUFFERS);
        transfer(pipeline, STREAM_H2D, &staged->operands[role], &source);
    }
    add_sync_step(pipeline, STEP_RECORD, STREAM_H2D, UPLOADED);
}

/* Most pieces are alike, but their strides can differ, which a cached choice does not allow for. */
static struct choice choice_for(struct pipeline *pipeline, const struct call *staged)
{
    unsigned index = pipeline->solution == ANY_SOLUTION
                         ? choose(&pipeline->cache, pipeline->catalogue, staged).index
                         : (unsigned)pipeline->solution;

    return slice_choice(pipeline->catalogue, index, staged);
}

static void lower(const struct pipeline *pipeline, unsigned index, const struct call *call)
{
    const struct solution *solution = pipeline->catalogue->solutions[index];

    solution->lower(solution, call, pipeline->target, pipeline->steps);
}

/* The piece's share of the work, by the results that it makes. */
static double share_of_whole(const struct pipeline *pipeline)
{
    return operand_element_count(&pipeline->staged.operands[GEMMD_ROLE_D]) /
           operand_element_count(&pipeline->call.operands[GEMMD_ROLE_D]);
}

/* Returns the solution for the whole piece. */
static struct choice begin_piece(struct pipeline *pipeline)
{
    const struct partition_piece *piece = &pipeline->pieces[pipeline->number];
    struct call *staged = &pipeline->staged;

    stage_call(&pipeline->partition, piece, pipeline->number, pipeline->target->staging, staged);
    upload(pipeline, piece, staged);
    if (pipeline->number >= PIECE_BUFFERS && pipeline->partition.roles & staged->output_roles)
        add_sync_step(pipeline, STEP_AWAIT, STREAM_COMPUTE,
                      DOWNLOADED + pipeline->number % PIECE_BUFFERS);
    pipeline->unreported_ns = pipeline->partition.estimate_ns * share_of_whole(pipeline);

    struct choice choice = choice_for(pipeline, staged);
    pipeline->has_slices_left =
        pipeline->solution == ANY_SOLUTION &&
        call_slices_plan(pipeline->catalogue, staged, choice, pipeline->goal, &pipeline->slices);
    return choice;
}

/* Returns the estimate of the kernels that it adds. */
static double compute(struct pipeline *pipeline)
{
    struct choice choice = pipeline->has_slices_left ? (struct choice){0} : begin_piece(pipeline);
    const struct call *call = &pipeline->staged;
    struct call slice;

    /* Every slice waits, and not only a piece's first. That prevents programmatic dependent launch,
     * by which the next slice would get ahead of another client's kernel. Recording an event
     * between the two does not. */
    add_sync_step(pipeline, STEP_AWAIT, STREAM_COMPUTE, UPLOADED);
    if (pipeline->has_slices_left) {
        pipeline->has_slices_left =
            call_slices_take(&pipeline->slices, pipeline->catalogue, &slice, &choice);
        call = &slice;
    }
    pipeline->last_solution = choice.index;
    lower(pipeline, choice.index, call);
    add_sync_step(pipeline, STEP_RECORD, STREAM_COMPUTE,
                  COMPUTED + pipeline->number % PIECE_BUFFERS);
    return choice.estimate_ns;
}

static void download(const struct pipeline *pipeline, const struct partition_piece *piece,
                     const struct call *staged)
{
    uint64_t outputs = pipeline->partition.roles & staged->output_roles;
    unsigned buffer = pipeline->number % PIECE_BUFFERS;

    if (!outputs)
        return;
    add_sync_step(pipeline, STEP_AWAIT, STREAM_D2H, COMPUTED + buffer);
    FOR_EACH_ROLE_IN(role, outputs) {
        struct operand destination = host_part(&pipeline->partition, role, piece);

        transfer(pipeline, STREAM_D2H, &destination, &staged->operands[role]);
    }
    add_sync_step(pipeline, STEP_RECORD, STREAM_D2H, DOWNLOADED + buffer);
}

/* The call's amax is that of its pieces'. Nothing about this operation can be refused. */
static void gather_maxima(const struct pipeline *pipeline)
{
    const struct operand *result = &pipeline->call.operands[GEMMD_ROLE_AMAX_D];
    gemmd_problem problem = {.op = GEMMD_OP_AMAX,
                             .type = GEMMD_F32,
                             .m = 1,
                             .n = pipeline->number,
                             .batch = 1,
                             .outer_batch = 1};
    struct arguments arguments = {
        .roles_given = ROLE_BIT(GEMMD_ROLE_X) | ROLE_BIT(GEMMD_ROLE_Y),
        .bindings = {
            [GEMMD_ROLE_X] = {pipeline->target->staging, MAXIMA_BYTES},
            [GEMMD_ROLE_Y] = {result->tensor.address, sizeof(float), 0, result->in_host_buffer}}};
    struct reason unused;
    struct call call;

    call_bind(&problem, arguments.roles_given, &arguments, &call, &unused);
    call.continues_amax = pipeline->call.continues_amax;
    lower(pipeline, catalogue_best(pipeline->catalogue, &call).index, &call);
}

static bool list_piece(const struct partition_piece *piece, void *context)
{
    struct pipeline *pipeline = context;

    pipeline->pieces[pipeline->piece_count++] = *piece;
    return true;
}

void pipeline_begin(struct pipeline *pipeline, const struct partition *partition,
                    const struct catalogue *catalogue, int solution, struct slice_goal goal)
{
    *pipeline = (struct pipeline){*partition->call, *partition, catalogue, solution, goal};
    pipeline->partition.call = &pipeline->call;
    pipeline->goal.partial_sums = 0; /* the call may itself be a slice that uses them */
    pipeline->goal.spare_cost = SPARE_SLICING_COST;
    partition_walk(partition, list_piece, pipeline);
}

double pipeline_advance(struct pipeline *pipeline, const struct target *target, struct steps *steps)
{
    pipeline->target = target;
    pipeline->steps = steps;
    if (pipeline->number == 0 && !pipeline->has_slices_left)
        add_sync_step(pipeline, STEP_FORK, STREAM_COMPUTE, 0);

    double ns = compute(pipeline);
    if (pipeline->has_slices_left) {
        pipeline->unreported_ns -= ns;
        return ns;
    }
    download(pipeline, &pipeline->pieces[pipeline->number], &pipeline->staged);
    pipeline->number++;
    if (pipeline_has_ended(pipeline)) {
        if (call_has(&pipeline->call, GEMMD_ROLE_AMAX_D))
            gather_maxima(pipeline);
        add_sync_step(pipeline, STEP_JOIN, STREAM_COMPUTE, 0);
    }
    return fmax(ns, pipeline->unreported_ns);
}

void pipeline_abandon(struct steps *steps)
{
    steps_add(steps, STEP_JOIN, &(struct event_args){STREAM_COMPUTE}, sizeof(struct event_args));
}

struct suitability {
    const struct partition *partition;
    const struct catalogue *catalogue;
    unsigned solution, number;
};

static bool suits_piece(const struct partition_piece *piece, void *context)
{
    struct suitability *check = context;
    struct choice unused;
    struct call staged;

    stage_call(check->partition, piece, check->number++, check->catalogue->target.staging, &staged);
    return catalogue_estimate(check->catalogue, check->solution, &staged, &unused);
}

bool pipeline_suits(const struct partition *partition, const struct catalogue *catalogue,
                    unsigned solution)
{
    return partition_walk(partition, suits_piece,
                          &(struct suitability){partition, catalogue, solution});
}
