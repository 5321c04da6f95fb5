/* Layernorm, and RMS norm, which is the same without the mean. */
#include "kernels/ops/descriptor.h"

/* clang-format off */
#define NORM_OPERANDS                                                                              \
    ROWS_IN_AND_OUT,                                                                               \
    [GEMMD_ROLE_GAMMA] = {MAY_READ, TYPES_ROW, DIM_ONE, DIM_N},                                    \
    [GEMMD_ROLE_BIAS] = {MAY_READ, TYPES_ROW, DIM_ONE, DIM_N},                                     \
    [GEMMD_ROLE_INVVAR] = {MAY_WRITE, TYPES_STATISTIC, DIM_M, DIM_ONE}

const struct op_descriptor descriptor_of_OP_LAYERNORM = {
    .settings = NUMERIC_SETTINGS,
    .sizes = MATRIX_SIZES,
    .scalars = SCALAR_BIT(GEMMD_SCALAR_EPSILON),
    .default_order = GEMMD_ROW_MAJOR,
    .operands = {
        NORM_OPERANDS,
        [GEMMD_ROLE_MEAN] = {MAY_WRITE, TYPES_STATISTIC, DIM_M, DIM_ONE},
    },
    .sliced_sizes = BETWEEN_ROWS,
};

const struct op_descriptor descriptor_of_OP_RMSNORM = {
    .settings = NUMERIC_SETTINGS,
    .sizes = MATRIX_SIZES,
    .scalars = SCALAR_BIT(GEMMD_SCALAR_EPSILON),
    .default_order = GEMMD_ROW_MAJOR,
    .operands = {NORM_OPERANDS},
    .sliced_sizes = BETWEEN_ROWS,
};
/* clang-format on */
