/* How a real product is cut into tasks. It depends on the shape alone. */
#ifndef KERNELS_CPU_BLOCKS_H
#define KERNELS_CPU_BLOCKS_H

#include "kernels/common/args.h"

#define MAX_SIDE 512
#define SLICE_DEPTH 512

struct blocks {
    uint64_t rows, cols; /* of one */
    uint64_t across;     /* tasks side by side: 1 if rows are summed, and else one for each block */
    uint64_t tasks;
};

struct blocks cut_into_blocks(const struct matmul_args *args, bool sums_rows);

/* Whether a product in f32 can convert the input in vectors although it has integers. */
static inline bool has_integer_lines(const struct tensor *input)
{
    return is_narrow_integer(input->type) && !input->swizzle_run;
}

/* For the sums of the lines of A and of B, which are `depth` long. */
uint64_t operand_sum_tasks(const struct matmul_args *args, uint64_t depth);

#endif
