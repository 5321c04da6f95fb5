// The warpgroup's matrix instruction: accumulators (64 x N) += A (64 x 32 bytes) * B (N x 32 bytes)
// transposed. The accumulators are bits, since they may be floats or integers.
#ifndef KERNELS_HOPPER_MATMUL_WGMMA_CUH
#define KERNELS_HOPPER_MATMUL_WGMMA_CUH

#include "kernels/hopper/matmul/device.cuh"

constexpr int WGMMAS_PER_K_TILE = LINE_BYTES / 32;

// The descriptor of swizzled m64 blocks that lie back to back, at the given quarter of a k-tile.
template <bool IS_MN_MAJOR> KERNEL_INLINE uint64_t smem_descriptor(uint32_t address, int quarter)
{
    constexpr uint32_t TO_NEXT_M64 = IS_MN_MAJOR ? M64_BYTES : 0;
    constexpr uint64_t TO_NEXT_8_LINES = 1024, SWIZZLE_128 = 1;
    constexpr uint32_t QUARTER_BYTES = IS_MN_MAJOR ? 16 * LINE_BYTES : 32;
    const uint32_t low =
        ((address & 0x3ffff) >> 4) + (quarter * (QUARTER_BYTES >> 4) + (TO_NEXT_M64 >> 4 << 16));

    return low | TO_NEXT_8_LINES >> 4 << 32 | SWIZZLE_128 << 62;
}

KERNEL_INLINE void wgmma_fence()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

KERNEL_INLINE void wgmma_commit()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int PENDING> KERNEL_INLINE void wgmma_wait()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Keeps the compiler from moving uses of the accumulators across a wait.
template <int COUNT> KERNEL_INLINE void fence_acc(uint32_t (&acc)[COUNT])
{
    FOR_EACH_INDEX(i, COUNT)
        asm volatile("" : "+r"(acc[i])::"memory");
}

// clang-format off
#define NAMES_8 "%3, %4, %5, %6, %7, %8, %9, %10"
#define NAMES_16 NAMES_8 ", %11, %12, %13, %14, %15, %16, %17, %18"
#define NAMES_24 NAMES_16 ", %19, %20, %21, %22, %23, %24, %25, %26"
#define NAMES_32 NAMES_24 ", %27, %28, %29, %30, %31, %32, %33, %34"
#define NAMES_40 NAMES_32 ", %35, %36, %37, %38, %39, %40, %41, %42"
#define NAMES_48 NAMES_40 ", %43, %44, %45, %46, %47, %48, %49, %50"
#define NAMES_56 NAMES_48 ", %51, %52, %53, %54, %55, %56, %57, %58"
#define NAMES_64 NAMES_56 ", %59, %60, %61, %62, %63, %64, %65, %66"
#define NAMES_72 NAMES_64 ", %67, %68, %69, %70, %71, %72, %73, %74"
#define NAMES_80 NAMES_72 ", %75, %76, %77, %78, %79, %80, %81, %82"
#define NAMES_88 NAMES_80 ", %83, %84, %85, %86, %87, %88, %89, %90"
#define NAMES_96 NAMES_88 ", %91, %92, %93, %94, %95, %96, %97, %98"
#define NAMES_104 NAMES_96 ", %99, %100, %101, %102, %103, %104, %105, %106"
#define NAMES_112 NAMES_104 ", %107, %108, %109, %110, %111, %112, %113, %114"
#define NAMES_120 NAMES_112 ", %115, %116, %117, %118, %119, %120, %121, %122"
#define NAMES_128 NAMES_120 ", %123, %124, %125, %126, %127, %128, %129, %130"

#define EIGHT_ACC(i) "+r"(acc[i]), "+r"(acc[i + 1]), "+r"(acc[i + 2]), "+r"(acc[i + 3]), \
    "+r"(acc[i + 4]), "+r"(acc[i + 5]), "+r"(acc[i + 6]), "+r"(acc[i + 7])
#define ACC_8 EIGHT_ACC(0)
#define ACC_16 ACC_8, EIGHT_ACC(8)
#define ACC_24 ACC_16, EIGHT_ACC(16)
#define ACC_32 ACC_24, EIGHT_ACC(24)
#define ACC_40 ACC_32, EIGHT_ACC(32)
#define ACC_48 ACC_40, EIGHT_ACC(40)
#define ACC_56 ACC_48, EIGHT_ACC(48)
#define ACC_64 ACC_56, EIGHT_ACC(56)
#define ACC_72 ACC_64, EIGHT_ACC(64)
#define ACC_80 ACC_72, EIGHT_ACC(72)
#define ACC_88 ACC_80, EIGHT_ACC(80)
#define ACC_96 ACC_88, EIGHT_ACC(88)
#define ACC_104 ACC_96, EIGHT_ACC(96)
#define ACC_112 ACC_104, EIGHT_ACC(104)
#define ACC_120 ACC_112, EIGHT_ACC(112)
#define ACC_128 ACC_120, EIGHT_ACC(120)
// clang-format on

// The other operands pass as outputs, which puts them first and gives them fixed numbers.
#define ISSUE_IF_CHOSEN(name, types, last_operands, cols, count)                        \
    if constexpr (KIND == WGMMA_##name)                                                 \
        asm volatile("{ .reg .pred keep;\n"                                             \
                     "setp.ne.u32 keep, %2, 0;\n"                                       \
                     "wgmma.mma_async.sync.aligned.m64n" #cols types " {" NAMES_##count \
                     "}, %0, %1, keep" last_operands "; }"                              \
                     : "+l"(a), "+l"(b), "+r"(keep), ACC_##count);

// Without `keep`, the accumulators are overwritten.
#define DEFINE_WGMMA(cols, count)                                                          \
    template <wgmma_kind KIND>                                                             \
    KERNEL_INLINE void wgmma(uint32_t(&acc)[count], uint64_t a, uint64_t b, uint32_t keep) \
    {                                                                                      \
        WGMMA_KIND_LIST(ISSUE_IF_CHOSEN, cols, count)                                      \
    }

DEFINE_WGMMA(32, 16)
DEFINE_WGMMA(64, 32)
DEFINE_WGMMA(80, 40)
DEFINE_WGMMA(96, 48)
DEFINE_WGMMA(112, 56)
DEFINE_WGMMA(128, 64)
DEFINE_WGMMA(144, 72)
DEFINE_WGMMA(160, 80)
DEFINE_WGMMA(176, 88)
DEFINE_WGMMA(192, 96)
DEFINE_WGMMA(208, 104)
DEFINE_WGMMA(224, 112)
DEFINE_WGMMA(256, 128)

#endif
