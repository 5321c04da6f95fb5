#include "daemon/staging/window.h"

#include "daemon/staging/layout.h"
#include "proto/base/util.h"

static const gemmd_size size_of_axis[AXIS_COUNT] = {GEMMD_SIZE_K, GEMMD_SIZE_M, GEMMD_SIZE_N,
                                                    GEMMD_SIZE_BATCH, GEMMD_SIZE_OUTER_BATCH};

static uint64_t *size_along(const gemmd_problem *problem, enum axis axis)
{
    return problem_size(problem, size_of_axis[axis]);
}

struct window whole_window(const struct call *call)
{
    struct window window;

    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        window.spans[axis] = (struct span){0, *size_along(&call->problem, axis)};
    return window;
}

/* AXIS_COUNT if it lies along none. */
static enum axis axis_of(const gemmd_problem *problem, gemmd_role role, enum tensor_dim dim)
{
    const struct operand_rule *rule = &operation_of(problem)->operands[role];

    if (dim == TENSOR_BATCH || dim == TENSOR_OUTER)
        return dim == TENSOR_BATCH ? AXIS_BATCH : AXIS_OUTER;
    switch (dim == TENSOR_ROWS ? rule->rows : rule->cols) {
    case DIM_M:
    case DIM_FULL_M:
    case DIM_A_SCALES:
        return AXIS_M;
    case DIM_N:
    case DIM_FULL_N:
    case DIM_B_SCALES:
    case DIM_A_BLOCKS_ALONG_N:
        return AXIS_N;
    case DIM_K:
    case DIM_A_BLOCKS:
    case DIM_B_BLOCKS:
        return AXIS_K;
    default:
        return AXIS_COUNT;
    }
}

bool operand_follows(const struct call *call, gemmd_role role, enum axis axis)
{
    struct layout layout = layout_of(&call->operands[role]);

    for (enum tensor_dim dim = 0; dim < TENSOR_DIM_COUNT; dim++)
        if (axis_of(&call->problem, role, dim) == axis && layout.strides[dim])
            return true;
    return false;
}

static bool is_bias_axis(const gemmd_problem *problem, enum axis axis)
{
    return axis == (problem->bias_axis == GEMMD_PER_ROW ? AXIS_M : AXIS_N);
}

static bool is_gate_axis(const gemmd_problem *problem, enum axis axis)
{
    return problem->activation_mode == GEMMD_GATED && is_bias_axis(problem, axis);
}

/* The kernels that sum the lines of A or B take a gate's halves to adjoin. */
bool can_divide_in_place(const struct call *call, enum axis axis)
{
    const gemmd_problem *problem = &call->problem;

    if (!(operation_of(problem)->sliced_sizes & SIZE_BIT(size_of_axis[axis])))
        return false;
    if (axis != AXIS_M && axis != AXIS_N)
        return true;
    if (is_gate_axis(problem, axis))
        return !call_has(call, axis == AXIS_M ? GEMMD_ROLE_SUM_A : GEMMD_ROLE_SUM_B);
    return is_bias_axis(problem, axis) || !call_has(call, GEMMD_ROLE_BIAS_GRADIENT);
}

bool must_stay_whole(const struct call *call, enum axis axis)
{
    return !can_divide_in_place(call, axis) || is_gate_axis(&call->problem, axis) ||
           call->operands[axis == AXIS_M ? GEMMD_ROLE_A : GEMMD_ROLE_B].tensor.swizzle_run;
}

/* One scale or zero point may serve many lines, and many elements of each. */
static unsigned shift_of(const gemmd_problem *problem, gemmd_role role, enum tensor_dim dim)
{
    const uint64_t block_roles =
        ROLE_BIT(GEMMD_ROLE_SCALE_A) | ROLE_BIT(GEMMD_ROLE_SCALE_B) | ZERO_ROLES;

    if (dim >= TENSOR_BATCH || !(block_roles & ROLE_BIT(role)))
        return 0;

    struct scale_block block = scale_block_of(scale_mode_of(problem, role));
    return dim == TENSOR_ROWS ? block.row_shift : block.depth_shift;
}

