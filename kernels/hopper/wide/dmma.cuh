// The tensor cores' f64 instructions, and reading their operands from a stage.
#ifndef KERNELS_HOPPER_WIDE_DMMA_CUH
#define KERNELS_HOPPER_WIDE_DMMA_CUH

#include "kernels/hopper/wide/pipeline.cuh"

namespace wide
{

constexpr int MMA_M = 16, MMA_N = 8;

KERNEL_INLINE void mma(double (&acc)[4], const double (&a)[4], const double (&b)[2])
{
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+d"(acc[0]), "+d"(acc[1]), "+d"(acc[2]), "+d"(acc[3])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}

KERNEL_INLINE void mma(double (&acc)[4], const double (&a)[8], const double (&b)[4])
{
    asm("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7, %8, %9, %10, %11},"
        " {%12, %13, %14, %15}, {%0, %1, %2, %3};"
        : "+d"(acc[0]), "+d"(acc[1]), "+d"(acc[2]), "+d"(acc[3])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(a[4]), "d"(a[5]), "d"(a[6]), "d"(a[7]),
          "d"(b[0]), "d"(b[1]), "d"(b[2]), "d"(b[3]));
}

// Of each 8 rows by 4 of k, a lane holds one element.
KERNEL_INLINE int lane_row()
{
    return thread_id() % 32 / 4;
}

KERNEL_INLINE int lane_k()
{
    return thread_id() % 4;
}

template <bool IS_MN_MAJOR, typename OperandTile>
KERNEL_INLINE const Element &lane_element(const OperandTile &tile, int row, int k)
{
    row += lane_row();
    k += lane_k();
    return tile
        .at[IS_MN_MAJOR ? k * OperandTile::ROWS_PITCH + row : row * OperandTile::DEPTH_PITCH + k];
}

template <bool A_IS_MN_MAJOR, bool B_IS_MN_MAJOR, typename T, typename Warp>
KERNEL_INLINE void multiply_with_layouts(Warp &warp, PipelineState<T> &pipe, int k_tiles)
{
    for_each_stage(pipe, k_tiles, [&](const auto &stage) {
        FOR_EACH_INDEX(step, T::WARP_DEPTH / Warp::MMA_K)
            warp.template add_products<A_IS_MN_MAJOR, B_IS_MN_MAJOR>(
                stage, T::group() * T::WARP_DEPTH + step * Warp::MMA_K);
    });
}

// Calls the warp's add_products() for each of its steps along k.
template <typename T, typename Warp>
KERNEL_INLINE void multiply_steps(Warp &warp, const matmul_args &args, PipelineState<T> &pipe,
                                  int k_tiles)
{
    const bool a_is_mn_major = lies_by_columns(&args.a), b_is_mn_major = lies_by_columns(&args.b);

    if (a_is_mn_major && b_is_mn_major)
        multiply_with_layouts<true, true>(warp, pipe, k_tiles);
    else if (a_is_mn_major)
        multiply_with_layouts<true, false>(warp, pipe, k_tiles);
    else if (b_is_mn_major)
        multiply_with_layouts<false, true>(warp, pipe, k_tiles);
    else
        multiply_with_layouts<false, false>(warp, pipe, k_tiles);
}

} // namespace wide

#endif
