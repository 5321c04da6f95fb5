/* D = activation(alpha * op(A) * op(B) + beta * C + bias), with scales and further outputs. */
#include <math.h>

#include "kernels/ops/descriptor.h"

static const struct operand_rule *rule_of(gemmd_role role)
{
    return &descriptor_of_OP_MATMUL.operands[role];
}

static gemmd_status check_call(const struct call *call, struct reason *why)
{
    if (!call->problem.bias_axis || call->problem.activation_mode == GEMMD_GATED)
        return GEMMD_OK;
    FOR_EACH_ROLE_IN(role, call->roles) {
        if (rule_of(role)->flags & ALONG_BIAS_AXIS)
            return GEMMD_OK;
    }
    return REFUSE(why, GEMMD_INVALID,
                  "bias_axis is set, but no bias or other vector along it is given");
}

static double flops(const struct call *call)
{
    const struct operand *a = &call->operands[GEMMD_ROLE_A];
    bool is_complex_product = a->tensor.type == GEMMD_C32 || a->tensor.type == GEMMD_C64;

    return (is_complex_product ? 8 : 2) * operand_element_count(a) *
           (double)call->operands[GEMMD_ROLE_B].cols;
}

static bool is_scale(gemmd_role role)
{
    enum type_class types = rule_of(role)->types;

    return types == TYPES_SCALE_A || types == TYPES_SCALE_B || types == TYPES_SCALAR ||
           types == TYPES_F32;
}

/* A shrinks as k grows, so that the sums stay finite in a 16-bit D. */
static struct value_range tuning_range(const struct call *call, gemmd_role role)
{
    gemmd_type type = call->operands[role].tensor.type;

    if (is_scale(role))
        return RANGE_OF_SCALES;
    if (type == GEMMD_I8 && (role == GEMMD_ROLE_A || role == GEMMD_ROLE_B))
        return range_around_zero(16);
    if (role == GEMMD_ROLE_A && type_bits(type) > 8)
        return range_around_zero(fmin(1, 16 / sqrt((double)call->problem.k + 1)));
    return usual_tuning_range(type);
}

/* clang-format off */
const struct op_descriptor descriptor_of_OP_MATMUL = {
    .settings = NUMERIC_SETTINGS | TRANSPOSES | SETTING_BIT(activation) |
                SETTING_BIT(activation_mode) | SETTING_BIT(bias_axis) |
                SETTING_BIT(scale_a_mode) | SETTING_BIT(scale_b_mode) |
                SETTING_BIT(compute_a) | SETTING_BIT(compute_b),
    .sizes = MATRIX_SIZES | SIZE_BIT(GEMMD_SIZE_K),
    .scalars = ALPHA_AND_BETA |
               SCALAR_BIT(GEMMD_SCALAR_ALPHA_IMAG) | SCALAR_BIT(GEMMD_SCALAR_BETA_IMAG) |
               SCALAR_BIT(GEMMD_SCALAR_CLAMP_MIN) | SCALAR_BIT(GEMMD_SCALAR_CLAMP_MAX),
    .default_order = GEMMD_COL_MAJOR,
    .operands = {
        [GEMMD_ROLE_A] = {A_OR_B | FOLLOWS_TRANS_A, TYPES_A_OR_B, DIM_FULL_M, DIM_K},
        [GEMMD_ROLE_B] = {A_OR_B | FOLLOWS_TRANS_B, TYPES_A_OR_B, DIM_K, DIM_FULL_N},
        [GEMMD_ROLE_C] = {MAY_READ | MATRIX | MAY_BROADCAST | FOR_COMPLEX_TOO,
                          TYPES_LIKE_RESULT, DIM_FULL_M, DIM_FULL_N},
        [GEMMD_ROLE_D] = {OUTPUT | MATRIX | FOR_COMPLEX_TOO, TYPES_RESULT, DIM_M, DIM_N,
                          ROLE_BIT(GEMMD_ROLE_C)},
        [GEMMD_ROLE_BIAS] = {MAY_READ | ALONG_BIAS_AXIS, TYPES_BIAS, DIM_FULL_M, DIM_FULL_N},
        [GEMMD_ROLE_AUX] = {MAY_WRITE | MATRIX, TYPES_LIKE_RESULT, DIM_FULL_M, DIM_FULL_N},
        [GEMMD_ROLE_SCALE_A] = {MAY_READ, TYPES_SCALE_A, DIM_A_SCALES, DIM_A_BLOCKS},
        [GEMMD_ROLE_SCALE_B] = {MAY_READ, TYPES_SCALE_B, DIM_B_SCALES, DIM_B_BLOCKS},
        [GEMMD_ROLE_ZERO_A] = {MAY_READ | MATRIX | ROWS_BY_DEFAULT, TYPES_ZERO_A,
                               DIM_A_SCALES, DIM_A_BLOCKS},
        [GEMMD_ROLE_ZERO_B] = {MAY_READ | MATRIX | ROWS_BY_DEFAULT, TYPES_ZERO_B,
                               DIM_B_SCALES, DIM_B_BLOCKS},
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
    .scaled_by_alpha = ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) |
                       ROLE_BIT(GEMMD_ROLE_SCALE_A) | ROLE_BIT(GEMMD_ROLE_SCALE_B) | ZERO_ROLES,
    .scaled_by_beta = GEMMD_ROLE_C,
    .check_call = check_call,
    .flops = flops,
    .sliced_sizes = MATRIX_SIZES,
    .tuning_range = tuning_range,
};
/* clang-format on */
