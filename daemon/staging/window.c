#include "daemon/staging/window.h"

#include "daemon/staging/layout.h"
#include "proto/util.h"

static uint64_t *size_along(const gemmd_problem *problem, enum axis axis)
{
    static const gemmd_size keys[] = {GEMMD_SIZE_M, GEMMD_SIZE_N, GEMMD_SIZE_BATCH,
                                      GEMMD_SIZE_OUTER_BATCH};

    return problem_size(problem, keys[axis]);
}

struct window whole_window(const struct call *call)
{
    struct window window;

    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        window.spans[axis] = (struct span){0, *size_along(&call->problem, axis)};
    return window;
}

/* AXIS_COUNT if it lies along none. */
static enum axis axis_of(gemmd_role role, enum extent extent)
{
    const struct operand_rule *rule = &op_rule(GEMMD_OP_MATMUL)->operands[role];

    if (extent == EXTENT_BATCH || extent == EXTENT_OUTER)
        return extent == EXTENT_BATCH ? AXIS_BATCH : AXIS_OUTER;
    switch (extent == EXTENT_ROWS ? rule->rows : rule->cols) {
    case DIM_M:
    case DIM_FULL_M:
    case DIM_A_SCALES:
        return AXIS_M;
    case DIM_N:
    case DIM_FULL_N:
    case DIM_B_SCALES:
        return AXIS_N;
    default:
        return AXIS_COUNT;
    }
}

bool operand_follows(const struct call *call, gemmd_role role, enum axis axis)
{
    struct layout layout = layout_of(&call->operands[role]);

    for (enum extent extent = 0; extent < EXTENT_COUNT; extent++)
        if (axis_of(role, extent) == axis && layout.strides[extent])
            return true;
    return false;
}

bool must_stay_whole(const struct call *call, enum axis axis)
{
    bool is_bias_axis = (axis == AXIS_M) == (call->problem.bias_axis == GEMMD_PER_ROW);

    return call->operands[axis == AXIS_M ? GEMMD_ROLE_A : GEMMD_ROLE_B].tensor.swizzle_run ||
           (is_bias_axis ? call->problem.activation_mode == GEMMD_GATED
                         : call_has(call, GEMMD_ROLE_BIAS_GRADIENT));
}

/* One scale may serve many lines. */
static unsigned shift_of(const gemmd_problem *problem, gemmd_role role, enum extent extent)
{
    if (extent != EXTENT_ROWS || (role != GEMMD_ROLE_SCALE_A && role != GEMMD_ROLE_SCALE_B))
        return 0;
    return scale_block_of(role == GEMMD_ROLE_SCALE_A ? problem->scale_a_mode
                                                     : problem->scale_b_mode)
        .row_shift;
}

struct operand operand_part(const struct call *call, gemmd_role role, const struct operand *operand,
                            const struct window *window)
{
    struct layout layout = layout_of(operand);
    struct operand part = *operand;
    uint64_t first = 0;

    for (enum extent extent = 0; extent < EXTENT_COUNT; extent++) {
        enum axis axis = axis_of(role, extent);
        unsigned shift = shift_of(&call->problem, role, extent);

        if (axis == AXIS_COUNT || layout.counts[extent] == 1 ||
            window->spans[axis].count == *size_along(&call->problem, axis))
            continue;
        first += (window->spans[axis].start >> shift) * layout.strides[extent];
        layout.counts[extent] = ceil_div(window->spans[axis].count, UINT64_C(1) << shift);
    }
    part.tensor.address += first * type_bits(part.tensor.type) / 8;
    operand_relay(&part, layout);
    return part;
}

void call_part(const struct call *call, const struct window *window, struct call *part)
{
    *part = *call;
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        *size_along(&part->problem, axis) = window->spans[axis].count;
    FOR_EACH_ROLE_IN(role, call->roles)
        part->operands[role] = operand_part(call, role, &call->operands[role], window);
}
