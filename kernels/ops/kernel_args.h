/* From a checked call to the arguments that kernels of every device take. */
#ifndef KERNELS_OPS_KERNEL_ARGS_H
#define KERNELS_OPS_KERNEL_ARGS_H

#include "kernels/common/args.h"
#include "kernels/ops/call.h"

/* These leave the tiles and the threads for a row to the solution. */
struct matmul_args matmul_args_of(const struct call *call);
struct rows_args rows_args_of(const struct call *call);
struct copy_args copy_args_of(const struct call *call);

/* X's elements in as few and as long rows as its layout allows, for when their order is free. */
struct rows_args flat_rows_args_of(const struct call *call);

uint64_t matmul_tile_count(const struct matmul_args *args, uint32_t tile_m, uint32_t tile_n);

#endif
