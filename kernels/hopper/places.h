/* The host's arithmetic on tensors, and on the parts of a large call that is run a part at a time.
 */
#ifndef KERNELS_HOPPER_PLACES_H
#define KERNELS_HOPPER_PLACES_H

#include "kernels/common/tensor.h"
#include "proto/base/util.h"

static inline void move_tensor(struct tensor *tensor, struct place origin)
{
    if (tensor->address)
        tensor->address += tensor_index(tensor, origin) * (type_bits(tensor->type) / 8);
}

/* The stride that is not 1: between lines if the operand is K-major, and along k otherwise. */
static inline uint64_t line_stride(const struct tensor *tensor)
{
    return lies_by_columns(tensor) ? tensor->col_stride : tensor->row_stride;
}

static inline struct tensor transposed(struct tensor tensor)
{
    uint64_t row_stride = tensor.row_stride;

    tensor.row_stride = tensor.col_stride;
    tensor.col_stride = row_stride;
    return tensor;
}

static inline double part_count(struct place whole, struct place part)
{
    return (double)ceil_div(whole.row, part.row) * (double)ceil_div(whole.col, part.col) *
           (double)(ceil_div(whole.batch, part.batch) * ceil_div(whole.outer, part.outer));
}

/* The size of the part that starts at `origin`, which the whole's edges may cut short. */
static inline struct place part_at(struct place whole, struct place part, struct place origin)
{
    return (struct place){min_u64(part.row, whole.row - origin.row),
                          min_u64(part.col, whole.col - origin.col),
                          min_u64(part.batch, whole.batch - origin.batch),
                          min_u64(part.outer, whole.outer - origin.outer)};
}

/* Steps along one axis. Returns false, back at its start, after the last part. */
static inline bool advance(uint64_t *at, uint64_t step, uint64_t end)
{
    *at = *at + step < end ? *at + step : 0;
    return *at > 0;
}

#endif
