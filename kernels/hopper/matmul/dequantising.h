/* The packing of integer weights that lie as a model has them. A block then takes parts of a few
 * lines, one for each warp, which needs far fewer instructions than a square patch does. */
#ifndef KERNELS_HOPPER_MATMUL_DEQUANTISING_H
#define KERNELS_HOPPER_MATMUL_DEQUANTISING_H

#include "kernels/hopper/matmul/args.h"

#define DEQUANTISED_DEPTH 2048
#define DEQUANTISED_LINES (PACK_THREADS / 32)

/* The weights must be K-major, and each line must start on a word of 32 bits. */
KERNEL_INLINE bool is_dequantised_by_lines(const struct packing *packing)
{
    const struct tensor *from = &packing->from;
    const uint64_t strides = from->row_stride | from->batch_stride | from->outer_stride;

    return is_narrow_integer(from->type) && packing->converts && packing->to_bits == 16 &&
           from->col_stride == 1 && !from->swizzle_run && from->address % 4 == 0 &&
           strides * packing->from_bits % 32 == 0;
}

#endif
