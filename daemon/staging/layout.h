/* Packing an operand into device memory, and the copies between the two forms. */
#ifndef DAEMON_STAGING_LAYOUT_H
#define DAEMON_STAGING_LAYOUT_H

#include "kernels/ops/shape.h"
#include "kernels/ops/steps.h"

enum tensor_dim {
    TENSOR_ROWS,
    TENSOR_COLS,
    TENSOR_BATCH,
    TENSOR_OUTER,
    TENSOR_DIM_COUNT
};

/* A swizzled matrix counts as a plain one of its padded size. */
struct layout {
    uint64_t counts[TENSOR_DIM_COUNT], strides[TENSOR_DIM_COUNT];
};

struct layout layout_of(const struct operand *operand);

/* Also sets the extent, and zeroes the strides of dimensions of one. */
void operand_set_layout(struct operand *operand, struct layout layout);

/* Whether every line and matrix starts on a byte. */
bool lies_on_bytes(const struct operand *operand);

/* Whether a copy engine can move it: its dimensions nest, and no pitch is too long. */
bool is_transferable(const struct operand *operand);

/* The same elements in the same order, with no gaps but those that align its lines. */
struct operand packed_like(const struct operand *operand, uint64_t address);

/* `count` transfers, each a step further on than the one before. */
struct transfers {
    struct transfer_args first;
    uint64_t count, to_step, from_step;
};

/* They touch only the elements. Both are parts of an operand, or of a packed copy of it, within one
 * index of the outer batch. */
struct transfers transfers_between(const struct operand *to, const struct operand *from);

#endif