static bool is_divided_along(const struct call *call, const struct window *window, enum axis axis)
{
    return axis != AXIS_COUNT && window->spans[axis].count != *size_along(&call->problem, axis);
}

/* How many of an operand's rows, columns or matrices a window uses, and how far they reach. */
struct range {
    uint64_t first, count, reach;
};

static struct range range_of(const struct call *call, gemmd_role role, enum tensor_dim dim,
                             enum axis axis, struct span span)
{
    const gemmd_problem *problem = &call->problem;
    bool is_per_kv_head = dim == TENSOR_BATCH && (operand_flags(problem, role) & PER_KV_HEAD);
    uint64_t block =
        is_per_kv_head ? heads_per_kv(problem) : UINT64_C(1) << shift_of(problem, role, dim);
    bool has_halves =
        is_gate_axis(problem, axis) && role != GEMMD_ROLE_D && role != GEMMD_ROLE_BIAS_GRADIENT;

    return (struct range){span.start / block, ceil_div(span.count << has_halves, block),
                          ceil_div(span.count + has_halves * *size_along(problem, axis), block)};
}

/* A swizzled part keeps the whole's strides, and the last one its padding too. Along the stride of
 * 1, the runs of several lines lie between two runs of one. */
static void narrow_swizzled(struct operand *part, enum tensor_dim dim, struct range range)
{
    bool is_rows = dim == TENSOR_ROWS;
    uint64_t *count = is_rows ? &part->rows : &part->cols;
    uint64_t *padded = is_rows ? &part->padded_rows : &part->padded_cols;
    uint64_t stride = is_rows ? part->tensor.row_stride : part->tensor.col_stride;

    part->tensor.address +=
        range.first * (stride == 1 ? SWIZZLE_LINES : stride) * type_bits(part->tensor.type) / 8;
    *padded = range.first + range.reach == *count ? *padded - range.first : range.reach;
    *count = range.count;
}

static void narrow(struct operand *part, enum tensor_dim dim, struct range range)
{
    struct layout layout = layout_of(part);
    const struct operand before = *part;

    part->tensor.address += range.first * layout.strides[dim] * type_bits(part->tensor.type) / 8;
    layout.counts[dim] = range.reach;
    operand_set_layout(part, layout);
    part->rows = dim == TENSOR_ROWS ? range.count : before.rows;
    part->cols = dim == TENSOR_COLS ? range.count : before.cols;
    if (before.extent_bytes == 0)
        part->extent_bytes = 0;
}

struct operand operand_in_window(const struct call *call, gemmd_role role,
                                 const struct operand *operand, const struct window *window)
{
    const struct layout layout = layout_of(operand);
    struct operand part = *operand;

    for (enum tensor_dim dim = 0; dim < TENSOR_DIM_COUNT; dim++) {
        enum axis axis = axis_of(&call->problem, role, dim);

        if (!is_divided_along(call, window, axis) || layout.counts[dim] == 1)
            continue;

        struct range range = range_of(call, role, dim, axis, window->spans[axis]);
        (part.tensor.swizzle_run && dim < TENSOR_BATCH ? narrow_swizzled : narrow)(&part, dim,
                                                                                   range);
    }
    return part;
}

void call_leave_out(struct call *part, uint64_t roles)
{
    part->roles &= ~roles;
    part->output_roles &= ~roles;
    FOR_EACH_ROLE_IN(role, roles)
        part->operands[role] = (struct operand){0};
}

void call_in_window(const struct call *call, const struct window *window, struct call *part)
{
    const struct span rows = window->spans[AXIS_M];

    *part = *call;
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        *size_along(&part->problem, axis) = window->spans[axis].count;
        if (is_gate_axis(&call->problem, axis) && is_divided_along(call, window, axis))
            part->gate_distance = *size_along(&call->problem, axis);
    }
    if (part->problem.batch < part->problem.heads_per_kv)
        part->problem.heads_per_kv = part->problem.batch;
    part->rows_below += call->problem.m - rows.start - rows.count;
    FOR_EACH_ROLE_IN(role, call->roles)
        part->operands[role] = operand_in_window(call, role, &call->operands[role], window);
}
