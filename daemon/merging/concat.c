#include "daemon/merging/concat.h"

#include <string.h>

#include "daemon/merging/likeness.h"
#include "proto/base/util.h"

/* Beyond this the arithmetic, and not the weights, takes the time. */
#define MAX_TOKENS 256

static bool tokens_are_columns(const struct concat *concat)
{
    return concat->weights == GEMMD_ROLE_A;
}

static uint64_t *tokens_of(const struct concat *concat, const struct call *call)
{
    return problem_size(&call->problem, tokens_are_columns(concat) ? GEMMD_SIZE_N : GEMMD_SIZE_M);
}

/* Those of which each token has a line. */
static uint64_t concatenated_roles(const struct concat *concat)
{
    return concat->first->roles & (ROLE(A) | ROLE(B) | ROLE(C) | ROLE(D)) &
           ~ROLE_BIT(concat->weights);
}

/* The inputs that are the same for every token. */
static uint64_t sharable_roles(const struct concat *concat)
{
    const gemmd_problem *problem = &concat->first->problem;
    bool by_columns = tokens_are_columns(concat);
    uint64_t roles =
        ROLE_BIT(concat->weights) | ROLE(SCALE_C) | ROLE(SCALE_D) | ROLE(ALPHA) | ROLE(BETA);

    roles |= by_columns ? ROLE(ZERO_A) : ROLE(ZERO_B);
    if (by_columns || problem->scale_a_mode == GEMMD_SCALE_SCALAR)
        roles |= ROLE(SCALE_A);
    if (!by_columns || problem->scale_b_mode == GEMMD_SCALE_SCALAR)
        roles |= ROLE(SCALE_B);
    if (by_columns == (problem->bias_axis == GEMMD_PER_ROW))
        roles |= ROLE(BIAS) | ROLE(ALPHA_VECTOR);
    return roles;
}

/* From the operand's tokens, with no destination yet. No lines if they cannot be copied so. */
static struct pitched_copy copy_of(const struct concat *concat, const struct operand *operand)
{
    const struct tensor *tensor = &operand->tensor;
    bool by_columns = tokens_are_columns(concat);
    uint64_t bits = type_bits(tensor->type);
    uint64_t line_bits = (by_columns ? operand->rows : operand->cols) * bits;
    uint64_t pitch_bits = (by_columns ? tensor->col_stride : tensor->row_stride) * bits;
    uint64_t lines = by_columns ? operand->cols : operand->rows;

    if ((by_columns ? tensor->row_stride : tensor->col_stride) != 1 || tensor->swizzle_run ||
        (line_bits | pitch_bits) % (UINT64_C(8) * PITCHED_COPY_UNIT) ||
        tensor->address % PITCHED_COPY_UNIT || lines > MAX_TOKENS ||
        line_bits / 8 > concat->area_bytes)
        return (struct pitched_copy){0};
    return (struct pitched_copy){.from = tensor->address,
                                 .from_pitch = pitch_bits / 8,
                                 .to_pitch = line_bits / 8,
                                 .line_units = (uint32_t)(line_bits / 8 / PITCHED_COPY_UNIT),
                                 .lines = (uint32_t)lines};
}

static bool operand_fits(const struct concat *concat, const struct call *call, gemmd_role role)
{
    const struct operand *first = &concat->first->operands[role], *own = &call->operands[role];

    if (!(concatenated_roles(concat) & ROLE_BIT(role)))
        return memcmp(&first->tensor, &own->tensor, sizeof own->tensor) == 0 &&
               first->rows == own->rows && first->cols == own->cols;
    return first->tensor.type == own->tensor.type && copy_of(concat, own).lines > 0;
}

bool concat_add(struct concat *concat, const struct call *call)
{
    uint64_t tokens = concat->tokens + *tokens_of(concat, call);

    if (call->operands[concat->weights].tensor.address !=
            concat->first->operands[concat->weights].tensor.address ||
        concat->count == COUNT_OF(concat->members) || tokens > MAX_TOKENS ||
        tokens * concat->bytes_per_token > concat->area_bytes ||
        !computes_alike(concat->first, call))
        return false;
    FOR_EACH_ROLE_IN(role, call->roles) {
        if (!operand_fits(concat, call, (gemmd_role)role))
            return false;
    }
    concat->members[concat->count++] = call;
    concat->tokens = tokens;
    return true;
}

bool concat_begin(struct concat *concat, const struct call *first, gemmd_role weights,
                  uint64_t area_bytes)
{
    *concat = (struct concat){first, weights, area_bytes};

    bool gate_is_whole =
        first->problem.activation_mode != GEMMD_GATED || (sharable_roles(concat) & ROLE(BIAS));
    if (!call_has_alpha(first) || !gate_is_whole ||
        (first->roles & ~(concatenated_roles(concat) | sharable_roles(concat))))
        return false;
    FOR_EACH_ROLE_IN(role, concatenated_roles(concat))
        concat->bytes_per_token += copy_of(concat, &first->operands[role]).to_pitch;
    return concat_add(concat, first);
}

/* Packed, with each token a stored line, whatever order the members have. */
static void shape_concatenated(const struct concat *concat, gemmd_role role, uint64_t address,
                               struct call *whole)
{
    gemmd_problem *problem = &whole->problem;
    gemmd_layout *layout = problem_layout(problem, role);
    bool is_transposed =
        (role == GEMMD_ROLE_A && problem->trans_a) || (role == GEMMD_ROLE_B && problem->trans_b);
    struct reason unused;

    *layout = (gemmd_layout){concat->first->operands[role].tensor.type,
                             tokens_are_columns(concat) != is_transposed ? GEMMD_COL_MAJOR
                                                                         : GEMMD_ROW_MAJOR};
    operand_shape(problem, role, &whole->operands[role], &unused);
    whole->operands[role].tensor.address = address;
}

static struct pitched_copy reversed(struct pitched_copy copy)
{
    return (struct pitched_copy){copy.to,         copy.from,       copy.to_pitch,
                                 copy.from_pitch, copy.line_units, copy.lines};
}

void concat_finish(const struct concat *concat, uint64_t area, struct call *whole,
                   struct pitched_copies *before, struct pitched_copies *after)
{
    *whole = *concat->first;
    *tokens_of(concat, whole) = concat->tokens;
    before->count = after->count = 0;
    FOR_EACH_ROLE_IN(role, concatenated_roles(concat)) {
        shape_concatenated(concat, (gemmd_role)role, area, whole);
        for (unsigned i = 0; i < concat->count; i++) {
            struct pitched_copy copy = copy_of(concat, &concat->members[i]->operands[role]);

            copy.to = area;
            area += copy.lines * copy.to_pitch;
            if (role == GEMMD_ROLE_D)
                after->copies[after->count++] = reversed(copy);
            else
                before->copies[before->count++] = copy;
        }
    }
}
