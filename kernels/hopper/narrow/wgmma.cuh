// The tensor cores' instruction for 64 lines of weights in registers and tokens in shared memory.
#ifndef KERNELS_HOPPER_NARROW_WGMMA_CUH
#define KERNELS_HOPPER_NARROW_WGMMA_CUH

#include "kernels/common/epilogue.h"

namespace narrow
{

// Of lines of 128 bytes, swizzled. The next 16 of k are 32 bytes on.
KERNEL_INLINE uint64_t smem_descriptor(uint32_t address, uint32_t offset)
{
    constexpr uint64_t SWIZZLE_128 = uint64_t(1) << 62, EIGHT_LINES = uint64_t(1024 / 16) << 32;

    return SWIZZLE_128 | EIGHT_LINES | ((address & 0x3ffff) / 16 + offset / 16);
}

#define NAMES_4 "%6, %7, %8, %9"
#define NAMES_8 NAMES_4 ", %10, %11, %12, %13"
#define NAMES_16 NAMES_8 ", %14, %15, %16, %17, %18, %19, %20, %21"
#define NAMES_32 \
    NAMES_16 ", %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37"
#define NAMES_64                                                                                \
    NAMES_32 ", %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53" \
             ", %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69"
#define ACC_4(i) "+f"(acc[i]), "+f"(acc[i + 1]), "+f"(acc[i + 2]), "+f"(acc[i + 3])
#define ACC_8(i) ACC_4(i), ACC_4(i + 4)
#define ACC_16(i) ACC_8(i), ACC_8(i + 8)
#define ACC_32(i) ACC_16(i), ACC_16(i + 16)
#define ACC_64(i) ACC_32(i), ACC_32(i + 32)

// The inputs are listed as outputs too, so that their numbers come before those of the
// accumulators.
#define WGMMA(n, count, type)                                                        \
    asm volatile("{ .reg .pred adds;\nsetp.ne.u32 adds, %5, 0;\n"                    \
                 "wgmma.mma_async.sync.aligned.m64n" #n "k16.f32." type "." type     \
                 " {" NAMES_##count "}, {%0, %1, %2, %3}, %4, adds, 1, 1, 0; }"      \
                 : "+r"(a0), "+r"(a1), "+r"(a2), "+r"(a3), "+l"(tokens), "+r"(adds), \
                   ACC_##count(0))
#define DEFINE_WGMMA(n, count)                                                          \
    template <bool IN_F16>                                                              \
    KERNEL_INLINE void wgmma(float(&acc)[count], uint32_t a0, uint32_t a1, uint32_t a2, \
                             uint32_t a3, uint64_t tokens, uint32_t adds)               \
    {                                                                                   \
        if constexpr (IN_F16)                                                           \
            WGMMA(n, count, "f16");                                                     \
        else                                                                            \
            WGMMA(n, count, "bf16");                                                    \
    }
DEFINE_WGMMA(8, 4)
DEFINE_WGMMA(16, 8)
DEFINE_WGMMA(32, 16)
DEFINE_WGMMA(64, 32)
DEFINE_WGMMA(128, 64)

// Keeps the compiler from moving a use of these registers across the tensor cores' own.
template <int COUNT> KERNEL_INLINE void fence_acc(float (&acc)[COUNT])
{
    FOR_EACH_INDEX(i, COUNT)
        asm volatile("" : "+f"(acc[i])::"memory");
}

template <int COUNT> KERNEL_INLINE void begin_products(float (&acc)[COUNT])
{
    fence_acc(acc);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

// Ends a group of products, and waits until no more than this many groups are unfinished.
template <int UNFINISHED> KERNEL_INLINE void commit_products()
{
    asm volatile(
        "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned %0;" ::"n"(UNFINISHED)
        : "memory");
}

template <int COUNT> KERNEL_INLINE void await_products(float (&acc)[COUNT])
{
    commit_products<0>();
    fence_acc(acc);
}

} // namespace narrow

#endif
