#include "kernels/ops/rules.h"

#include "proto/base/util.h"

#define NUMERIC_SETTINGS (SETTING_BIT(op) | SETTING_BIT(type) | SETTING_BIT(order))
#define TRANSPOSES (SETTING_BIT(trans_a) | SETTING_BIT(trans_b))
#define MATRIX_SIZES                                                                \
    (SIZE_BIT(GEMMD_SIZE_M) | SIZE_BIT(GEMMD_SIZE_N) | SIZE_BIT(GEMMD_SIZE_BATCH) | \
     SIZE_BIT(GEMMD_SIZE_OUTER_BATCH))
#define ALPHA_AND_BETA (SCALAR_BIT(GEMMD_SCALAR_ALPHA) | SCALAR_BIT(GEMMD_SCALAR_BETA))

#define MAY_READ (INPUT | OPTIONAL)
#define MAY_WRITE (OUTPUT | OPTIONAL)
#define ONE_INPUT (MAY_READ | UNBATCHED)
#define FACTOR (INPUT | MATRIX | MAY_SWIZZLE | FOR_COMPLEX_TOO)

/* clang-format off */
#define ROWS_IN_AND_OUT                                                                            \
    [GEMMD_ROLE_X] = {INPUT | MATRIX, TYPES_ROW, DIM_M, DIM_N},                                    \
    [GEMMD_ROLE_Y] = {OUTPUT | MATRIX, TYPES_ROW, DIM_M, DIM_N, ROLE_BIT(GEMMD_ROLE_X)}

#define NORM_OPERANDS                                                                              \
    ROWS_IN_AND_OUT,                                                                               \
    [GEMMD_ROLE_GAMMA] = {MAY_READ, TYPES_ROW, DIM_ONE, DIM_N},                                    \
    [GEMMD_ROLE_BIAS] = {MAY_READ, TYPES_ROW, DIM_ONE, DIM_N},                                     \
    [GEMMD_ROLE_INVVAR] = {MAY_WRITE, TYPES_STATISTIC, DIM_M, DIM_ONE}

