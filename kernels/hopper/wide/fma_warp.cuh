// A warp that multiplies f32 on the FMA units. It has 64 x 64 accumulators and a thread 8 x 16 of
// them, or in some tiles half the rows.
#ifndef KERNELS_HOPPER_WIDE_FMA_WARP_CUH
#define KERNELS_HOPPER_WIDE_FMA_WARP_CUH

#include "kernels/hopper/wide/pipeline.cuh"

namespace
{

constexpr int WARP_M = 64, WARP_N = 64;
constexpr int COLS = 16;

// A thread's rows and columns come in runs of four, this far apart.
constexpr int ROW_RUN_STEP = 32, COL_RUN_STEP = 4 * WARP_N / COLS;

// Shared memory serves a 16-byte load at twice the rate if lanes 1 or 2 apart read the same.
KERNEL_INLINE int lane_row()
{
    return thread_id() / 2 % 8 * 4;
}

KERNEL_INLINE int lane_col()
{
    return (thread_id() % 2 + thread_id() / 16 % 2 * 2) * 4;
}

template <int RUN_STEP, int COUNT>
KERNEL_INLINE void read_runs(const float *from, float (&to)[COUNT])
{
    FOR_EACH_INDEX(run, COUNT / 4) {
        const float4 four = *reinterpret_cast<const float4 *>(from + run * RUN_STEP);

        to[4 * run] = four.x;
        to[4 * run + 1] = four.y;
        to[4 * run + 2] = four.z;
        to[4 * run + 3] = four.w;
    }
}

// A thread's elements of A and B at one k.
template <int ROWS> struct Fragments {
    float a[ROWS], b[COLS];
};

template <int ROWS>
KERNEL_INLINE void read_fragments(const float *a, const float *b, Fragments<ROWS> &fragments)
{
    read_runs<ROW_RUN_STEP>(a, fragments.a);
    read_runs<COL_RUN_STEP>(b, fragments.b);
}

template <typename T> struct Warp {
    static constexpr int ROWS = T::WARP_M / 8;
    // Measured: the small tiles' producers keep shared memory busier, and they gain by more
    // unrolling.
    static constexpr int UNROLLED_DEPTH = T::GROUPS > 2 ? 8 : 4;

    using Accumulators = split_k::Accumulators<T::M, T::N, T::GROUPS, true>;

    // A vector takes consecutive registers. With its pairs swapped, each accumulator lies in the
    // other register bank from its element of B, so that an FMA reads both in one cycle.
    float acc[ROWS][COLS];

    // Back and forth, so that each FMA shares a factor with the last and reads only two registers.
    __device__ __forceinline__ void add_products(const Fragments<ROWS> &fragments)
    {
        FOR_EACH_INDEX(r, ROWS) {
            FOR_EACH_INDEX(step, COLS) {
                const int c = r % 2 ? COLS - 1 - step : step;

                acc[r][c ^ 1] = fmaf(fragments.a[r], fragments.b[c], acc[r][c ^ 1]);
            }
        }
    }

    // The last read ahead lands in the operand tiles' padding or beyond, and is not used.
    __device__ __forceinline__ void multiply_stage(const typename T::Stage &stage)
    {
        constexpr int A_PITCH = decltype(stage.a)::ROWS_PITCH;
        constexpr int B_PITCH = decltype(stage.b)::ROWS_PITCH;
        const int first_k = T::group() * T::WARP_DEPTH;
        const float *a = stage.a.at + first_k * A_PITCH + T::warp_row() + lane_row();
        const float *b = stage.b.at + first_k * B_PITCH + T::warp_col() + lane_col();
        Fragments<ROWS> fragments[2];

        read_fragments(a, b, fragments[0]);
        NO_UNROLL
        for (int left = T::WARP_DEPTH; left > 0; left -= UNROLLED_DEPTH) {
            FOR_EACH_INDEX(k, UNROLLED_DEPTH) {
                read_fragments(a += A_PITCH, b += B_PITCH, fragments[(k + 1) % 2]);
                add_products(fragments[k % 2]);
            }
        }
    }

    __device__ __forceinline__ void multiply(const wide_args &, wide::PipelineState<T> &pipe,
                                             int k_tiles)
    {
        wide::for_each_stage(pipe, k_tiles, [&](const auto &stage) { multiply_stage(stage); });
    }

    KERNEL_INLINE int row_of(int r)
    {
        return T::warp_row() + lane_row() + r / 4 * ROW_RUN_STEP + r % 4;
    }

    KERNEL_INLINE int col_of(int run)
    {
        return T::warp_col() + lane_col() + run * COL_RUN_STEP;
    }

    __device__ __forceinline__ void write(Accumulators &to) const
    {
        FOR_EACH_INDEX(r, ROWS) {
            FOR_EACH_INDEX(run, COLS / 4) {
                const float *four = acc[r] + 4 * run;

                *reinterpret_cast<float4 *>(&to.at[T::group()][row_of(r)][col_of(run)]) = {
                    four[0], four[1], four[2], four[3]};
            }
        }
    }

    __device__ __forceinline__ void store(const matmul_args &args, const place &origin) const
    {
        const split_k::VectorStore out(args, origin);
        const int rows = distance_to_edge(origin.row, args.m),
                  cols = distance_to_edge(origin.col, args.n);

        FOR_EACH_INDEX(r, ROWS) {
            split_k::Vector of_c[COLS / 4];

            if (row_of(r) >= rows)
                return;
            FOR_EACH_INDEX(run, COLS / 4)
                of_c[run] = out.load_c(row_of(r), min(col_of(run), cols - 4));
            FOR_EACH_INDEX(run, COLS / 4) {
                const float *four = acc[r] + 4 * run;

                if (col_of(run) < cols)
                    out.store(row_of(r), col_of(run), {four[1], four[0], four[3], four[2]},
                              of_c[run]);
            }
        }
    }

    KERNEL_INLINE void finish(const wide_args &args, Accumulators &all, const place &origin)
    {
        all.finish(args.matmul, origin);
    }
};

} // namespace

#endif
