#include "daemon/merging/pointer_batch.h"

#include <string.h>

#include "daemon/merging/likeness.h"
#include "proto/base/util.h"

/* From the first member's, either way. */
#define FARTHEST_BYTES ((uint64_t)MAX_BATCH_OFFSET / 2 * BATCH_OFFSET_UNIT)

static bool same_tensor(const struct operand *a, const struct operand *b)
{
    return memcmp(&a->tensor, &b->tensor, sizeof a->tensor) == 0;
}

static bool adds_to_d(const struct call *call)
{
    return call_has(call, GEMMD_ROLE_C) &&
           same_tensor(&call->operands[GEMMD_ROLE_C], &call->operands[GEMMD_ROLE_D]);
}

static uint64_t roles_with_offsets(const struct call *call)
{
    return ROLE(A) | ROLE(B) | ROLE(D) | (adds_to_d(call) ? ROLE(C) : 0);
}

static bool lies_in_reach(const struct operand *first, const struct operand *own)
{
    struct operand moved = *own;
    uint64_t a = first->tensor.address, b = own->tensor.address;
    uint64_t distance = max_u64(a, b) - min_u64(a, b);

    moved.tensor.address = a;
    return distance % BATCH_OFFSET_UNIT == 0 && distance < FARTHEST_BYTES &&
           same_tensor(first, &moved);
}

bool pointer_batch_add(struct pointer_batch *batch, const struct call *call)
{
    const struct call *first = batch->members[0];
    uint64_t offset_roles = roles_with_offsets(first);

    if (batch->count == MAX_POINTER_BATCH || call->problem.m != first->problem.m ||
        call->problem.n != first->problem.n || !computes_alike(first, call) ||
        roles_with_offsets(call) != offset_roles)
        return false;
    FOR_EACH_ROLE_IN(role, call->roles) {
        if (!(offset_roles & ROLE_BIT(role) ? lies_in_reach : same_tensor)(&first->operands[role],
                                                                           &call->operands[role]))
            return false;
    }
    batch->members[batch->count++] = call;
    return true;
}

bool pointer_batch_begin(struct pointer_batch *batch, const struct call *first)
{
    batch->count = 0;
    batch->members[0] = first;
    FOR_EACH_ROLE_IN(role, first->roles & roles_with_offsets(first)) {
        if (type_bits(first->operands[role].tensor.type) < 8)
            return false;
    }
    return call_has_alpha(first) && first->output_roles == ROLE(D) &&
           pointer_batch_add(batch, first);
}

static void set_operand_offsets(const struct pointer_batch *batch, gemmd_role role,
                                struct call *whole, uint32_t *places)
{
    struct tensor *tensor = &whole->operands[role].tensor;

    for (unsigned i = 0; i < batch->count; i++)
        tensor->address =
            min_u64(tensor->address, batch->members[i]->operands[role].tensor.address);
    for (unsigned i = 0; i < batch->count; i++)
        places[i] =
            (uint32_t)((batch->members[i]->operands[role].tensor.address - tensor->address) /
                       BATCH_OFFSET_UNIT);
    tensor->batch_stride = BATCH_OFFSET_UNIT * 8 / type_bits(tensor->type);
}

void pointer_batch_finish(const struct pointer_batch *batch, struct call *whole,
                          struct batch_offsets *batch_offsets)
{
    *whole = *batch->members[0];
    whole->problem.batch = batch->count;
    whole->batch_offsets = batch_offsets;
    FOR_EACH_ROLE_IN(role, whole->roles) {
        if (!(operand_flags(&whole->problem, (gemmd_role)role) & UNBATCHED))
            whole->operands[role].batch = batch->count;
    }
    set_operand_offsets(batch, GEMMD_ROLE_A, whole, batch_offsets->a);
    set_operand_offsets(batch, GEMMD_ROLE_B, whole, batch_offsets->b);
    set_operand_offsets(batch, GEMMD_ROLE_D, whole, batch_offsets->d);
    if (adds_to_d(batch->members[0]))
        whole->operands[GEMMD_ROLE_C].tensor = whole->operands[GEMMD_ROLE_D].tensor;
}
