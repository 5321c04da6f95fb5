#include "client-lib/hipblaslt/group.h"

gemmd_status group_start(struct group *group, struct session *session, struct plan_hints hints,
                         hipStream_t native)
{
    group->session = session;
    group->hints = (struct plan_hints){0, hints.compute_units, hints.has_uniform_sum_order};
    group->product_count = group->own_plan_count = group->arg_count = 0;
    return session_stream(session, native, &group->stream);
}

/* The cache must still hold every product's plan when the group is queued. */
static bool is_full(const struct group *group)
{
    return group->product_count == GEMMD_MAX_GROUP || group->own_plan_count + 1 == MAX_PLANS ||
           group->arg_count + 1 + REQUEST_MAX_ARGS > GEMMD_MAX_ARGS;
}

gemmd_status group_add(struct group *group, const struct request *request, const struct call *call)
{
    gemmd_plan plan;

    if (call_is_empty(call))
        return GEMMD_OK;
    if (is_full(group))
        TRY(group_flush(group));
    TRY(session_plan(group->session, &request->problem, group->hints, &plan));
    if (group->product_count++ == 0) {
        group->first_plan = plan;
    } else {
        bool has_own_plan = plan.id != group->first_plan.id;

        group->own_plan_count += has_own_plan;
        group->args[group->arg_count++] = gemmd_next_arg(has_own_plan ? plan : (gemmd_plan){0});
    }
    group->arg_count += request_to_args(request, call, group->args + group->arg_count);
    return GEMMD_OK;
}

gemmd_status group_flush(struct group *group)
{
    size_t arg_count = group->arg_count;

    group->product_count = group->own_plan_count = group->arg_count = 0;
    return arg_count ? gemmd_stream_submit(group->stream, group->first_plan, group->args, arg_count)
                     : GEMMD_OK;
}
