/* AMD GPUs, through clang's built-ins alone: building needs no ROCm headers or libraries. */
#ifndef KERNELS_PORTABLE_TARGET_AMD_H
#define KERNELS_PORTABLE_TARGET_AMD_H

#include <stdint.h>

#define KERNEL_INLINE static inline __attribute__((device, always_inline))
#define KERNEL(name, threads, args_type)                                                         \
    extern "C" __attribute__((global, amdgpu_flat_work_group_size(threads, threads))) void name( \
        const args_type args)
#define BLOCK_SHARED __attribute__((shared))
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("nounroll")

#include "kernels/portable/series_exp.h"

KERNEL_INLINE uint32_t thread_id()
{
    return __builtin_amdgcn_workitem_id_x();
}

KERNEL_INLINE uint32_t block_id()
{
    return __builtin_amdgcn_workgroup_id_x();
}

KERNEL_INLINE uint32_t block_count()
{
    return __builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x();
}

KERNEL_INLINE void block_barrier()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL_INLINE float target_exp(float x)
{
    return __builtin_expf(x);
}

KERNEL_INLINE double target_wide_exp(double x)
{
    return series_exp(x);
}

KERNEL_INLINE double target_round(double x)
{
    return __builtin_rint(x);
}

KERNEL_INLINE void target_atomic_max(uint32_t *word, uint32_t value)
{
    __atomic_fetch_max(word, value, __ATOMIC_RELAXED);
}

KERNEL_INLINE float target_divide(float a, float b)
{
    return a * __builtin_amdgcn_rcpf(b);
}

KERNEL_INLINE double target_sqrt(double x)
{
    return __builtin_sqrt(x);
}

#endif
