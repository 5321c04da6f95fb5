// One warp's tensor-core instruction for 16-bit floats, and the loads of its operands.
#ifndef KERNELS_HOPPER_MMA_SYNC_CUH
#define KERNELS_HOPPER_MMA_SYNC_CUH

#include "kernels/common/target.h"

#define MMA_SYNC(type)                                                                  \
    asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 {%0, %1, %2, %3}," \
        " {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                \
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                    \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))

// Adds the product of 16 lines of A and 8 of B, each with 16 elements of k.
template <bool IS_BF16>
KERNEL_INLINE void mma_sync(float (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1)
{
    if constexpr (IS_BF16)
        MMA_SYNC("bf16");
    else
        MMA_SYNC("f16");
}

#define LOAD_MATRICES(order)                                                                 \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" order ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                        \
                 : "r"(address)                                                              \
                 : "memory")

// Four matrices of 8 x 8 elements in shared memory. Each lane gives the address of one row.
template <bool TRANSPOSES = false>
KERNEL_INLINE void load_matrices(uint32_t address, uint32_t (&to)[4])
{
    if constexpr (TRANSPOSES)
        LOAD_MATRICES(".trans");
    else
        LOAD_MATRICES("");
}

#endif
