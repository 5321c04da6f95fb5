// What the matrix-core kernels need of an NVIDIA GPU beyond target_nvidia.h.
#ifndef KERNELS_PORTABLE_MATRIX_MACHINE_NVIDIA_H
#define KERNELS_PORTABLE_MATRIX_MACHINE_NVIDIA_H

#include "kernels/portable/target_nvidia.h"

template <typename T, int COUNT>
struct alignas(sizeof(T) * COUNT < 16 ? sizeof(T) * COUNT : 16) Vector {
    T at[COUNT];

    __device__ __forceinline__ T &operator[](int i)
    {
        return at[i];
    }

    __device__ __forceinline__ T operator[](int i) const
    {
        return at[i];
    }
};
using Chunk = Vector<uint32_t, 4>;

#define MMA_WITH(instruction, kept_in, a, b, sums, half)                                         \
    asm("mma.sync.aligned." instruction " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
        : kept_in(sums[4 * half]), kept_in(sums[4 * half + 1]), kept_in(sums[4 * half + 2]),     \
          kept_in(sums[4 * half + 3])                                                            \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
#define MMA_m16n8k16_f16(...) MMA_WITH("m16n8k16.row.col.f32.f16.f16.f32", "+f", __VA_ARGS__)
#define MMA_m16n8k16_bf16(...) MMA_WITH("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", __VA_ARGS__)
#define MMA_m16n8k32_s8(...) MMA_WITH("m16n8k32.row.col.s32.s8.s8.s32", "+r", __VA_ARGS__)

// Adds to one half of the eight sums.
#define MMA(name, a, b, sums, half) MMA_##name(a, b, sums, half)

template <int BYTES> KERNEL_INLINE char *shared_memory()
{
    extern __shared__ __align__(128) char asked_for[];

    return asked_for;
}

KERNEL_INLINE uint32_t shared_address(const char *at)
{
    return (uint32_t)__cvta_generic_to_shared(at);
}

KERNEL_INLINE Chunk load_matrices(const char *row)
{
    Chunk words;

    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(row))
                 : "memory");
    return words;
}

template <typename T> KERNEL_INLINE T load_global(uint64_t address)
{
    return __ldg((const T *)address);
}

KERNEL_INLINE Chunk load_chunk(uint64_t base, uint32_t offset)
{
    const uint4 words = __ldg((const uint4 *)(base + offset));

    return {{words.x, words.y, words.z, words.w}};
}

KERNEL_INLINE Chunk any_chunk()
{
    return {};
}

KERNEL_INLINE void start_chunk_copy(char *to, uint64_t base, uint32_t offset)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)),
                 "l"(base + offset)
                 : "memory");
}

KERNEL_INLINE void await_chunk_copies()
{
    asm volatile("cp.async.wait_all;" ::: "memory");
}

template <typename T> KERNEL_INLINE const T &listed_or_first(uint64_t address, const T &first)
{
    return address ? *(const T *)address : first;
}

// Keeps what is worked out from the value out of registers until here.
KERNEL_INLINE uint32_t afresh(uint32_t value)
{
    asm volatile("" : "+r"(value));
    return value;
}

#endif
