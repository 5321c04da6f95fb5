/* A call as the mixed-input kernels see it: which operand is the weights, and how to read both. */
#ifndef KERNELS_HOPPER_NARROW_OPERANDS_H
#define KERNELS_HOPPER_NARROW_OPERANDS_H

#include "kernels/hopper/narrow/catalogue.h"
#include "kernels/ops/solution.h"

bool narrow_weights_are_a(const struct call *call);

/* Fills in the sizes, the inputs and their scales. False if no kernel here can run this member
 * of a group. */
bool narrow_find_operands(const struct call *call, struct narrow_args *args);

/* Does the same for the kernel of matmul.cu, and chooses its scaling. */
bool narrow_outline(const struct call *call, struct narrow_args *args);

/* Adds the epilogue and D to an outline. */
void narrow_add_epilogue(const struct call *call, struct matmul_args *matmul);

/* Adds those and the decoding, for the kernel of matmul.cu. */
void narrow_complete(const struct call *call, struct narrow_args *args);

/* Whether the tokens must first be copied to the workspace, and that copy at this address. */
bool narrow_must_widen(const struct narrow_args *args);
uint64_t narrow_widened_elements(const struct narrow_args *args);
struct widen_args narrow_widening(const struct narrow_args *args, uint64_t to);

#endif
