// How a team finds a row's mean and variance.
#ifndef KERNELS_HOPPER_ROWS_MOMENTS_CUH
#define KERNELS_HOPPER_ROWS_MOMENTS_CUH

#include "kernels/common/rows.h"
#include "kernels/hopper/rows/team.cuh"

namespace streaming
{

// The sum (x) and the sum of squares (y). In double, those neither overflow nor lose more, when the
// mean's square is taken off, than rounding the mean to f32 does. So one exchange serves both.
using Moments = double2;

KERNEL_INLINE Moments add(Moments a, Moments b)
{
    return {a.x + b.x, a.y + b.y};
}

template <int COUNT, typename Values> KERNEL_INLINE Moments moments_in_f64(const Values &values)
{
    Moments chains[2] = {};

    FOR_EACH_INDEX(i, COUNT) {
        const double value = values[i];

        chains[i % 2] = add(chains[i % 2], {value, value * value});
    }
    return add(chains[0], chains[1]);
}

// Converting to double is slow. The squares of bf16 have 16 bits, so where values are close enough
// to cancel against their mean, a short chain of them sums exactly in f32 too, if it stays in
// range.
template <gemmd_type TYPE, int COUNT, typename Values>
KERNEL_INLINE Moments own_moments(const Values &values)
{
    if constexpr (TYPE == GEMMD_BF16) {
        constexpr int CHAINS = COUNT > 32 ? 4 : 2;
        float sums[CHAINS] = {}, squares[CHAINS] = {};
        Moments all = {};

        FOR_EACH_INDEX(i, COUNT) {
            const float value = values[i];

            sums[i % CHAINS] += value;
            squares[i % CHAINS] = fmaf(value, value, squares[i % CHAINS]);
        }
        FOR_EACH_INDEX(i, CHAINS)
            all = add(all, {sums[i], squares[i]});
        if (all.y > 0x1p-80 && all.y < 0x1p120)
            return all;
    }
    return moments_in_f64<COUNT>(values);
}

KERNEL_INLINE Moments gather(Team &team, Moments own)
{
    const auto sum = [](Moments a, Moments b) { return add(a, b); };
    Moments share = {};

    own = team.reduce(own, team.unit_lanes, sum);

    const Moments *partials = team.exchange(own);
    if (team.units == 1)
        return own;
    team.for_own_share(partials, [&](Moments other) { share = add(share, other); });
    return team.reduce(share, team.args.gather_lanes, sum);
}

struct Statistics {
    float mean;
    double variance; // with epsilon
};

KERNEL_INLINE Statistics statistics_of(const held_args &args, Moments all)
{
    const double mean = args.rows.subtracts_mean ? all.x * args.inverse_n : 0;
    const double variance = all.y * args.inverse_n - mean * mean;

    return {(float)mean, (variance < 0 ? 0 : variance) + args.rows.epsilon};
}

} // namespace streaming

#endif
