/* Each row of Y is the softmax of that row of alpha * X + mask. */
#include "kernels/ops/descriptor.h"

/* clang-format off */
const struct op_descriptor descriptor_of_OP_SOFTMAX = {
    .settings = NUMERIC_SETTINGS | SETTING_BIT(masking),
    .sizes = MATRIX_SIZES,
    .scalars = SCALAR_BIT(GEMMD_SCALAR_ALPHA),
    .default_order = GEMMD_ROW_MAJOR,
    .operands = {
        ROWS_IN_AND_OUT,
        [GEMMD_ROLE_MASK] = {MAY_READ | MATRIX | MAY_BROADCAST, TYPES_ROW, DIM_M, DIM_N},
    },
    .sliced_sizes = BETWEEN_ROWS,
};
/* clang-format on */
