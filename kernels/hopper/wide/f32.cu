// True f32 products on the FMA units.
#define KERNEL_PLAIN

#include "kernels/hopper/wide/fma_warp.cuh"
#include "kernels/hopper/wide/matmul.cuh"

WIDE_F32_TILE_LIST(DEFINE_WIDE_KERNEL)

#define DEFINE_PERSISTENT_KERNEL(type, m, n, depth, stages)                                 \
    DEFINE_WIDE_KERNEL_AS(WIDE_PERSISTENT_NAME(type, m, n), persistent_matmul, m, n, depth, \
                          stages, m *n / (8 * WARP_N), WARP_N)
WIDE_PERSISTENT_F32_TILE_LIST(DEFINE_PERSISTENT_KERNEL)