static const struct op_rule rules[] = {
    [GEMMD_OP_COPY] = {
        .settings = SETTING_BIT(op),
        .sizes = SIZE_BIT(GEMMD_SIZE_N),
        .operands = {
            [GEMMD_ROLE_X] = {INPUT | UNBATCHED, TYPES_BYTE, DIM_ONE, DIM_N},
            [GEMMD_ROLE_Y] = {OUTPUT | UNBATCHED, TYPES_BYTE, DIM_ONE, DIM_N},
        },
    },
    [GEMMD_OP_MATMUL] = {
        .settings = NUMERIC_SETTINGS | TRANSPOSES | SETTING_BIT(activation) |
                    SETTING_BIT(activation_mode) | SETTING_BIT(bias_axis) |
                    SETTING_BIT(scale_a_mode) | SETTING_BIT(scale_b_mode) |
                    SETTING_BIT(compute_a) | SETTING_BIT(compute_b),
        .sizes = MATRIX_SIZES | SIZE_BIT(GEMMD_SIZE_K),
        .scalars = ALPHA_AND_BETA |
                   SCALAR_BIT(GEMMD_SCALAR_ALPHA_IMAG) | SCALAR_BIT(GEMMD_SCALAR_BETA_IMAG) |
                   SCALAR_BIT(GEMMD_SCALAR_CLAMP_MIN) | SCALAR_BIT(GEMMD_SCALAR_CLAMP_MAX),
        .default_order = GEMMD_COL_MAJOR,
        .beta_scales = GEMMD_ROLE_C,
        .operands = {
            [GEMMD_ROLE_A] = {FACTOR | FOLLOWS_TRANS_A, TYPES_FACTOR, DIM_FULL_M, DIM_K},
            [GEMMD_ROLE_B] = {FACTOR | FOLLOWS_TRANS_B, TYPES_FACTOR, DIM_K, DIM_FULL_N},
            [GEMMD_ROLE_C] = {MAY_READ | MATRIX | MAY_BROADCAST | FOR_COMPLEX_TOO,
                              TYPES_LIKE_RESULT, DIM_FULL_M, DIM_FULL_N},
            [GEMMD_ROLE_D] = {OUTPUT | MATRIX | FOR_COMPLEX_TOO, TYPES_RESULT, DIM_M, DIM_N,
                              ROLE_BIT(GEMMD_ROLE_C)},
            [GEMMD_ROLE_BIAS] = {MAY_READ | ALONG_BIAS_AXIS, TYPES_BIAS, DIM_FULL_M, DIM_FULL_N},
            [GEMMD_ROLE_AUX] = {MAY_WRITE | MATRIX, TYPES_LIKE_RESULT, DIM_FULL_M, DIM_FULL_N},
            [GEMMD_ROLE_SCALE_A] = {MAY_READ, TYPES_SCALE_A, DIM_A_SCALES, DIM_A_BLOCKS},
            [GEMMD_ROLE_SCALE_B] = {MAY_READ, TYPES_SCALE_B, DIM_B_SCALES, DIM_B_BLOCKS},
            [GEMMD_ROLE_SCALE_C] = {ONE_INPUT, TYPES_F32, .needs = GEMMD_ROLE_C},
            [GEMMD_ROLE_SCALE_D] = {ONE_INPUT, TYPES_F32},
            [GEMMD_ROLE_SCALE_AUX] = {ONE_INPUT, TYPES_F32, .needs = GEMMD_ROLE_AUX},
            [GEMMD_ROLE_ALPHA] = {ONE_INPUT | FOR_COMPLEX_TOO, TYPES_SCALAR},
            [GEMMD_ROLE_BETA] = {ONE_INPUT | FOR_COMPLEX_TOO, TYPES_SCALAR, .needs = GEMMD_ROLE_C},
            [GEMMD_ROLE_ALPHA_VECTOR] = {MAY_READ | ALONG_BIAS_AXIS, TYPES_SCALAR,
                                         DIM_FULL_M, DIM_FULL_N},
            [GEMMD_ROLE_AMAX_D] = {MAY_WRITE | UNBATCHED, TYPES_F32},
            [GEMMD_ROLE_BIAS_GRADIENT] = {MAY_WRITE | ALONG_BIAS_AXIS, TYPES_BIAS, DIM_M, DIM_N},
            [GEMMD_ROLE_SUM_A] = {MAY_WRITE, TYPES_BIAS, DIM_FULL_M, DIM_ONE},
            [GEMMD_ROLE_SUM_B] = {MAY_WRITE, TYPES_BIAS, DIM_FULL_N, DIM_ONE},
        },
    },
    [GEMMD_OP_TRANSFORM] = {
        .settings = NUMERIC_SETTINGS | TRANSPOSES | SETTING_BIT(scale_a_mode),
        .sizes = MATRIX_SIZES,
        .scalars = ALPHA_AND_BETA,
        .default_order = GEMMD_COL_MAJOR,
        .beta_scales = GEMMD_ROLE_B,
        .operands = {
            [GEMMD_ROLE_A] = {FACTOR | FOLLOWS_TRANS_A, TYPES_ANY_REAL, DIM_M, DIM_N},
            [GEMMD_ROLE_B] = {FACTOR | FOLLOWS_TRANS_B | OPTIONAL, TYPES_ANY_REAL, DIM_M, DIM_N},
            [GEMMD_ROLE_D] = {OUTPUT | MATRIX | MAY_SWIZZLE, TYPES_ANY_REAL, DIM_M, DIM_N,
                              ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B)},
            [GEMMD_ROLE_SCALE_A] = {MAY_READ, TYPES_SCALE_A, DIM_A_SCALES, DIM_A_BLOCKS},
            [GEMMD_ROLE_ALPHA] = {ONE_INPUT, TYPES_STATISTIC},
            [GEMMD_ROLE_BETA] = {ONE_INPUT, TYPES_STATISTIC, .needs = GEMMD_ROLE_B},
        },
    },
    [GEMMD_OP_SOFTMAX] = {
        .settings = NUMERIC_SETTINGS | SETTING_BIT(masking),
        .sizes = MATRIX_SIZES,
        .scalars = SCALAR_BIT(GEMMD_SCALAR_ALPHA),
        .default_order = GEMMD_ROW_MAJOR,
        .operands = {
            ROWS_IN_AND_OUT,
            [GEMMD_ROLE_MASK] = {MAY_READ | MATRIX | MAY_BROADCAST, TYPES_ROW, DIM_M, DIM_N},
        },
    },
    [GEMMD_OP_LAYERNORM] = {
        .settings = NUMERIC_SETTINGS,
        .sizes = MATRIX_SIZES,
        .scalars = SCALAR_BIT(GEMMD_SCALAR_EPSILON),
        .default_order = GEMMD_ROW_MAJOR,
        .operands = {
            NORM_OPERANDS,
            [GEMMD_ROLE_MEAN] = {MAY_WRITE, TYPES_STATISTIC, DIM_M, DIM_ONE},
        },
    },
    [GEMMD_OP_RMSNORM] = {
        .settings = NUMERIC_SETTINGS,
        .sizes = MATRIX_SIZES,
        .scalars = SCALAR_BIT(GEMMD_SCALAR_EPSILON),
        .default_order = GEMMD_ROW_MAJOR,
        .operands = {NORM_OPERANDS},
    },
    [GEMMD_OP_AMAX] = {
        .settings = NUMERIC_SETTINGS,
        .sizes = MATRIX_SIZES,
        .default_order = GEMMD_ROW_MAJOR,
        .operands = {
            [GEMMD_ROLE_X] = {INPUT | MATRIX, TYPES_ROW, DIM_M, DIM_N},
            [GEMMD_ROLE_Y] = {OUTPUT | UNBATCHED, TYPES_ROW},
        },
    },
};
/* clang-format on */

