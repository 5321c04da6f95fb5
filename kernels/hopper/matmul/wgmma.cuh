// The warpgroup's matrix instruction: sums (64 x N) += A (64 x 32 bytes) * B (N x 32 bytes)
// transposed. The sums are bits, since they may be floats or integers.
#ifndef KERNELS_HOPPER_MATMUL_WGMMA_CUH
#define KERNELS_HOPPER_MATMUL_WGMMA_CUH

#include "kernels/hopper/matmul/device.cuh"

constexpr int WGMMAS_PER_STEP = LINE_BYTES / 32;

// Describes swizzled slabs that lie back to back, at the given quarter of a step.
template <bool LIES_ACROSS> KERNEL_INLINE uint64_t describe_slabs(uint32_t address, int quarter)
{
    constexpr uint32_t TO_NEXT_SLAB = LIES_ACROSS ? SLAB_BYTES : 0;
    constexpr uint64_t TO_NEXT_8_LINES = 1024, SWIZZLE_128 = 1;
    constexpr uint32_t QUARTER_BYTES = LIES_ACROSS ? 16 * LINE_BYTES : 32;
    const uint32_t low =
        ((address & 0x3ffff) >> 4) + (quarter * (QUARTER_BYTES >> 4) + (TO_NEXT_SLAB >> 4 << 16));

    return low | TO_NEXT_8_LINES >> 4 << 32 | SWIZZLE_128 << 62;
}

KERNEL_INLINE void wgmma_begin()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

KERNEL_INLINE void wgmma_commit()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int PENDING> KERNEL_INLINE void wgmma_await()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Keeps the compiler from moving uses of the sums across a wait.
template <int COUNT> KERNEL_INLINE void pin_sums(uint32_t (&sums)[COUNT])
{
    FOR_EACH_INDEX(i, COUNT)
        asm volatile("" : "+r"(sums[i])::"memory");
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

#define EIGHT_SUMS(i) "+r"(sums[i]), "+r"(sums[i + 1]), "+r"(sums[i + 2]), "+r"(sums[i + 3]), \
    "+r"(sums[i + 4]), "+r"(sums[i + 5]), "+r"(sums[i + 6]), "+r"(sums[i + 7])
#define SUMS_8 EIGHT_SUMS(0)
#define SUMS_16 SUMS_8, EIGHT_SUMS(8)
#define SUMS_24 SUMS_16, EIGHT_SUMS(16)
#define SUMS_32 SUMS_24, EIGHT_SUMS(24)
#define SUMS_40 SUMS_32, EIGHT_SUMS(32)
#define SUMS_48 SUMS_40, EIGHT_SUMS(40)
#define SUMS_56 SUMS_48, EIGHT_SUMS(48)
#define SUMS_64 SUMS_56, EIGHT_SUMS(56)
#define SUMS_72 SUMS_64, EIGHT_SUMS(64)
#define SUMS_80 SUMS_72, EIGHT_SUMS(72)
#define SUMS_88 SUMS_80, EIGHT_SUMS(80)
#define SUMS_96 SUMS_88, EIGHT_SUMS(88)
#define SUMS_104 SUMS_96, EIGHT_SUMS(96)
#define SUMS_112 SUMS_104, EIGHT_SUMS(104)
#define SUMS_120 SUMS_112, EIGHT_SUMS(112)
#define SUMS_128 SUMS_120, EIGHT_SUMS(120)
// clang-format on

// The other operands pass as outputs, which puts them first and gives them fixed numbers.
#define ISSUE_IF_CHOSEN(name, types, last_operands, cols, count)                        \
    if constexpr (MULTIPLIER == MULTIPLY_##name)                                        \
        asm volatile("{ .reg .pred keep;\n"                                             \
                     "setp.ne.u32 keep, %2, 0;\n"                                       \
                     "wgmma.mma_async.sync.aligned.m64n" #cols types " {" NAMES_##count \
                     "}, %0, %1, keep" last_operands "; }"                              \
                     : "+l"(a), "+l"(b), "+r"(keep), SUMS_##count);

// Without `keep`, the sums are overwritten.
#define DEFINE_WGMMA(cols, count)                                                           \
    template <multiplier MULTIPLIER>                                                        \
    KERNEL_INLINE void wgmma(uint32_t(&sums)[count], uint64_t a, uint64_t b, uint32_t keep) \
    {                                                                                       \
        MULTIPLIER_LIST(ISSUE_IF_CHOSEN, cols, count)                                       \
    }

DEFINE_WGMMA(32, 16)
DEFINE_WGMMA(64, 32)
DEFINE_WGMMA(80, 40)
DEFINE_WGMMA(96, 48)
DEFINE_WGMMA(112, 56)
DEFINE_WGMMA(128, 64)
DEFINE_WGMMA(144, 72)
DEFINE_WGMMA(160, 80)
DEFINE_WGMMA(192, 96)
DEFINE_WGMMA(208, 104)
DEFINE_WGMMA(224, 112)
DEFINE_WGMMA(256, 128)

#endif
