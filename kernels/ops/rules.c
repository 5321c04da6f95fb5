#include "kernels/ops/rules.h"

#include "proto/util.h"

#define NUMERIC_SETTINGS (SETTING_BIT(op) | SETTING_BIT(type) | SETTING_BIT(order))
#define MATRIX_SIZES                                                                \
    (SIZE_BIT(GEMMD_SIZE_M) | SIZE_BIT(GEMMD_SIZE_N) | SIZE_BIT(GEMMD_SIZE_BATCH) | \
     SIZE_BIT(GEMMD_SIZE_OUTER_BATCH))

/* clang-format off */
static const struct op_rule rules[] = {
    [GEMMD_OP_COPY] = {
        .settings = SETTING_BIT(op),
        .sizes = SIZE_BIT(GEMMD_SIZE_N),
        .operands = {
            [GEMMD_ROLE_X] = {INPUT | UNBATCHED, DIM_ONE, DIM_N, .default_type = GEMMD_BYTE},
            [GEMMD_ROLE_Y] = {OUTPUT | UNBATCHED, DIM_ONE, DIM_N, .default_type = GEMMD_BYTE},
        },
    },
    [GEMMD_OP_MATMUL] = {
        .settings = NUMERIC_SETTINGS | SETTING_BIT(trans_a) | SETTING_BIT(trans_b) |
                    SETTING_BIT(activation) | SETTING_BIT(bias_axis),
        .sizes = MATRIX_SIZES | SIZE_BIT(GEMMD_SIZE_K),
        .scalars = SCALAR_BIT(GEMMD_SCALAR_ALPHA) | SCALAR_BIT(GEMMD_SCALAR_BETA),
        .default_order = GEMMD_COL_MAJOR,
        .operands = {
            [GEMMD_ROLE_A] = {INPUT | FOLLOWS_TRANS_A, DIM_M, DIM_K},
            [GEMMD_ROLE_B] = {INPUT | FOLLOWS_TRANS_B, DIM_K, DIM_N},
            [GEMMD_ROLE_C] = {INPUT | OPTIONAL, DIM_M, DIM_N},
            [GEMMD_ROLE_D] = {OUTPUT, DIM_M, DIM_N, .in_place_of = GEMMD_ROLE_C},
            [GEMMD_ROLE_BIAS] = {INPUT | OPTIONAL | FOLLOWS_BIAS_AXIS, DIM_M, DIM_ONE},
        },
    },
    [GEMMD_OP_SOFTMAX] = {
        .settings = NUMERIC_SETTINGS,
        .sizes = MATRIX_SIZES,
        .default_order = GEMMD_ROW_MAJOR,
        .operands = {
            [GEMMD_ROLE_X] = {INPUT, DIM_M, DIM_N},
            [GEMMD_ROLE_Y] = {OUTPUT, DIM_M, DIM_N, .in_place_of = GEMMD_ROLE_X},
        },
    },
    [GEMMD_OP_LAYERNORM] = {
        .settings = NUMERIC_SETTINGS,
        .sizes = MATRIX_SIZES,
        .scalars = SCALAR_BIT(GEMMD_SCALAR_EPSILON),
        .default_order = GEMMD_ROW_MAJOR,
        .operands = {
            [GEMMD_ROLE_X] = {INPUT, DIM_M, DIM_N},
            [GEMMD_ROLE_Y] = {OUTPUT, DIM_M, DIM_N, .in_place_of = GEMMD_ROLE_X},
            [GEMMD_ROLE_GAMMA] = {INPUT | OPTIONAL, DIM_ONE, DIM_N},
            [GEMMD_ROLE_BIAS] = {INPUT | OPTIONAL, DIM_ONE, DIM_N},
            [GEMMD_ROLE_MEAN] = {OUTPUT | OPTIONAL, DIM_M, DIM_ONE, .default_type = GEMMD_F32},
            [GEMMD_ROLE_INVVAR] = {OUTPUT | OPTIONAL, DIM_M, DIM_ONE, .default_type = GEMMD_F32},
        },
    },
    [GEMMD_OP_AMAX] = {
        .settings = NUMERIC_SETTINGS,
        .sizes = MATRIX_SIZES,
        .default_order = GEMMD_ROW_MAJOR,
        .operands = {
            [GEMMD_ROLE_X] = {INPUT, DIM_M, DIM_N},
            [GEMMD_ROLE_Y] = {OUTPUT | UNBATCHED, DIM_ONE, DIM_ONE},
        },
    },
};
/* clang-format on */

const struct op_rule *op_rule(gemmd_op op)
{
    return op < COUNT_OF(rules) && rules[op].settings ? &rules[op] : NULL;
}
