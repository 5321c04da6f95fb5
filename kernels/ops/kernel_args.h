/* From a checked call to the arguments that kernels of every device take. */
#ifndef KERNELS_OPS_KERNEL_ARGS_H
#define KERNELS_OPS_KERNEL_ARGS_H

#include "kernels/common/args.h"
#include "kernels/common/pitched_copies.h"
#include "kernels/ops/call.h"

/* These leave the tiles and the threads for a row to the solution. */
struct transform_args transform_args_of(const struct call *call);
struct rows_args rows_args_of(const struct call *call);
struct copy_args copy_args_of(const struct call *call);

/* X's elements in as few and as long rows as its layout allows, for when their order is free. */
struct rows_args flat_rows_args_of(const struct call *call);

/* All zeros where the call lacks the operand. */
struct tensor tensor_of(const struct call *call, gemmd_role role, bool transposed);

/* Either role may be 0 or absent. */
struct multiplier multiplier_of(const struct call *call, double given, gemmd_role device_value,
                                gemmd_role scale);

/* Applies scale_a or scale_b to each element. */
struct conversion scaling_conversion(const struct call *call, gemmd_role scale, bool transposed);

/* Sets `blocks_each`, and returns the blocks in all, which may be a few more than the most. */
uint32_t assign_blocks_to_copies(struct pitched_copies *all, uint32_t threads, uint64_t max_blocks);

#endif
