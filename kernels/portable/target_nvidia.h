#ifndef KERNELS_PORTABLE_TARGET_NVIDIA_H
#define KERNELS_PORTABLE_TARGET_NVIDIA_H

#include <stdint.h>

#define KERNEL_INLINE static __device__ __forceinline__
#define KERNEL(name, threads, args_type)                  \
    extern "C" __global__ void __launch_bounds__(threads) \
        name(const __grid_constant__ args_type args)
#define BLOCK_SHARED __shared__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

KERNEL_INLINE uint32_t thread_id()
{
    return threadIdx.x;
}

KERNEL_INLINE uint32_t block_id()
{
    return blockIdx.x;
}

KERNEL_INLINE uint32_t block_count()
{
    return gridDim.x;
}

KERNEL_INLINE void block_barrier()
{
    __syncthreads();
}

KERNEL_INLINE float target_exp(float x)
{
    return __expf(x);
}

KERNEL_INLINE double target_wide_exp(double x)
{
    return exp(x);
}

KERNEL_INLINE double target_round(double x)
{
    return rint(x);
}

KERNEL_INLINE void target_atomic_max(uint32_t *word, uint32_t value)
{
    atomicMax(word, value);
}

KERNEL_INLINE float target_divide(float a, float b)
{
    return __fdividef(a, b);
}

KERNEL_INLINE double target_sqrt(double x)
{
    return sqrt(x);
}

// Two values, rounded as encode_f16() and encode_bf16() round them, in one instruction.
KERNEL_INLINE uint32_t pack_pair(bool as_bf16, float low, float high)
{
    uint32_t pair;

    if (as_bf16)
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    else
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

#endif
