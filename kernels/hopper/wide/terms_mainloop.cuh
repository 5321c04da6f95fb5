// The mainloop over bf16 terms. One producer thread fills the pipeline by bulk copies, and each of
// two consumer warpgroups multiplies 64 rows of the tile with wgmma.
//
// The tensor cores truncate each sum, which over a long k would err far more than f32 does. So the
// products of the first terms are summed there for one k-tile only, and then added on the FMA
// units. The five other pairs are 2^-8 as large, and have accumulators of their own.
#ifndef KERNELS_HOPPER_WIDE_TERMS_MAINLOOP_CUH
#define KERNELS_HOPPER_WIDE_TERMS_MAINLOOP_CUH

#include "kernels/hopper/wide/pipeline.cuh"
#include "kernels/hopper/wide/terms_args.h"

namespace terms
{

constexpr int ACC_COUNT = TERMS_TILE / 2, STAGE_BYTES = 2 * TERMS_K_TILE_BYTES;

// After this many k-tiles the small pairs' sums are added too.
constexpr int K_TILES_PER_ROUND = 32;

struct Stages {
    static constexpr int STAGES = TERMS_STAGES;
    using Stage = unsigned char[STAGE_BYTES];
};
using Pipeline = wide::PipelineState<Stages>;

// The swizzle goes by the bits of the address.
KERNEL_INLINE uint32_t stage_address(const Pipeline &pipe)
{
    return (uint32_t(__cvta_generic_to_shared(wide::shared)) + 2047) / 1024 * 1024 +
           pipe.slot * STAGE_BYTES;
}

KERNEL_INLINE void set_up_barriers()
{
    if (thread_id() < TERMS_STAGES) {
        const Pipeline pipe = {thread_id()};

        mbarrier_init(pipe.full(), 1);
        mbarrier_init(pipe.empty(), split_k::WARPS);
        fence_mbarrier_init();
    }
    __syncthreads();
}

KERNEL_INLINE void bulk_load(uint32_t to, uint64_t from, uint32_t barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(from), "n"(TERMS_K_TILE_BYTES), "r"(barrier)
                 : "memory");
}

KERNEL_INLINE void load_k_tiles(uint64_t a, uint64_t b, int k_tiles)
{
    Pipeline pipe;

    NO_UNROLL
    for (; k_tiles > 0; k_tiles--, pipe.advance()) {
        const uint32_t stage = stage_address(pipe);

        mbarrier_wait(pipe.empty(), pipe.phase ^ 1);
        mbarrier_arrive_expect_tx(pipe.full(), STAGE_BYTES);
        bulk_load(stage, a, pipe.full());
        bulk_load(stage + TERMS_K_TILE_BYTES, b, pipe.full());
        a += TERMS_K_TILE_BYTES;
        b += TERMS_K_TILE_BYTES;
    }
}

KERNEL_INLINE void release_stage(uint32_t empty)
{
    if (thread_id() % 32 == 0)
        mbarrier_arrive(empty);
}

// For lines of 64 swizzled bytes, in blocks of eight.
KERNEL_INLINE uint64_t descriptor_of(uint32_t address)
{
    return uint64_t(2) << 62 | uint64_t(8 * TERMS_LINE_BYTES / 16) << 32 | (address & 0x3ffff) / 16;
}

#define ACC_4(i) "+f"(acc[i]), "+f"(acc[i + 1]), "+f"(acc[i + 2]), "+f"(acc[i + 3])
#define ACC_16(i) ACC_4(i), ACC_4(i + 4), ACC_4(i + 8), ACC_4(i + 12)

// Multiplies one term of A by one of B over a k-tile. Without `adds` it overwrites `acc`.
template <int OF_A, int OF_B>
KERNEL_INLINE void multiply_terms(float (&acc)[ACC_COUNT], uint64_t a, uint64_t b, bool adds)
{
    FOR_EACH_INDEX(step, TERMS_DEPTH / 16)
        asm volatile(
            "{ .reg .pred adds;\nsetp.ne.u32 adds, %66, 0;\n"
            "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
            "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
            "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
            "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
            "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
            "}, %64, %65, adds, 1, 1, 0, 0; }"
            : ACC_16(0), ACC_16(16), ACC_16(32), ACC_16(48)
            : "l"(a + (OF_A * TERMS_TERM_BYTES + step * 32) / 16),
              "l"(b + (OF_B * TERMS_TERM_BYTES + step * 32) / 16), "r"(uint32_t(adds || step)));
}

// Waits until all but the last PENDING groups of wgmma are done, and adds `part` to the sums.
template <int PENDING>
KERNEL_INLINE void add_when_done(float (&sums)[ACC_COUNT], float (&part)[ACC_COUNT])
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
    FOR_EACH_INDEX(i, ACC_COUNT)
        asm volatile("add.f32 %0, %0, %1;" : "+f"(sums[i]), "+f"(part[i])::"memory");
}

// The large pair goes first, so that its sums are added while the small ones are multiplied.
KERNEL_INLINE void multiply_k_tile(float (&large)[ACC_COUNT], float (&small)[ACC_COUNT],
                                   uint32_t stage, bool continues)
{
    const uint32_t warpgroup = __shfl_sync(~0u, thread_id() / 128, 0);
    const uint64_t a = descriptor_of(stage + warpgroup * 64 * TERMS_LINE_BYTES);
    const uint64_t b = descriptor_of(stage + TERMS_K_TILE_BYTES);

    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    multiply_terms<0, 0>(large, a, b, false);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    multiply_terms<0, 2>(small, a, b, continues);
    multiply_terms<0, 1>(small, a, b, true);
    multiply_terms<1, 1>(small, a, b, true);
    multiply_terms<1, 0>(small, a, b, true);
    multiply_terms<2, 0>(small, a, b, true);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

KERNEL_INLINE void multiply_k_tiles(float (&sums)[ACC_COUNT], int k_tiles)
{
    float large[ACC_COUNT], small[ACC_COUNT];
    Pipeline pipe;

    NO_UNROLL
    for (; k_tiles > 0; k_tiles -= K_TILES_PER_ROUND) {
        uint32_t previous = 0;
        int left = min(k_tiles, K_TILES_PER_ROUND);

        NO_UNROLL
        do {
            mbarrier_wait(pipe.full(), pipe.phase);
            multiply_k_tile(large, small, stage_address(pipe), previous != 0);
            add_when_done<1>(sums, large);
            if (previous)
                release_stage(previous);
            previous = pipe.empty();
            pipe.advance();
        } while (--left);
        add_when_done<0>(sums, small);
        release_stage(previous);
    }
}

} // namespace terms

#endif
