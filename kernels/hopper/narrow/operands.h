/* A call as the mixed-input kernel sees it: which operand is the weights, and how to read both. */
#ifndef KERNELS_HOPPER_NARROW_OPERANDS_H
#define KERNELS_HOPPER_NARROW_OPERANDS_H

#include "kernels/hopper/narrow/catalogue.h"
#include "kernels/ops/solution.h"

/* Fills in the sizes, the inputs and their scales. False if the kernel cannot run the call. */
bool narrow_outline(const struct call *call, struct narrow_args *args);

/* Adds the epilogue, D and the decoding to an outline. */
void narrow_complete(const struct call *call, struct narrow_args *args);

/* Whether the tokens must first be copied to the workspace, and that copy at this address. */
bool narrow_must_widen(const struct narrow_args *args);
uint64_t narrow_widened_elements(const struct narrow_args *args);
struct widen_args narrow_widening(const struct narrow_args *args, uint64_t to);

#endif
