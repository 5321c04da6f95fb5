#ifndef KERNELS_OPS_SCATTER_H
#define KERNELS_OPS_SCATTER_H

#include <stdint.h>

/* A batch whose matrices lie anywhere, as those of separate requests do. The batch stride of A, B
 * and D is then SCATTER_GRAIN bytes, and these say how many strides along each matrix lies. A C is
 * either the same for all or D itself. */
#define MAX_SCATTERED 24
#define SCATTER_GRAIN 256
#define MAX_SCATTER_STRIDES (UINT32_C(1) << 30)

struct scatter {
    uint32_t a[MAX_SCATTERED], b[MAX_SCATTERED], d[MAX_SCATTERED];
};

#endif
