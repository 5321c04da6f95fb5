/* Making a request into checked calls. */
#include <string.h>

#include "daemon/worker/client/state.h"
#include "daemon/worker/requests/request.h"
#include "kernels/choice/group_choice.h"

/* With this much in host buffers, a request's time goes on transfers rather than arithmetic. */
#define MIN_TRANSFER_BOUND_BYTES (UINT64_C(1) << 20)

static gemmd_status note_arg(const struct resolved_arg *arg, struct arguments *arguments,
                             struct reason *why)
{
    const struct buffer *buffer = (const struct buffer *)arg->object;
    bool twice;

    if (arg->kind == GEMMD_ARG_OPERAND) {
        twice = arguments->roles_given & ROLE_BIT(arg->key);
        arguments->roles_given |= ROLE_BIT(arg->key);
        arguments->bindings[arg->key] = (struct binding){
            buffer->address,      buffer->bytes,        arg->value,
            buffer->data != NULL, buffer->is_read_only, .is_constant = buffer->mapping != NULL};
    } else if (arg->kind == GEMMD_ARG_SCALAR) {
        twice = arguments->scalars_given & SCALAR_BIT(arg->key);
        arguments->scalars_given |= SCALAR_BIT(arg->key);
        memcpy(&arguments->scalars[SCALAR_INDEX(arg->key)], &arg->value, sizeof(double));
    } else {
        twice = arguments->sizes_given & SIZE_BIT(arg->key);
        arguments->sizes_given |= SIZE_BIT(arg->key);
        arguments->sizes[SIZE_INDEX(arg->key)] = arg->value;
    }
    if (twice)
        return REFUSE(why, GEMMD_INVALID, "%s is given twice",
                      word_name(keys_of_kind[arg->kind], arg->key));
    return GEMMD_OK;
}

/* Binds the arguments from *arg up to the next product's, and leaves *arg there. */
static gemmd_status bind_one(struct request *request, const struct plan *plan, size_t *arg,
                             struct call *call)
{
    struct arguments arguments;

    TRY(plan_check_member(request->submit.plan, plan, &request->why));
    arguments.roles_given = arguments.scalars_given = arguments.sizes_given = 0;
    for (; *arg < request->arg_count && request->args[*arg].kind != GEMMD_ARG_NEXT; ++*arg)
        TRY(note_arg(&request->args[*arg], &arguments, &request->why));
    return call_bind_with_shapes(&plan->problem, plan->expected_roles, &plan->shapes, &arguments,
                                 call, &request->why);
}

static gemmd_status bind_all(struct request *request, struct call *calls, size_t *count)
{
    const struct plan *plan = request->submit.plan;

    for (size_t arg = 0; *count < GEMMD_MAX_GROUP; arg++) {
        gemmd_status status = bind_one(request, plan, &arg, &calls[(*count)++]);

        if (status != GEMMD_OK && *count > 1)
            reason_set(&request->why, "product %zu: %s", *count - 1, request->why.text);
        if (status != GEMMD_OK || arg == request->arg_count)
            return status;
        plan = request->args[arg].object ? (const struct plan *)request->args[arg].object
                                         : request->submit.plan;
    }
    return REFUSE(&request->why, GEMMD_INVALID, "a group may have at most %d products",
                  GEMMD_MAX_GROUP);
}

gemmd_status request_bind(struct request *request, struct call *calls, struct call **first)
{
    size_t count = 0;

    TRY(bind_all(request, calls, &count));
    TRY(calls_check_overlaps(calls, count, &request->why));
    *first = calls_link_nonempty(calls, count);
    return GEMMD_OK;
}

gemmd_status request_bind_again(struct request *request, struct call *calls, struct call **first)
{
    size_t count = 0;

    TRY(bind_all(request, calls, &count));
    *first = calls_link_nonempty(calls, count);
    return GEMMD_OK;
}

static bool is_transfer_bound(const struct call *call)
{
    uint64_t bytes = 0;

    FOR_EACH_ROLE_IN(role, call->roles)
        bytes += call->operands[role].in_host_buffer ? call->operands[role].extent_bytes : 0;
    return !worker.device->memory_is_host && bytes >= MIN_TRANSFER_BOUND_BYTES;
}

gemmd_status request_prepare(struct request *request, struct call *calls, struct call **first,
                             struct choice *choice)
{
    TRY(request_bind(request, calls, first));
    if (!*first)
        return GEMMD_OK;
    request->flops = call_flops(*first);
    request->submit.is_transfer_bound = is_transfer_bound(*first);
    if (!request->submit.is_group) {
        problems_find(*first, &request->submit.plan->last_problem);
        request->problem = request->submit.plan->last_problem.ref;
    }
    return plan_choose(request->submit.plan, *first, request->submit.is_group, choice,
                       &request->why);
}
