// Softmax of rows that are read once. Each unit takes powers against its own largest logit, and
// rescales them when it learns the row's.
#include "kernels/hopper/rows/held_rows.cuh"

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

template <typename Rows>
KERNEL_INLINE auto visible_in(const Rows &rows, uint32_t row, const typename Rows::Cols &cols)
{
    const rows_args &args = rows.args.rows;
    const int end = max(0, (int)row - (int)args.m + (int)args.n + 1);

    return args.is_causal ? cols.until(cols.first, cols.step, end) : cols;
}

template <typename Rows>
KERNEL_INLINE void hide_invisible(const Rows &rows, typename Rows::Held &values)
{
    const auto visible = visible_in(rows, rows.row, rows.cols);

    rows.fill_before_row(values, NEGATIVE_INFINITY);
    UNROLL
    for (int run = Rows::VECTORS - 1; run >= 0; run--) {
        if (run < visible.whole)
            return;

        const int left = visible.end - visible.start_of(run);
        FOR_EACH_INDEX(i, Rows::WIDTH)
            values[run * Rows::WIDTH + i] =
                i < left ? values[run * Rows::WIDTH + i] : NEGATIVE_INFINITY;
    }
}

// In four chains, which overlap and lose less than one.
template <int COUNT, typename Combine>
KERNEL_INLINE float reduce_unit(const Team &team, const float (&values)[COUNT], Combine combine)
{
    float chains[4];

    FOR_EACH_INDEX(i, COUNT)
        chains[i % 4] = i < 4 ? values[i] : combine(chains[i % 4], values[i]);
    return team.reduce(combine(combine(chains[0], chains[1]), combine(chains[2], chains[3])),
                       team.args.unit_lanes, combine);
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

// A NaN or +inf makes NaNs of all but the hidden elements. The powers no longer tell which those
// are, so this rare case reads them again.
template <typename Rows> KERNEL_INLINE void store_spoilt(const Rows &rows)
{
    const rows_args &args = rows.args.rows;

    NO_UNROLL
    for (int i = 0; i < Rows::ELEMENTS; i++) {
        const int col = rows.cols.start_of(i / Rows::WIDTH) + i % Rows::WIDTH;
        const place at = rows.place_of(rows.row, col);

        if (col < 0 || col >= rows.cols.end)
            continue;

        const float mask = args.mask.address ? tensor_get(&args.mask, at) : 0.0f;
        const bool is_hidden = at.col >= visible_columns(&args, at.row) ||
                               logit(&args, tensor_get(&args.x, at), mask) == NEGATIVE_INFINITY;
        tensor_set(&args.y, at, is_hidden ? 0.0f : f32_of_bits(F32_NAN));
    }
}

// Turns logits into powers. Returns what to multiply those by, which is a NaN for a spoilt row.
template <typename Rows>
KERNEL_INLINE float raise_row(const Rows &rows, typename Rows::Held &values)
{
    hide_invisible(rows, values);

    const Powers own = raise(rows.team, values), all = gather(rows.team, own);
    return all.y == 0 ? 0.0f : target_divide(flushed_exp(own.x - all.x), all.y);
}

template <bool MASKED, typename Rows> KERNEL_INLINE void softmax(Rows &rows)
{
    const rows_args &args = rows.args.rows;
    const typename Rows::OtherStash mask(rows.args.mask_or_gamma_offset);
    const auto fetch = [&](uint32_t row, const typename Rows::Cols &cols) {
        const auto visible = visible_in(rows, row, cols);

        rows.x.fetch(args.x, rows.index_in(args.x, row), visible);
        if constexpr (MASKED)
            mask.fetch(args.mask, rows.index_in(args.mask, row), visible);
    };
    const auto make_logits = [&](typename Rows::Held &values) {
        if constexpr (MASKED) {
            combine(values, mask, [&](float x, float term) { return logit(&args, x, term); });
        } else if (args.scale != 1) {
            FOR_EACH_INDEX(i, Rows::ELEMENTS)
                values[i] *= args.scale;
        }
    };
    const auto summarise = [&](typename Rows::Held &values) { return raise_row(rows, values); };
    const auto finish = [&](typename Rows::Held &values, float factor) {
        FOR_EACH_INDEX(i, Rows::ELEMENTS)
            values[i] *= factor;
        if (isnan(factor))
            store_spoilt(rows);
        else
            rows.store(values);
    };

    rows.for_each([] {}, fetch, make_logits, summarise, finish);
}

} // namespace streaming

HELD_KERNELS(hopper_softmax, streaming::softmax<false>)
HELD_KERNELS(hopper_masked_softmax, streaming::softmax<true>)
WIDENING_KERNELS(hopper_masked_softmax, streaming::softmax<true>)
