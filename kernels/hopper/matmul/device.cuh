// Small things that all the matmul kernels use.
#ifndef KERNELS_HOPPER_MATMUL_DEVICE_CUH
#define KERNELS_HOPPER_MATMUL_DEVICE_CUH

#include "kernels/hopper/matmul/args.h"
#include "kernels/hopper/ptx.cuh"

// The shuffle tells the compiler that this is the same in the whole warp.
KERNEL_INLINE uint32_t warp_id()
{
    return __shfl_sync(~0u, thread_id() / 32, 0);
}

// Bounds that hold a kernel to its registers.
#define BOUNDS(registers) __launch_bounds__(MAX_THREADS_OF(registers), BLOCKS_PER_SM(registers))

KERNEL_INLINE float2 decode_pair(gemmd_type type, uint32_t codes)
{
    float2 pair = {decode_bf16(codes & 0xffff), f32_of_bits(codes & 0xffff0000)};

    if (type == GEMMD_F16)
        asm("{ .reg .b16 low, high;\nmov.b32 {low, high}, %2;\n"
            "cvt.f32.f16 %0, low;\ncvt.f32.f16 %1, high; }"
            : "=f"(pair.x), "=f"(pair.y)
            : "r"(codes));
    return pair;
}

#endif
