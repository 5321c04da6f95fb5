/* The checks that concern more than one operand of a request. */
#include <string.h>

#include "kernels/ops/call.h"
#include "proto/base/util.h"
#include "proto/words.h"

/* One operand of one call. */
struct use {
    const struct call *call;
    gemmd_role role;
};

static bool may_replace(struct use output, struct use other)
{
    const gemmd_problem *problem = &output.call->problem;

    return output.call == other.call && problem->activation_mode != GEMMD_GATED &&
           (operation_of(problem)->operands[output.role].in_place_of & ROLE_BIT(other.role));
}

/* Operands whose extents meet lie in the same buffer, so their distance is small. */
static enum overlap overlap_of(struct use output, struct use other, int *tries_left)
{
    const struct operand *x = &output.call->operands[output.role],
                         *y = &other.call->operands[other.role];

    if (x->tensor.address + x->extent_bytes <= y->tensor.address ||
        y->tensor.address + y->extent_bytes <= x->tensor.address || !x->extent_bytes ||
        !y->extent_bytes ||
        (may_replace(output, other) && memcmp(&x->tensor, &y->tensor, sizeof x->tensor) == 0))
        return APART;

    uint64_t first = min_u64(x->tensor.address, y->tensor.address);
    struct footprint written = operand_footprint(x, x->tensor.address - first);
    struct footprint used = operand_footprint(y, y->tensor.address - first);
    return overlap_between(&written, &used, tries_left);
}

static gemmd_status check_apart(struct use output, const struct call *calls, size_t count,
                                int *tries_left, struct reason *why)
{
    for (const struct call *call = calls; call < calls + count; call++) {
        FOR_EACH_ROLE_IN(role, call->roles & ~(call == output.call ? ROLE_BIT(output.role) : 0)) {
            struct use other = {call, role};
            enum overlap overlap = overlap_of(output, other, tries_left);

            if (overlap == APART)
                continue;
            reason_set(why, "the output %s %s %s, but must lie apart from it%s",
                       word_name(&role_words, output.role),
                       overlap == OVERLAPPING ? "overlaps"
                                              : "interleaves too finely to verify with",
                       word_name(&role_words, other.role),
                       may_replace(output, other) ? " or have the same offset and layout" : "");
            if (count > 1)
                reason_set(why, "products %td and %td: %s", output.call - calls, call - calls,
                           why->text);
            return GEMMD_INVALID;
        }
    }
    return GEMMD_OK;
}

gemmd_status calls_check_overlaps(const struct call *calls, size_t count, struct reason *why)
{
    /* One allowance for the whole request, so that no client can keep the engine searching. */
    int tries_left = OVERLAP_TRIES * (count > 1 ? 10 : 1);

    for (const struct call *call = calls; call < calls + count; call++) {
        if (count > 1 && (call->problem.op != GEMMD_OP_MATMUL ||
                          arithmetic_of(&call->problem) != arithmetic_of(&calls->problem)))
            return REFUSE(why, GEMMD_INVALID,
                          "product %td: a group must be matmuls that all sum in the same type",
                          call - calls);
        FOR_EACH_ROLE_IN(role, call->output_roles)
            TRY(check_apart((struct use){call, role}, calls, count, &tries_left, why));
    }
    return GEMMD_OK;
}
