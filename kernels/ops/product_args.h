/* From a checked matmul to the arguments that kernels of every device take. */
#ifndef KERNELS_OPS_PRODUCT_ARGS_H
#define KERNELS_OPS_PRODUCT_ARGS_H

#include "kernels/ops/kernel_args.h"
#include "kernels/ops/solution.h"

/* Whether kernels built with KERNEL_PLAIN can run the call from a struct matmul_args alone. */
bool matmul_is_plain(const struct call *call);

/* These leave the tiles to the solution. For a plain call, D's rows are contiguous. */
struct matmul_args matmul_args_of(const struct call *call);

/* Only the operands and the sizes, which is enough to judge a solution by. */
void matmul_outline(const struct call *call, struct matmul_args *args);

/* The same, and how A and B are read. */
void product_outline(const struct call *call, struct product *product);

/* How many lines of A and B have their sums taken, in the whole batch. */
double operand_sum_count(const struct call *call);

/* The outline of any real product, with D's rows contiguous even if it has a bias gradient. If the
 * call's D is column-major, these describe the transposed product, in which A and B change places
 * and so do m and n. Integer weights are rounded to the tokens' type once they are scaled, so that
 * matrix cores can take them. */
void matmul_outline_along_d(const struct call *call, struct matmul_args *args,
                            struct conversion *a_conversion, struct conversion *b_conversion);
void matmul_epilogue_along_d(const struct call *call, uint64_t amax_scratch_address,
                             struct matmul_args *args);

static inline bool d_lies_by_columns(const struct call *call)
{
    return lies_by_columns(&call->operands[GEMMD_ROLE_D].tensor);
}

/* The size, but with one matrix along an axis of the batch where all would be read alike. */
static inline struct place distinct_matrices(const struct tensor *input,
                                             const struct conversion *how, struct place size)
{
    if (!(input->batch_stride | how->scales.batch_stride | how->zeros.batch_stride))
        size.batch = 1;
    if (!(input->outer_stride | how->scales.outer_stride | how->zeros.outer_stride))
        size.outer = 1;
    return size;
}

/* Whether it is f32, f16 or bf16. */
bool is_common_format(gemmd_type type);

uint64_t matmul_tile_count(const struct matmul_args *args, uint32_t tile_m, uint32_t tile_n);

/* Adds the step that puts the call's whole group at the start of the workspace, in tiles of this
 * size, and gives their count. A product with row sums counts a row of tiles as one. */
struct product_list upload_tiled_products(const struct call *call, uint32_t tile_m, uint32_t tile_n,
                                          const struct target *target, struct steps *steps,
                                          uint64_t *tile_count);

static inline struct product_list upload_products(const struct call *call, uint32_t tile_side,
                                                  const struct target *target, struct steps *steps,
                                                  uint64_t *tile_count)
{
    return upload_tiled_products(call, tile_side, tile_side, target, steps, tile_count);
}

/* Whether any product of the group has outputs for finish_product(). */
bool group_needs_finish(const struct call *call);

#endif
