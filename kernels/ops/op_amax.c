/* Y is the largest magnitude in all of X. */
#include <inttypes.h>

#include "kernels/ops/descriptor.h"

/* In other operations the output's size bounds the work. Here a small buffer, read through windows
 * that overlap, could keep the device busy for years. A stride of 0 costs nothing: it is read once.
 */
static gemmd_status check_work_is_bounded(const struct operand *x, struct reason *why)
{
    double reads = (double)x->rows * (double)x->cols *
                   (double)(x->tensor.batch_stride ? x->batch : 1) *
                   (double)(x->tensor.outer_stride ? x->outer_batch : 1);

    if (!x->extent_bytes || reads * type_bits(x->tensor.type) <= 8 * (double)x->extent_bytes)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_INVALID,
                  "x has batch_stride %" PRIu64 " and outer_stride %" PRIu64
                  ", but for amax its matrices must not overlap, except with a stride of 0",
                  x->tensor.batch_stride, x->tensor.outer_stride);
}

/* clang-format off */
const struct op_descriptor descriptor_of_OP_AMAX = {
    .settings = NUMERIC_SETTINGS,
    .sizes = MATRIX_SIZES,
    .default_order = GEMMD_ROW_MAJOR,
    .operands = {
        [GEMMD_ROLE_X] = {INPUT | MATRIX, TYPES_ROW, DIM_M, DIM_N},
        [GEMMD_ROLE_Y] = {OUTPUT | UNBATCHED, TYPES_ROW},
    },
    .check_operand = check_work_is_bounded,
    .sliced_sizes = MATRIX_SIZES,
};
/* clang-format on */
