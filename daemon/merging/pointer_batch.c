#include "daemon/merging/pointer_batch.h"

#include <string.h>

#include "daemon/merging/likeness.h"
#include "proto/base/util.h"

/* From the first member's, either way. */
#define FARTHEST_BYTES ((uint64_t)MAX_SCATTER_STRIDES / 2 * SCATTER_GRAIN)

static bool same_tensor(const struct operand *a, const struct operand *b)
{
    return memcmp(&a->tensor, &b->tensor, sizeof a->tensor) == 0;
}

static bool adds_to_d(const struct call *call)
{
    return call_has(call, GEMMD_ROLE_C) &&
           same_tensor(&call->operands[GEMMD_ROLE_C], &call->operands[GEMMD_ROLE_D]);
}

static uint64_t scattered_roles(const struct call *call)
{
    return ROLE(A) | ROLE(B) | ROLE(D) | (adds_to_d(call) ? ROLE(C) : 0);
}

static bool lies_in_reach(const struct operand *first, const struct operand *own)
{
    struct operand moved = *own;
    uint64_t a = first->tensor.address, b = own->tensor.address;
    uint64_t distance = max_u64(a, b) - min_u64(a, b);

    moved.tensor.address = a;
    return distance % SCATTER_GRAIN == 0 && distance < FARTHEST_BYTES && same_tensor(first, &moved);
}

bool pointer_batch_add(struct pointer_batch *batch, const struct call *call)
{
    const struct call *first = batch->members[0];
    uint64_t scattered = scattered_roles(first);

    if (batch->count == MAX_SCATTERED || call->problem.m != first->problem.m ||
        call->problem.n != first->problem.n || !computes_alike(first, call) ||
        scattered_roles(call) != scattered)
        return false;
    FOR_EACH_ROLE_IN(role, call->roles) {
        if (!(scattered & ROLE_BIT(role) ? lies_in_reach : same_tensor)(&first->operands[role],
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
    FOR_EACH_ROLE_IN(role, first->roles & scattered_roles(first)) {
        if (type_bits(first->operands[role].tensor.type) < 8)
            return false;
    }
    return call_has_alpha(first) && first->output_roles == ROLE(D) &&
           pointer_batch_add(batch, first);
}

static void scatter_operand(const struct pointer_batch *batch, gemmd_role role, struct call *whole,
                            uint32_t *places)
{
    struct tensor *tensor = &whole->operands[role].tensor;

    for (unsigned i = 0; i < batch->count; i++)
        tensor->address =
            min_u64(tensor->address, batch->members[i]->operands[role].tensor.address);
    for (unsigned i = 0; i < batch->count; i++)
        places[i] =
            (uint32_t)((batch->members[i]->operands[role].tensor.address - tensor->address) /
                       SCATTER_GRAIN);
    tensor->batch_stride = SCATTER_GRAIN * 8 / type_bits(tensor->type);
}

void pointer_batch_finish(const struct pointer_batch *batch, struct call *whole,
                          struct scatter *scatter)
{
    *whole = *batch->members[0];
    whole->problem.batch = batch->count;
    whole->scatter = scatter;
    FOR_EACH_ROLE_IN(role, whole->roles) {
        if (!(operand_flags(&whole->problem, (gemmd_role)role) & UNBATCHED))
            whole->operands[role].batch = batch->count;
    }
    scatter_operand(batch, GEMMD_ROLE_A, whole, scatter->a);
    scatter_operand(batch, GEMMD_ROLE_B, whole, scatter->b);
    scatter_operand(batch, GEMMD_ROLE_D, whole, scatter->d);
    if (adds_to_d(batch->members[0]))
        whole->operands[GEMMD_ROLE_C].tensor = whole->operands[GEMMD_ROLE_D].tensor;
}
