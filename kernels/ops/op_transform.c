/* D = alpha * op(A) + beta * op(B), in any types and orders. */
#include "kernels/ops/descriptor.h"

static gemmd_status check_call(const struct call *call, struct reason *why)
{
    if (call->problem.trans_b && !call_has(call, GEMMD_ROLE_B))
        return REFUSE(why, GEMMD_INVALID, "trans_b is set, but no b is given");
    return GEMMD_OK;
}

static struct value_range tuning_range(const struct call *call, gemmd_role role)
{
    gemmd_type type = call->operands[role].tensor.type;

    if (role != GEMMD_ROLE_A && role != GEMMD_ROLE_B)
        return RANGE_OF_SCALES;
    return type == GEMMD_I8 || type == GEMMD_I32 ? range_around_zero(16) : usual_tuning_range(type);
}

/* clang-format off */
const struct op_descriptor descriptor_of_OP_TRANSFORM = {
    .settings = NUMERIC_SETTINGS | TRANSPOSES | SETTING_BIT(scale_a_mode),
    .sizes = MATRIX_SIZES,
    .scalars = ALPHA_AND_BETA,
    .default_order = GEMMD_COL_MAJOR,
    .operands = {
        [GEMMD_ROLE_A] = {A_OR_B | FOLLOWS_TRANS_A, TYPES_ANY_REAL, DIM_M, DIM_N},
        [GEMMD_ROLE_B] = {A_OR_B | FOLLOWS_TRANS_B | OPTIONAL, TYPES_ANY_REAL, DIM_M, DIM_N},
        [GEMMD_ROLE_D] = {OUTPUT | MATRIX | MAY_SWIZZLE, TYPES_ANY_REAL, DIM_M, DIM_N,
                          ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B)},
        /* The blocks lie along the rows, as they will along k when this is a matmul's A. */
        [GEMMD_ROLE_SCALE_A] = {MAY_READ, TYPES_SCALE_A, DIM_A_SCALES, DIM_A_BLOCKS_ALONG_N},
        [GEMMD_ROLE_ALPHA] = {ONE_INPUT, TYPES_STATISTIC},
        [GEMMD_ROLE_BETA] = {ONE_INPUT, TYPES_STATISTIC, .needs = GEMMD_ROLE_B},
    },
    .scaled_by_alpha = ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_SCALE_A),
    .scaled_by_beta = GEMMD_ROLE_B,
    .check_call = check_call,
    .sliced_sizes = MATRIX_SIZES,
    .tuning_range = tuning_range,
};
/* clang-format on */
