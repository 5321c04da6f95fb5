#include "kernels/ops/operation.h"

#include "proto/base/util.h"

#define AS_DESCRIPTOR(constant, number, name) [number] = &descriptor_of_##constant,
const struct op_descriptor *const operation_table[OP_LIMIT] = {GEMMD_OP_LIST(AS_DESCRIPTOR)};

struct scale_block scale_block_of(gemmd_scale_mode mode)
{
    static const struct scale_block blocks[] = {[GEMMD_SCALE_BLOCK_32] = {0, 5},
                                                [GEMMD_SCALE_BLOCK_64] = {0, 6},
                                                [GEMMD_SCALE_BLOCK_128] = {0, 7},
                                                [GEMMD_SCALE_BLOCK_128X128] = {7, 7}};

    return blocks[mode];
}

static unsigned flags_of_scale(gemmd_scale_mode mode)
{
    if (mode == GEMMD_SCALE_SCALAR)
        return INPUT | OPTIONAL;
    return scale_block_of(mode).depth_shift ? INPUT | MATRIX | ROWS_BY_DEFAULT : INPUT;
}

unsigned operand_flags(const gemmd_problem *problem, gemmd_role role)
{
    const struct op_descriptor *op = operation_of(problem);
    unsigned flags = op->operands[role].flags;

    if (op->unused_roles && (op->unused_roles(problem) & ROLE_BIT(role)))
        return 0;
    if (flags && (role == GEMMD_ROLE_SCALE_A || role == GEMMD_ROLE_SCALE_B))
        return flags_of_scale(scale_mode_of(problem, role));
    if (problem->activation_mode == GEMMD_GRADIENT && role == GEMMD_ROLE_AUX)
        return INPUT | MATRIX;
    return problem->activation_mode == GEMMD_GRADIENT && role == GEMMD_ROLE_BIAS ? 0 : flags;
}

unsigned constants_taken(const gemmd_problem *problem, uint64_t roles)
{
    bool lacks_a = !(roles & ROLE_BIT(GEMMD_ROLE_A)), lacks_b = !(roles & ROLE_BIT(GEMMD_ROLE_B));

    if (!(operation_of(problem)->scalars & CONSTANTS))
        return 0;
    return (lacks_a ? SCALAR_BIT(GEMMD_SCALAR_CONSTANT_A) : 0) |
           (lacks_b && operand_flags(problem, GEMMD_ROLE_B) ? SCALAR_BIT(GEMMD_SCALAR_CONSTANT_B)
                                                            : 0);
}

static uint64_t full_size(const gemmd_problem *problem, gemmd_axis axis)
{
    bool is_halved = problem->activation_mode == GEMMD_GATED && problem->bias_axis == axis;

    return (axis == GEMMD_PER_ROW ? problem->m : problem->n) << is_halved;
}

static uint64_t scales_across(const gemmd_problem *problem, gemmd_scale_mode mode, gemmd_axis axis)
{
    if (mode == GEMMD_SCALE_SCALAR)
        return 1;
    return ceil_div(full_size(problem, axis), UINT64_C(1) << scale_block_of(mode).row_shift);
}

static uint64_t scales_along(uint64_t length, gemmd_scale_mode mode)
{
    unsigned shift = scale_block_of(mode).depth_shift;

    return shift ? ceil_div(length, UINT64_C(1) << shift) : 1;
}

uint64_t dimension_size(const gemmd_problem *problem, enum dimension dimension)
{
    switch (dimension) {
    case DIM_M:
        return problem->m;
    case DIM_N:
        return problem->n;
    case DIM_K:
        return problem->k;
    case DIM_FULL_M:
        return full_size(problem, GEMMD_PER_ROW);
    case DIM_FULL_N:
        return full_size(problem, GEMMD_PER_COLUMN);
    case DIM_A_SCALES:
        return scales_across(problem, problem->scale_a_mode, GEMMD_PER_ROW);
    case DIM_B_SCALES:
        return scales_across(problem, problem->scale_b_mode, GEMMD_PER_COLUMN);
    case DIM_A_BLOCKS:
        return scales_along(problem->k, problem->scale_a_mode);
    case DIM_B_BLOCKS:
        return scales_along(problem->k, problem->scale_b_mode);
    case DIM_A_BLOCKS_ALONG_N:
        return scales_along(problem->n, problem->scale_a_mode);
    case DIM_PAIRS:
        return (problem->rotated ? problem->rotated : problem->k) / 2;
    default:
        return 1;
    }
}
