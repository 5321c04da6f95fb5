// Layernorm and RMSNorm of register-resident rows. RegisterRows::for_each() is the loop over rows,
// and normalise() gives it the steps: fetch a row, reduce its sum and squares over the row group
// (moments.cuh), then normalise it, apply gamma and the bias, and store it.
#include "kernels/hopper/rows/column_table.cuh"
#include "kernels/hopper/rows/moments.cuh"
#include "kernels/hopper/rows/register_rows.cuh"

namespace streaming
{

// Gamma and the bias: in each thread's own prefetch buffer, or if the rows shift in a table for the
// block.
template <typename Rows> struct Weights {
    using Own = typename Rows::OtherBuffer;
    using Table = ColumnTable<Rows::OTHER_TYPE, Rows::WIDTH, Rows::VECTORS>;

    const Rows &rows;
    const register_rows_args &args = rows.args;

    __device__ Table table_at(uint32_t offset) const
    {
        return {rows.cols, offset, rows.unshifted.first - int(rows.row_group.member) * Rows::WIDTH};
    }

    __device__ void fetch() const
    {
        NO_UNROLL
        for (int i = 0; i < 2; i++) {
            const tensor &operand = i ? args.rows.bias : args.rows.gamma;
            const uint32_t offset = i ? args.bias_offset : args.mask_or_gamma_offset;

            if (operand.address && args.shifts)
                table_at(offset).fill(operand, rows.index_in(operand, 0));
            else if (operand.address)
                Own(offset).fetch(operand, rows.index_in(operand, 0), rows.cols);
        }
        if (args.shifts)
            block_barrier();
    }

    template <typename Combine, typename... Offset>
    __device__ void combine_at(float *values, Combine combined, Offset... offsets) const
    {
        if (args.shifts)
            combine(values, table_at(offsets)..., combined);
        else
            combine(values, Own(offsets)..., combined);
    }

    __device__ void apply(float *values) const
    {
        const uint32_t gamma = args.mask_or_gamma_offset, bias = args.bias_offset;
        const auto both = [](float x, float multiplier, float term) {
            return fmaf(x, multiplier, term);
        };

        // Two that are wider than X would not fit the registers together.
        if (Rows::OTHER_TYPE == Rows::X_TYPE && args.rows.gamma.address && args.rows.bias.address)
            return combine_at(values, both, gamma, bias);
        if (args.rows.gamma.address)
            combine_at(
                values, [](float x, float multiplier) { return x * multiplier; }, gamma);
        if (args.rows.bias.address)
            combine_at(
                values, [](float x, float term) { return x + term; }, bias);
    }
};

KERNEL_INLINE float library_inverse_root(double square)
{
    return (float)rsqrt(square);
}

template <typename Rows> KERNEL_INLINE void normalise(Rows &rows)
{
    const rows_args &args = rows.args.rows;
    const Weights<Rows> weights{rows};
    const auto fetch = [&](uint32_t row, const typename Rows::Cols &cols) {
        rows.x.fetch(args.x, rows.index_in(args.x, row), cols);
    };
    const auto take = [&](typename Rows::Values &values) { rows.fill_before_row(values, 0.0f); };
    const auto summarise = [&](typename Rows::Values &values) {
        return all_reduce(rows.row_group, own_moments<Rows::X_TYPE, Rows::ELEMENTS>(values));
    };
    const auto finish = [&](typename Rows::Values &values, Moments<Rows::X_TYPE> all) {
        const Statistics statistics = statistics_of<library_inverse_root>(rows.args, all);

        // These leave first, so that they take no registers while the row does.
        if (rows.cols.first <= 0)
            store_statistics(&args, rows.place_of(rows.row), statistics.pivot, statistics.invvar);
        FOR_EACH_INDEX(i, Rows::ELEMENTS)
            values[i] = statistics.normalised(values[i]);
        weights.apply(values);
        rows.store(values);
    };

    if (rows.unshifted.whole < Rows::VECTORS)
        rows.x.clear();
    rows.for_each([&] { weights.fetch(); }, fetch, take, summarise, finish);
}

} // namespace streaming

REGISTER_ROWS_KERNELS(hopper_normalise, streaming::normalise)
WIDENING_KERNELS(hopper_normalise, streaming::normalise)
