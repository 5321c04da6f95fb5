/* Putting one of kernels/common/inspect.h's questions to an operand. */
#ifndef KERNELS_OPS_INSPECTION_H
#define KERNELS_OPS_INSPECTION_H

#include "kernels/common/inspect.h"
#include "kernels/ops/shape.h"

/* The answer goes to the 64-bit word at `answer`, which is an address on the device. */
struct inspect_args inspection_of(const struct operand *operand, uint32_t question,
                                  uint64_t answer);

/* Where the element lies that a search has answered with, in op(A) if it is an A. */
struct place found_place(const struct inspect_args *args, uint64_t answer);

#endif
