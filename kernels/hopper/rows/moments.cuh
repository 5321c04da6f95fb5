// How a row group finds a row's mean and variance.
#ifndef KERNELS_HOPPER_ROWS_MOMENTS_CUH
#define KERNELS_HOPPER_ROWS_MOMENTS_CUH

#include "kernels/common/rows.h"
#include "kernels/hopper/rows/row_group.cuh"

namespace streaming
{

// The sum (x) and the sum of squares (y). Where values are close enough to cancel against their
// mean, both sums are exact in double, so one exchange serves both. The squares of f32 have too
// many bits for that, so their sum is kept as its leading bits (y) and the rest (z), each of which
// is.
template <gemmd_type TYPE> using Moments = std::conditional_t<TYPE == GEMMD_F32, double3, double2>;

KERNEL_INLINE double2 add(double2 a, double2 b)
{
    return {a.x + b.x, a.y + b.y};
}

KERNEL_INLINE double3 add(double3 a, double3 b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

// The first 21 bits of a sum of squares. They stay finite, so that an infinite sum leaves an
// infinite rest and not a NaN.
KERNEL_INLINE double leading_bits(double squares)
{
    return __hiloint2double(min(uint32_t(__double2hiint(squares)), 0x7fe00000u), 0);
}

template <gemmd_type TYPE, int COUNT, typename Values>
KERNEL_INLINE Moments<TYPE> moments_in_f64(const Values &values)
{
    double2 chains[2] = {};

    FOR_EACH_INDEX(i, COUNT) {
        const double value = values[i];

        chains[i % 2] = add(chains[i % 2], double2{value, value * value});
    }

    const double2 both = add(chains[0], chains[1]);
    if constexpr (TYPE == GEMMD_F32) {
        const double leading = leading_bits(both.y);

        static_assert(COUNT <= 32, "a chain of squares of 48 bits must fit in 53");
        return {both.x, leading, chains[0].y - leading + chains[1].y};
    } else {
        return both;
    }
}

// Converting to double is slow. The squares of bf16 have 16 bits, so where values are close enough
// to cancel against their mean, a short chain of them sums exactly in f32 too, if it stays in
// range.
template <gemmd_type TYPE, int COUNT, typename Values>
KERNEL_INLINE Moments<TYPE> own_moments(const Values &values)
{
    if constexpr (TYPE == GEMMD_BF16) {
        constexpr int CHAINS = COUNT > 32 ? 4 : 2;
        float sums[CHAINS] = {}, squares[CHAINS] = {};
        double2 all = {};

        FOR_EACH_INDEX(i, COUNT) {
            const float value = values[i];

            sums[i % CHAINS] += value;
            squares[i % CHAINS] = fmaf(value, value, squares[i % CHAINS]);
        }
        FOR_EACH_INDEX(i, CHAINS)
            all = add(all, double2{sums[i], squares[i]});
        if (all.y > 0x1p-80 && all.y < 0x1p120)
            return all;
    }
    return moments_in_f64<TYPE, COUNT>(values);
}

template <typename Accumulators>
KERNEL_INLINE Accumulators all_reduce(RowGroup &row_group, Accumulators own)
{
    const auto sum = [](Accumulators a, Accumulators b) { return add(a, b); };
    Accumulators part = {};

    own = row_group.reduce(own, row_group.subgroup_lanes, sum);

    const Accumulators *partials = row_group.exchange(own);
    if (row_group.subgroups == 1)
        return own;
    row_group.for_own_partials(partials, [&](Accumulators other) { part = add(part, other); });
    return row_group.reduce(part, row_group.args.reduce_lanes, sum);
}

// The pivot is the mean as f32 holds it. The shift takes off the rest of the mean, and costs no
// instruction, since it joins the multiplication.
struct Statistics {
    float pivot, invvar, shift;

    __device__ float normalised(float x) const
    {
        return fmaf(x - pivot, invvar, shift);
    }
};

// The sums are moved to the pivot before anything is rounded, so that nothing is lost to
// cancelling.
template <auto inverse_root>
KERNEL_INLINE Statistics statistics_of(const register_rows_args &args, double3 all)
{
    const double sum = args.rows.subtracts_mean ? all.x : 0;
    const double pivot = float(sum * args.inverse_n);
    const double deviations = fma(-args.length, pivot, sum), rest = deviations * args.inverse_n;
    const double squares = fma(-deviations, pivot, fma(-sum, pivot, all.y) + all.z);
    const double variance = squares * args.inverse_n - rest * rest;
    const float invvar = inverse_root((variance < 0 ? 0 : variance) + args.rows.epsilon);

    return {float(pivot), invvar, -float(rest) * invvar};
}

template <auto inverse_root>
KERNEL_INLINE Statistics statistics_of(const register_rows_args &args, double2 all)
{
    return statistics_of<inverse_root>(args, double3{all.x, all.y, -0.0});
}

} // namespace streaming

#endif
