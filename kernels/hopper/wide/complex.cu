// Complex products in f64 on the tensor cores, four real products to each. A warp has 32 x 32
// accumulators. The build names the elements' type in WIDE_ELEMENT, and its tiles in
// WIDE_TILE_LIST.
#define KERNEL_DOUBLE

#include "kernels/hopper/wide/dmma.cuh"
#include "kernels/hopper/wide/matmul.cuh"

namespace
{

using namespace wide;

constexpr int WARP_M = 32, WARP_N = 32;

// By its bits, which leaves the f64 units to the products.
KERNEL_INLINE double negated_if(bool negates, double x)
{
    return __hiloint2double(__double2hiint(x) ^ uint32_t(negates) << 31, __double2loint(x));
}

template <int COUNT> struct Parts {
    double re[COUNT], im[COUNT];

    // Volatile, since one load of both parts would leave them in the wrong registers.
    __device__ __forceinline__ void set(int i, const volatile Element &z, bool conjugates)
    {
        re[i] = z.x;
        im[i] = negated_if(conjugates, z.y);
    }
};

KERNEL_INLINE const complex_epilogue &complex_epilogue_in(const wide_args &args)
{
    return *reinterpret_cast<const complex_epilogue *>(args.complex_epilogue);
}

template <typename T> struct Warp {
    static constexpr int MMA_K = 8;
    using Accumulators = split_k::Accumulators<T::M, 2 * T::N, T::GROUPS>;

    Parts<4> acc[WARP_M / MMA_M][WARP_N / MMA_N];
    bool conjugates_a, conjugates_b;

    template <bool A_IS_MN_MAJOR, bool B_IS_MN_MAJOR>
    __device__ __forceinline__ void add_products(const typename T::Stage &stage, int k)
    {
        Parts<4> a[WARP_M / MMA_M];
        Parts<2> b;

        FOR_EACH_INDEX(r, WARP_M / MMA_M)
            FOR_EACH_INDEX(i, 4)
                a[r].set(i,
                         lane_element<A_IS_MN_MAJOR>(stage.a, T::warp_row() + r * MMA_M + i % 2 * 8,
                                                     k + i / 2 * 4),
                         conjugates_a);
        FOR_EACH_INDEX(c, WARP_N / MMA_N) {
            FOR_EACH_INDEX(i, 2)
                b.set(i, lane_element<B_IS_MN_MAJOR>(stage.b, T::warp_col() + c * MMA_N, k + i * 4),
                      conjugates_b);

            const double minus_im[2] = {negated_if(true, b.im[0]), negated_if(true, b.im[1])};
            FOR_EACH_INDEX(r, WARP_M / MMA_M) {
                mma(acc[r][c].re, a[r].re, b.re);
                mma(acc[r][c].im, a[r].re, b.im);
            }
            FOR_EACH_INDEX(r, WARP_M / MMA_M) {
                mma(acc[r][c].re, a[r].im, minus_im);
                mma(acc[r][c].im, a[r].im, b.re);
            }
        }
    }

    __device__ __forceinline__ void multiply(const wide_args &args, PipelineState<T> &pipe,
                                             int k_tiles)
    {
        conjugates_a = complex_epilogue_in(args).conjugates_a;
        conjugates_b = complex_epilogue_in(args).conjugates_b;
        multiply_steps(*this, args.matmul, pipe, k_tiles);
    }

    __device__ __forceinline__ void write(Accumulators &to) const
    {
        FOR_EACH_INDEX(r, WARP_M / 8) {
            double *row = to.at[T::group()][T::warp_row() + r * 8 + lane_row()];

            FOR_EACH_INDEX(c, WARP_N / 4) {
                const Parts<4> &four = acc[r / 2][c / 2];
                const int i = r % 2 * 2 + c % 2;
                double *z = row + 2 * (T::warp_col() + c / 2 * MMA_N + 2 * lane_k() + c % 2);

                z[0] = four.re[i];
                z[1] = four.im[i];
            }
        }
    }

    KERNEL_INLINE void finish(const wide_args &args, Accumulators &all, const place &origin)
    {
        const complex_epilogue epilogue = complex_epilogue_in(args);

        all.reduce(args.matmul, origin, [&](const split_k::ThreadRows &mine) {
            place at = {0, origin.col + mine.col / 2, origin.batch, origin.outer};

            NO_UNROLL
            for (uint32_t row = mine.first; row < mine.end && at.col < args.matmul.n;
                 row += mine.step) {
                const split_k::Vector sum = all.reduced_at(row, mine.col);

                at.row = origin.row + row;
                complex_finish(&epilogue, &args.matmul.d, at, {sum.at[0], sum.at[1]});
            }
        });
    }
};

} // namespace

WIDE_TILE_LIST(DEFINE_WIDE_KERNEL)
