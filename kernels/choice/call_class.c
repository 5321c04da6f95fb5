#include "kernels/choice/call_class.h"

#include "kernels/ops/model_args.h"

struct call_class call_class_of(const struct call *call)
{
    struct call_class class = {.roles = call->roles, .has_alpha = call_has_alpha(call)};

    if (call->problem.op == GEMMD_OP_ATTENTION)
        class.has_usual_scale = attention_has_usual_scale(call);
    FOR_EACH_ROLE_IN(role, call->roles) {
        if (call->operands[role].tensor.address % KEY_ALIGNMENT == 0)
            class.aligned_roles |= ROLE_BIT(role);
        if (operand_is_naturally_aligned(&call->operands[role]))
            class.naturally_aligned_roles |= ROLE_BIT(role);
        if (call->operands[role].in_host_buffer)
            class.host_roles |= ROLE_BIT(role);
        if (call->constant_ranges[0].bytes && call_is_constant(call, role))
            class.constant_roles |= ROLE_BIT(role);
    }
    for (gemmd_size i = 0; i < SIZE_COUNT; i++)
        class.sizes[i] = *problem_size(&call->problem, GEMMD_SIZE_M + i);
    return class;
}
