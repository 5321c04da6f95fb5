// One k-tile of one m64 block: its wgmma and its promotion.
#ifndef KERNELS_HOPPER_SCALED_MAINLOOP_CUH
#define KERNELS_HOPPER_SCALED_MAINLOOP_CUH

#include "kernels/hopper/matmul/wgmma.cuh"
#include "kernels/hopper/scaled/pipeline.cuh"

namespace scaled
{

// The operands are addresses in shared memory.
template <int COUNT>
KERNEL_INLINE void start_sums(uint32_t (&sums)[COUNT], uint32_t rows, uint32_t cols)
{
    wgmma_fence();
    FOR_EACH_INDEX(quarter, WGMMAS_PER_K_TILE) {
        wgmma<WGMMA_E4M3_E4M3>(sums, smem_descriptor<false>(rows, quarter),
                               smem_descriptor<false>(cols, quarter), quarter > 0);
    }
    wgmma_commit();
}

// The compiler would read each that is used by itself.
KERNEL_INLINE float4 load_four(const float *from)
{
    float4 four;

    asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(four.x), "=f"(four.y), "=f"(four.z), "=f"(four.w)
                 : "r"(uint32_t(__cvta_generic_to_shared(from))));
    return four;
}

KERNEL_INLINE float one_of_four(float4 four, int index)
{
    return index < 2 ? (index ? four.y : four.x) : (index == 2 ? four.z : four.w);
}

// The two kinds of scales below read what they can when they are made, which is while wgmma runs.
// `rows` points to the scale of the thread's first row, and `cols` to those of the tile's columns.

// For columns in runs that share a scale, so that an accumulator takes a single instruction.
template <int RUNS> struct ScalesOfRuns {
    float of_run[RUNS][2];

    __device__ ScalesOfRuns(const float *rows, const float *cols)
    {
        const float of_row[2] = {rows[0], rows[8]};
        float4 of_cols[(RUNS + 3) / 4];

        FOR_EACH_INDEX(i, (RUNS + 3) / 4)
            of_cols[i] = RUNS == 1 ? float4{*cols} : load_four(cols + 4 * i);
        FOR_EACH_INDEX(i, 2 * RUNS) {
            of_run[i / 2][i % 2] = of_row[i % 2] * one_of_four(of_cols[i / 8], i / 2 % 4);
            asm volatile("" : "+f"(of_run[i / 2][i % 2]));
        }
    }

    template <int COUNT> __device__ float add(float acc, float sum, int i) const
    {
        return fmaf(sum, of_run[i / (COUNT / RUNS)][i / 2 % 2], acc);
    }
};

struct ScalesOfColumns {
    static constexpr int EARLY = 2; // vectors of scales that the registers have room for

    float of_row[2];
    const float4 *of_cols;
    float4 early[EARLY];

    __device__ ScalesOfColumns(const float *rows, const float *cols)
        : of_row{rows[0], rows[8]}, of_cols((const float4 *)cols + thread_id() % 4)
    {
        FOR_EACH_INDEX(i, EARLY)
            early[i] = of_cols[4 * i];
    }

    template <int COUNT> __device__ float add(float acc, float sum, int i) const
    {
        const float4 four = i / 8 < EARLY ? early[i / 8 % EARLY] : of_cols[i / 8 * 4];

        return fmaf(sum * of_row[i / 2 % 2], one_of_four(four, i / 4 % 2 * 2 + i % 2), acc);
    }
};

// It waits until no more than PENDING later sums are being made, and calls `when_read` as soon as
// wgmma has finished with these ones' operands.
template <typename Scales, int PENDING, int COUNT, typename WhenRead>
KERNEL_INLINE void promote(float (&acc)[COUNT], uint32_t (&sums)[COUNT], const float *row_scales,
                           const float *col_scales, WhenRead when_read)
{
    const Scales scales(row_scales, col_scales);

    wgmma_wait<PENDING>();
    fence_acc(sums);
    when_read();
    FOR_EACH_INDEX(i, COUNT)
        acc[i] = scales.template add<COUNT>(acc[i], f32_of_bits(sums[i]), i);
    // Else the next wgmma could start first, and would need registers of its own.
    FOR_EACH_INDEX(i, COUNT)
        asm volatile("" : "+f"(acc[i]));
}

// A thread's first row in an m64 block.
KERNEL_INLINE uint32_t row_in_block()
{
    return thread_id() / 32 % WARPGROUP_WARPS * WARP_TILE_ROWS + thread_id() % 32 / 4;
}

} // namespace scaled

#endif
