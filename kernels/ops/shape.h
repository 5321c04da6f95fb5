/* From an operand's layout to its strides and extent. */
#ifndef KERNELS_OPS_SHAPE_H
#define KERNELS_OPS_SHAPE_H

#include "kernels/common/tensor.h"
#include "kernels/ops/overlap.h"
#include "kernels/ops/type_rules.h"

/* Far beyond any memory, and low enough that sums of a few extents, in bits, cannot overflow. */
#define MAX_EXTENT_BYTES (UINT64_C(1) << 56)

struct operand {
    struct tensor tensor; /* of op(A), not of A as stored */
    uint64_t rows, cols, batch, outer_batch;
    uint64_t padded_rows, padded_cols; /* larger only in a swizzled order */
    uint64_t extent_bytes; /* from its first element to the end of its last; 0 if it has none */
    bool in_host_buffer;
};

/* Fills in all but the address and the kind of buffer. The problem's words must be known ones. */
gemmd_status operand_shape(const gemmd_problem *problem, gemmd_role role, struct operand *operand,
                           struct reason *why);

/* Whether its address is a multiple of an element's size, as only a complex one's may not be. */
static inline bool operand_is_naturally_aligned(const struct operand *operand)
{
    gemmd_type type = operand->tensor.type;

    return (type != GEMMD_C32 && type != GEMMD_C64) ||
           operand->tensor.address % (type_bits(type) / 8) == 0;
}

static inline double operand_element_count(const struct operand *operand)
{
    return (double)operand->rows * (double)operand->cols * (double)operand->batch *
           (double)operand->outer_batch;
}

gemmd_order operand_order(const gemmd_problem *problem, gemmd_role role);

/* With its type and a matrix's order named, a packed ld as 0, and strides that go unused as 0. */
gemmd_layout operand_layout(const gemmd_problem *problem, gemmd_role role,
                            const struct operand *operand);

struct footprint operand_footprint(const struct operand *operand, uint64_t start_byte);

#endif