const struct op_rule *op_rule(gemmd_op op)
{
    return op < COUNT_OF(rules) && rules[op].settings ? &rules[op] : NULL;
}

struct scale_block scale_block_of(gemmd_scale_mode mode)
{
    static const struct scale_block blocks[] = {[GEMMD_SCALE_BLOCK_32] = {0, 5},
                                                [GEMMD_SCALE_BLOCK_128] = {0, 7},
                                                [GEMMD_SCALE_BLOCK_128X128] = {7, 7}};

    return blocks[mode];
}

static unsigned flags_of_scale(gemmd_scale_mode mode)
{
    if (mode == GEMMD_SCALE_SCALAR)
        return MAY_READ;
    return scale_block_of(mode).depth_shift ? INPUT | MATRIX | ROWS_BY_DEFAULT : INPUT;
}

unsigned operand_flags(const gemmd_problem *problem, gemmd_role role)
{
    unsigned flags = rules[problem->op].operands[role].flags;

    if (flags && (role == GEMMD_ROLE_SCALE_A || role == GEMMD_ROLE_SCALE_B))
        return flags_of_scale(role == GEMMD_ROLE_SCALE_A ? problem->scale_a_mode
                                                         : problem->scale_b_mode);
    if (problem->activation_mode == GEMMD_GRADIENT && role == GEMMD_ROLE_AUX)
        return INPUT | MATRIX;
    return problem->activation_mode == GEMMD_GRADIENT && role == GEMMD_ROLE_BIAS ? 0 : flags;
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

/* A transform's blocks lie along its rows, as they will along k when it is an A. */
static uint64_t scales_along(const gemmd_problem *problem, gemmd_scale_mode mode)
{
    unsigned shift = scale_block_of(mode).depth_shift;

    return shift ? ceil_div(problem->op == GEMMD_OP_TRANSFORM ? problem->n : problem->k,
                            UINT64_C(1) << shift)
                 : 1;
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
        return scales_along(problem, problem->scale_a_mode);
    case DIM_B_BLOCKS:
        return scales_along(problem, problem->scale_b_mode);
    default:
        return 1;
    }
}
