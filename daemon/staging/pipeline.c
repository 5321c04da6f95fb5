#include "daemon/staging/pipeline.h"

#include "daemon/staging/layout.h"
#include "daemon/tuning/choice_cache.h"

enum event {
    UPLOADED,
    COMPUTED, /* one for each piece buffer */
    DOWNLOADED = COMPUTED + PIECE_BUFFERS,
};
_Static_assert(DOWNLOADED + PIECE_BUFFERS <= EVENT_COUNT, "a device has too few events");

struct pipeline {
    const struct partition *partition;
    const struct catalogue *catalogue;
    int solution;
    const struct target *target;
    struct steps *steps;
    unsigned number, last_solution; /* of the piece */
    struct choice_cache cache;
};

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
static void stage_call(const struct pipeline *pipeline, const struct partition_piece *piece,
                       struct call *call)
{
    const struct partition *partition = pipeline->partition;
    uint64_t staging = pipeline->target->staging;
    struct operand *amax = &call->operands[GEMMD_ROLE_AMAX_D];

    call_in_window(partition->call, &piece->window, call);
    FOR_EACH_ROLE_IN(role, partition->roles)
        call->operands[role] =
            partition_staged_operand(partition, role, piece, pipeline->number, staging);
    if (call_has(call, GEMMD_ROLE_AMAX_D)) {
        amax->tensor.address = staging + pipeline->number * sizeof(float);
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
    const struct partition *partition = pipeline->partition;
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

static unsigned best_for(const struct catalogue *catalogue, const struct call *call)
{
    return choose(&(struct choice_cache){0}, catalogue, call).index;
}

/* Most pieces are alike, but their strides can differ, which a cached choice does not allow for. */
static unsigned solution_for(struct pipeline *pipeline, const struct call *staged)
{
    if (pipeline->solution != ANY_SOLUTION)
        return (unsigned)pipeline->solution;

    struct choice choice = choose(&pipeline->cache, pipeline->catalogue, staged);
    return catalogue_estimate(pipeline->catalogue, choice.index, staged, &choice)
               ? choice.index
               : best_for(pipeline->catalogue, staged);
}

static void lower(const struct pipeline *pipeline, unsigned index, const struct call *call)
{
    const struct solution *solution = pipeline->catalogue->solutions[index];

    solution->lower(solution, call, pipeline->target, pipeline->steps);
}

static void compute(struct pipeline *pipeline, const struct call *staged)
{
    unsigned buffer = pipeline->number % PIECE_BUFFERS;

    add_sync_step(pipeline, STEP_AWAIT, STREAM_COMPUTE, UPLOADED);
    if (pipeline->number >= PIECE_BUFFERS && pipeline->partition->roles & staged->output_roles)
        add_sync_step(pipeline, STEP_AWAIT, STREAM_COMPUTE, DOWNLOADED + buffer);
    pipeline->last_solution = solution_for(pipeline, staged);
    lower(pipeline, pipeline->last_solution, staged);
    add_sync_step(pipeline, STEP_RECORD, STREAM_COMPUTE, COMPUTED + buffer);
}

static void download(const struct pipeline *pipeline, const struct partition_piece *piece,
                     const struct call *staged)
{
    uint64_t outputs = pipeline->partition->roles & staged->output_roles;
    unsigned buffer = pipeline->number % PIECE_BUFFERS;

    if (!outputs)
        return;
    add_sync_step(pipeline, STEP_AWAIT, STREAM_D2H, COMPUTED + buffer);
    FOR_EACH_ROLE_IN(role, outputs) {
        struct operand destination = host_part(pipeline->partition, role, piece);

        transfer(pipeline, STREAM_D2H, &destination, &staged->operands[role]);
    }
    add_sync_step(pipeline, STEP_RECORD, STREAM_D2H, DOWNLOADED + buffer);
}

static bool lower_piece(const struct partition_piece *piece, void *context)
{
    struct pipeline *pipeline = context;
    struct call staged;

    stage_call(pipeline, piece, &staged);
    upload(pipeline, piece, &staged);
    compute(pipeline, &staged);
    download(pipeline, piece, &staged);
    pipeline->number++;
    return true;
}

/* The call's amax is that of its pieces'. Nothing about this operation can be refused. */
static void gather_maxima(const struct pipeline *pipeline)
{
    const struct operand *result = &pipeline->partition->call->operands[GEMMD_ROLE_AMAX_D];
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
    call.continues_amax = pipeline->partition->call->continues_amax;
    lower(pipeline, best_for(pipeline->catalogue, &call), &call);
}

unsigned pipeline_lower(const struct partition *partition, const struct catalogue *catalogue,
                        int solution, const struct target *target, struct steps *steps)
{
    struct pipeline pipeline = {partition, catalogue, solution, target, steps};

    add_sync_step(&pipeline, STEP_FORK, STREAM_COMPUTE, 0);
    partition_walk(partition, lower_piece, &pipeline);
    if (call_has(partition->call, GEMMD_ROLE_AMAX_D))
        gather_maxima(&pipeline);
    add_sync_step(&pipeline, STEP_JOIN, STREAM_COMPUTE, 0);
    return pipeline.last_solution;
}

static bool suits_piece(const struct partition_piece *piece, void *context)
{
    struct pipeline *pipeline = context;
    struct choice unused;
    struct call staged;

    stage_call(pipeline, piece, &staged);
    pipeline->number++;
    return catalogue_estimate(pipeline->catalogue, (unsigned)pipeline->solution, &staged, &unused);
}

bool pipeline_suits(const struct partition *partition, const struct catalogue *catalogue,
                    unsigned solution)
{
    struct pipeline pipeline = {partition, catalogue, (int)solution, &catalogue->target};

    return partition_walk(partition, suits_piece, &pipeline);
}
