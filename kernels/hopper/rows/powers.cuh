// A team's softmax. Each unit takes powers against its own largest logit, and rescales them when
// it learns the row's.
#ifndef KERNELS_HOPPER_ROWS_POWERS_CUH
#define KERNELS_HOPPER_ROWS_POWERS_CUH

#include "kernels/common/rows.h"
#include "kernels/hopper/rows/team.cuh"

namespace streaming
{

// Unlike target_exp(), it flushes tiny results, which saves three instructions in five.
KERNEL_INLINE float flushed_exp(float x)
{
    float power;

    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x * 1.44269504f));
    return power;
}

// What to subtract from logits, so that hidden ones give 0 even if there are no others.
KERNEL_INLINE float pivot_of(float largest)
{
    return largest == NEGATIVE_INFINITY ? 0.0f : largest;
}

// In four chains, which overlap and lose less than one.
template <int COUNT, typename Combine>
KERNEL_INLINE float reduce_unit(const Team &team, const float (&values)[COUNT], Combine combine)
{
    float chains[4];

    FOR_EACH_INDEX(i, COUNT)
        chains[i % 4] = i < 4 ? values[i] : combine(chains[i % 4], values[i]);
    return team.reduce(combine(combine(chains[0], chains[1]), combine(chains[2], chains[3])),
                       team.unit_lanes, combine);
}

struct Larger {
    __device__ float operator()(float a, float b) const
    {
        return fmaxf(a, b);
    }
};

struct Sum {
    __device__ float operator()(float a, float b) const
    {
        return a + b;
    }
};

// The largest of some logits (x), and the sum of their powers against that (y).
using Powers = float2;

template <int COUNT> KERNEL_INLINE Powers raise(const Team &team, float (&values)[COUNT])
{
    const float largest = reduce_unit(team, values, Larger{});

    FOR_EACH_INDEX(i, COUNT)
        values[i] = flushed_exp(values[i] - pivot_of(largest));
    return {largest, reduce_unit(team, values, Sum{})};
}

KERNEL_INLINE Powers gather(Team &team, Powers own)
{
    const Powers *partials = team.exchange(own);
    float largest = NEGATIVE_INFINITY, sum = 0;

    if (team.units == 1)
        return own;
    team.for_own_share(partials, [&](Powers other) { largest = fmaxf(largest, other.x); });
    largest = team.reduce(largest, team.args.gather_lanes, Larger{});
    team.for_own_share(
        partials, [&](Powers other) { sum += other.y * flushed_exp(other.x - pivot_of(largest)); });
    return {largest, team.reduce(sum, team.args.gather_lanes, Sum{})};
}

// Turns a row's logits into powers. Returns what to multiply those by, which is a NaN if a NaN or
// +inf has spoilt the row.
template <int COUNT> KERNEL_INLINE float raise_row(Team &team, float (&values)[COUNT])
{
    const Powers own = raise(team, values), all = gather(team, own);

    return all.y == 0 ? 0.0f : target_divide(flushed_exp(own.x - all.x), all.y);
}

} // namespace streaming

#endif
