/* What the host and the kernels that end in split_k.cuh must agree on. */
#ifndef KERNELS_HOPPER_SPLIT_K_RULES_H
#define KERNELS_HOPPER_SPLIT_K_RULES_H

#include "kernels/common/args.h"

/* The most blocks that share one tile's k. */
#define MAX_SPLITS 8

KERNEL_INLINE bool lies_in_vectors(const struct tensor *operand, uint32_t vector)
{
    return operand->col_stride == 1 && operand->address % 16 == 0 &&
           (operand->row_stride | operand->batch_stride | operand->outer_stride) % vector == 0;
}

KERNEL_INLINE bool starts_by_scaling(const struct epilogue *epilogue)
{
    return epilogue->count > 0 && epilogue->kinds[0] == STAGE_SCALE;
}

/* Whether accumulators of this type can go to D 16 bytes of them at a time, by way of no more than
 * alpha and one addend. */
KERNEL_INLINE bool suits_vectors(const struct matmul_args *args, gemmd_type acc_type)
{
    const struct epilogue *epilogue = &args->epilogue;
    uint32_t next = starts_by_scaling(epilogue), vector = 128 / type_bits(acc_type);
    const struct tensor *addend = &epilogue->stages[next].tensor;

    if (args->n % vector || !lies_in_vectors(&args->d, vector))
        return false;
    return epilogue->count == next ||
           (epilogue->count == next + 1 && epilogue->kinds[next] == STAGE_ADD &&
            addend->type == acc_type && lies_in_vectors(addend, vector));
}

#endif
