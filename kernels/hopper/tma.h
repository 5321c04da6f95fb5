/* How the host describes an operand to TMA. */
#ifndef KERNELS_HOPPER_TMA_H
#define KERNELS_HOPPER_TMA_H

#include "kernels/common/tensor.h"
#include "kernels/ops/steps.h"
#include "proto/base/util.h"

/* TMA's rules. */
#define TMA_ALIGNMENT 16
#define MAX_TMA_STRIDE_BYTES (UINT64_C(1) << 40)

/* For an axis of one element, whose stride is never used but may not be 0. */
#define UNUSED_STRIDE_BYTES 128

/* Completes a map that has its element's size, for a tensor with contiguous rows. The map has the
 * true extents, so TMA reads zeros beyond them and writes nothing. */
static inline void describe_for_tma(struct tensor_map_spec *map, struct tensor tensor,
                                    struct place size)
{
    const uint64_t counts[] = {size.row, size.batch, size.outer};
    const uint64_t strides[] = {tensor.row_stride, tensor.batch_stride, tensor.outer_stride};
    uint64_t bits = type_bits(tensor.type);

    map->address = tensor.address;
    map->counts[0] = ceil_div(size.col * bits, UINT64_C(8) * map->element_bytes);
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        map->counts[i + 1] = strides[i] ? counts[i] : 1;
        map->stride_bytes[i] = strides[i] ? strides[i] * bits / 8 : UNUSED_STRIDE_BYTES;
    }
}

#endif
