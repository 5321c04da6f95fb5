#ifndef KERNELS_OPS_BATCH_OFFSETS_H
#define KERNELS_OPS_BATCH_OFFSETS_H

#include <stdint.h>

/* A pointer-array batch: its matrices lie anywhere, as those of separate requests do. The batch
 * stride of A, B and D is then BATCH_OFFSET_UNIT bytes, and these say how many strides along each
 * matrix lies. A C is either the same for all or D itself. */
#define MAX_POINTER_BATCH 24
#define BATCH_OFFSET_UNIT 256
#define MAX_BATCH_OFFSET (UINT32_C(1) << 30)

struct batch_offsets {
    uint32_t a[MAX_POINTER_BATCH], b[MAX_POINTER_BATCH], d[MAX_POINTER_BATCH];
};

#endif
