#include "daemon/merging/stack.h"

#include <string.h>

#include "daemon/merging/likeness.h"
#include "proto/util.h"

/* Beyond this the arithmetic, and not the weights, takes the time. */
#define MOST_TOKENS 256

static bool tokens_are_columns(const struct stack *stack)
{
    return stack->weights == GEMMD_ROLE_A;
}

static uint64_t *tokens_of(const struct stack *stack, const struct call *call)
{
    return problem_size(&call->problem, tokens_are_columns(stack) ? GEMMD_SIZE_N : GEMMD_SIZE_M);
}

/* Those of which each token has a line. */
static uint64_t stacked_roles(const struct stack *stack)
{
    return stack->first->roles & (ROLE(A) | ROLE(B) | ROLE(C) | ROLE(D)) &
           ~ROLE_BIT(stack->weights);
}

/* The inputs that are the same for every token. */
static uint64_t sharable_roles(const struct stack *stack)
{
    const gemmd_problem *problem = &stack->first->problem;
    bool by_columns = tokens_are_columns(stack);
    uint64_t roles =
        ROLE_BIT(stack->weights) | ROLE(SCALE_C) | ROLE(SCALE_D) | ROLE(ALPHA) | ROLE(BETA);

    if (by_columns || problem->scale_a_mode == GEMMD_SCALE_SCALAR)
        roles |= ROLE(SCALE_A);
    if (!by_columns || problem->scale_b_mode == GEMMD_SCALE_SCALAR)
        roles |= ROLE(SCALE_B);
    if (by_columns == (problem->bias_axis == GEMMD_PER_ROW))
        roles |= ROLE(BIAS) | ROLE(ALPHA_VECTOR);
    return roles;
}

/* From the operand's tokens, with no destination yet. No lines if they cannot be copied so. */
static struct line_copy lines_of(const struct stack *stack, const struct operand *operand)
{
    const struct tensor *tensor = &operand->tensor;
    bool by_columns = tokens_are_columns(stack);
    uint64_t bits = type_bits(tensor->type);
    uint64_t line_bits = (by_columns ? operand->rows : operand->cols) * bits;
    uint64_t pitch_bits = (by_columns ? tensor->col_stride : tensor->row_stride) * bits;
    uint64_t lines = by_columns ? operand->cols : operand->rows;

    if ((by_columns ? tensor->row_stride : tensor->col_stride) != 1 || tensor->swizzle_run ||
        (line_bits | pitch_bits) % (UINT64_C(8) * LINE_COPY_UNIT) ||
        tensor->address % LINE_COPY_UNIT || lines > MOST_TOKENS ||
        line_bits / 8 > stack->area_bytes)
        return (struct line_copy){0};
    return (struct line_copy){.from = tensor->address,
                              .from_pitch = pitch_bits / 8,
                              .to_pitch = line_bits / 8,
                              .line_units = (uint32_t)(line_bits / 8 / LINE_COPY_UNIT),
                              .lines = (uint32_t)lines};
}

static bool operand_fits(const struct stack *stack, const struct call *call, gemmd_role role)
{
    const struct operand *first = &stack->first->operands[role], *own = &call->operands[role];

    if (!(stacked_roles(stack) & ROLE_BIT(role)))
        return memcmp(&first->tensor, &own->tensor, sizeof own->tensor) == 0 &&
               first->rows == own->rows && first->cols == own->cols;
    return first->tensor.type == own->tensor.type && lines_of(stack, own).lines > 0;
}

bool stack_add(struct stack *stack, const struct call *call)
{
    uint64_t tokens = stack->tokens + *tokens_of(stack, call);

    if (call->operands[stack->weights].tensor.address !=
            stack->first->operands[stack->weights].tensor.address ||
        stack->count == COUNT_OF(stack->members) || tokens > MOST_TOKENS ||
        tokens * stack->bytes_per_token > stack->area_bytes || !computes_alike(stack->first, call))
        return false;
    FOR_EACH_ROLE_IN(role, call->roles) {
        if (!operand_fits(stack, call, (gemmd_role)role))
            return false;
    }
    stack->members[stack->count++] = call;
    stack->tokens = tokens;
    return true;
}

bool stack_begin(struct stack *stack, const struct call *first, gemmd_role weights,
                 uint64_t area_bytes)
{
    *stack = (struct stack){first, weights, area_bytes};

    bool gate_is_whole =
        first->problem.activation_mode != GEMMD_GATED || (sharable_roles(stack) & ROLE(BIAS));
    if (!call_has_alpha(first) || !gate_is_whole ||
        (first->roles & ~(stacked_roles(stack) | sharable_roles(stack))))
        return false;
    FOR_EACH_ROLE_IN(role, stacked_roles(stack))
        stack->bytes_per_token += lines_of(stack, &first->operands[role]).to_pitch;
    return stack_add(stack, first);
}

/* Packed, with each token a stored line, whatever order the members have. */
static void shape_stacked(const struct stack *stack, gemmd_role role, uint64_t address,
                          struct call *whole)
{
    gemmd_problem *problem = &whole->problem;
    gemmd_layout *layout = problem_layout(problem, role);
    bool is_turned =
        (role == GEMMD_ROLE_A && problem->trans_a) || (role == GEMMD_ROLE_B && problem->trans_b);
    struct reason unused;

    *layout =
        (gemmd_layout){stack->first->operands[role].tensor.type,
                       tokens_are_columns(stack) != is_turned ? GEMMD_COL_MAJOR : GEMMD_ROW_MAJOR};
    operand_shape(problem, role, &whole->operands[role], &unused);
    whole->operands[role].tensor.address = address;
}

static struct line_copy reversed(struct line_copy copy)
{
    return (struct line_copy){copy.to,         copy.from,       copy.to_pitch,
                              copy.from_pitch, copy.line_units, copy.lines};
}

void stack_finish(const struct stack *stack, uint64_t area, struct call *whole,
                  struct line_copies *before, struct line_copies *after)
{
    *whole = *stack->first;
    *tokens_of(stack, whole) = stack->tokens;
    before->count = after->count = 0;
    FOR_EACH_ROLE_IN(role, stacked_roles(stack)) {
        shape_stacked(stack, (gemmd_role)role, area, whole);
        for (unsigned i = 0; i < stack->count; i++) {
            struct line_copy copy = lines_of(stack, &stack->members[i]->operands[role]);

            copy.to = area;
            area += copy.lines * copy.to_pitch;
            if (role == GEMMD_ROLE_D)
                after->copies[after->count++] = reversed(copy);
            else
                before->copies[before->count++] = copy;
        }
    }
}
