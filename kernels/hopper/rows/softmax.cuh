// A row group's softmax. Each subgroup takes exponentials against its own largest logit, and
// rescales them when it learns the row's.
#ifndef KERNELS_HOPPER_ROWS_SOFTMAX_CUH
#define KERNELS_HOPPER_ROWS_SOFTMAX_CUH

#include "kernels/common/rows.h"
#include "kernels/hopper/rows/row_group.cuh"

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
KERNEL_INLINE float reduce_subgroup(const RowGroup &row_group, const float (&values)[COUNT],
                                    Combine combine)
{
    float chains[4];

    FOR_EACH_INDEX(i, COUNT)
        chains[i % 4] = i < 4 ? values[i] : combine(chains[i % 4], values[i]);
    return row_group.reduce(combine(combine(chains[0], chains[1]), combine(chains[2], chains[3])),
                            row_group.subgroup_lanes, combine);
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

// The largest of some logits (x), and the sum of their exponentials against that (y).
using MaxAndSum = float2;

template <int COUNT>
KERNEL_INLINE MaxAndSum exponentiate(const RowGroup &row_group, float (&values)[COUNT])
{
    const float largest = reduce_subgroup(row_group, values, Larger{});

    FOR_EACH_INDEX(i, COUNT)
        values[i] = flushed_exp(values[i] - pivot_of(largest));
    return {largest, reduce_subgroup(row_group, values, Sum{})};
}

KERNEL_INLINE MaxAndSum all_reduce(RowGroup &row_group, MaxAndSum own)
{
    const MaxAndSum *partials = row_group.exchange(own);
    float largest = NEGATIVE_INFINITY, sum = 0;

    if (row_group.subgroups == 1)
        return own;
    row_group.for_own_partials(partials,
                               [&](MaxAndSum other) { largest = fmaxf(largest, other.x); });
    largest = row_group.reduce(largest, row_group.args.reduce_lanes, Larger{});
    row_group.for_own_partials(partials, [&](MaxAndSum other) {
        sum += other.y * flushed_exp(other.x - pivot_of(largest));
    });
    return {largest, row_group.reduce(sum, row_group.args.reduce_lanes, Sum{})};
}

// Turns a row's logits into exponentials. Returns what to multiply those by, which is a NaN if a
// NaN or +inf has spoilt the row.
template <int COUNT>
KERNEL_INLINE float exponentiate_row(RowGroup &row_group, float (&values)[COUNT])
{
    const MaxAndSum own = exponentiate(row_group, values), all = all_reduce(row_group, own);

    return all.y == 0 ? 0.0f : target_divide(flushed_exp(own.x - all.x), all.y);
}

} // namespace streaming

#endif
