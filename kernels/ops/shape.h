/* From a problem as a client wrote it to the strides and extent of each operand. */
#ifndef KERNELS_OPS_SHAPE_H
#define KERNELS_OPS_SHAPE_H

#include "kernels/common/tensor.h"
#include "kernels/ops/overlap.h"
#include "kernels/ops/rules.h"
#include "proto/reason.h"

struct operand {
    struct tensor tensor; /* of op(A), not of A as stored */
    uint64_t rows, cols, batch, outer_batch;
    uint64_t extent_bytes; /* from its first element to the end of its last; 0 if it has none */
    bool in_host_buffer;
};

/* Checks a whole problem and gives batch counts of 0 their meaning of 1. */
gemmd_status problem_check(gemmd_problem *problem, struct reason *why);

/* The operands that the problem requires, or describes by setting something about them. */
uint64_t problem_expected_roles(const gemmd_problem *problem);

/* Fills in all but the address and the kind of buffer. The problem's settings must have passed
 * problem_check(); its sizes may have changed since. */
gemmd_status operand_shape(const gemmd_problem *problem, gemmd_role role, struct operand *operand,
                           struct reason *why);

struct footprint operand_footprint(const struct operand *operand, uint64_t start);

#endif
