// f64 products on the tensor cores. A warp has 32 x 64 accumulators, or in a persistent tile an
// eighth of it.
#define KERNEL_DOUBLE

#include "kernels/hopper/wide/dmma.cuh"
#include "kernels/hopper/wide/matmul.cuh"

namespace
{

using namespace wide;

constexpr int WARP_M = 32, WARP_N = 64;

template <typename T> struct Warp {
    static constexpr int MMA_K = T::WARP_DEPTH < 16 ? 8 : 16;
    using Accumulators = split_k::Accumulators<T::M, T::N, T::GROUPS>;

    double acc[T::WARP_M / MMA_M][T::WARP_N / MMA_N][4];

    template <bool A_IS_MN_MAJOR, bool B_IS_MN_MAJOR>
    __device__ __forceinline__ void add_products(const typename T::Stage &stage, int k)
    {
        double a[T::WARP_M / MMA_M][MMA_K / 2], b[MMA_K / 4];

        FOR_EACH_INDEX(r, T::WARP_M / MMA_M)
            FOR_EACH_INDEX(i, MMA_K / 2)
                a[r][i] = lane_element<A_IS_MN_MAJOR>(
                    stage.a, T::warp_row() + r * MMA_M + i % 2 * 8, k + i / 2 * 4);
        FOR_EACH_INDEX(c, T::WARP_N / MMA_N) {
            FOR_EACH_INDEX(i, MMA_K / 4)
                b[i] = lane_element<B_IS_MN_MAJOR>(stage.b, T::warp_col() + c * MMA_N, k + i * 4);
            FOR_EACH_INDEX(r, T::WARP_M / MMA_M)
                mma(acc[r][c], a[r], b);
        }
    }

    __device__ __forceinline__ void multiply(const wide_args &args, PipelineState<T> &pipe,
                                             int k_tiles)
    {
        multiply_steps(*this, args.matmul, pipe, k_tiles);
    }

    __device__ __forceinline__ void write(Accumulators &to) const
    {
        FOR_EACH_INDEX(r, T::WARP_M / 8) {
            double *row = to.at[T::group()][T::warp_row() + r * 8 + lane_row()];

            FOR_EACH_INDEX(c, T::WARP_N / MMA_N) {
                const double *pair = acc[r / 2][c] + r % 2 * 2;

                *reinterpret_cast<double2 *>(row + T::warp_col() + c * MMA_N +
                                             2 * lane_k()) = {pair[0], pair[1]};
            }
        }
    }

    __device__ __forceinline__ void store(const matmul_args &args, const place &origin) const
    {
        const split_k::VectorStore out(args, origin);
        const uint32_t rows = distance_to_edge(origin.row, args.m),
                       cols = distance_to_edge(origin.col, args.n);
        const uint32_t first_col = T::warp_col() + 2 * lane_k();

        FOR_EACH_INDEX(r, T::WARP_M / 8) {
            const uint32_t row = T::warp_row() + r * 8 + lane_row();
            split_k::Vector of_c[T::WARP_N / MMA_N];

            if (row >= rows)
                return;
            FOR_EACH_INDEX(c, T::WARP_N / MMA_N)
                of_c[c] = out.load_c(row, min(first_col + c * MMA_N, cols - 2));
            FOR_EACH_INDEX(c, T::WARP_N / MMA_N) {
                const double *pair = acc[r / 2][c] + r % 2 * 2;

                if (first_col + c * MMA_N < cols)
                    out.store(row, first_col + c * MMA_N, {pair[0], pair[1]}, of_c[c]);
            }
        }
    }

    KERNEL_INLINE void finish(const wide_args &args, Accumulators &all, const place &origin)
    {
        all.finish(args.matmul, origin);
    }
};

} // namespace

WIDE_F64_TILE_LIST(DEFINE_WIDE_KERNEL)

#define DEFINE_PERSISTENT_KERNEL(type, m, n, depth, stages)                                 \
    DEFINE_WIDE_KERNEL_AS(WIDE_PERSISTENT_NAME(type, m, n), persistent_matmul, m, n, depth, \
                          stages, m / 4, n / 2)
WIDE_PERSISTENT_F64_TILE_LIST(DEFINE_PERSISTENT_KERNEL)
