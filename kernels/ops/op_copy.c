/* Y = X, for n bytes. */
#include "kernels/ops/descriptor.h"

/* clang-format off */
const struct op_descriptor descriptor_of_OP_COPY = {
    .settings = SETTING_BIT(op),
    .sizes = SIZE_BIT(GEMMD_SIZE_N),
    .operands = {
        [GEMMD_ROLE_X] = {INPUT | UNBATCHED, TYPES_BYTE, DIM_ONE, DIM_N},
        [GEMMD_ROLE_Y] = {OUTPUT | UNBATCHED, TYPES_BYTE, DIM_ONE, DIM_N},
    },
    .sliced_sizes = SIZE_BIT(GEMMD_SIZE_N),
    .only_moves_data = true,
};
/* clang-format on */
