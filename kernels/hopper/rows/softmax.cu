// Softmax of register-resident rows. RegisterRows::for_each() is the loop over rows, and softmax()
// gives it the steps: fetch a row, make its logits, exponentiate them and reduce over the row group
// (softmax.cuh), then scale and store.
#include "kernels/hopper/rows/register_rows.cuh"
#include "kernels/hopper/rows/softmax.cuh"

namespace streaming
{

template <typename Rows>
KERNEL_INLINE auto visible_in(const Rows &rows, uint32_t row, const typename Rows::Cols &cols)
{
    const rows_args &args = rows.args.rows;
    const int end = max(0, (int)row - (int)args.causal_rows + (int)args.n + 1);

    return args.causal_rows ? cols.until(cols.first, cols.step, end) : cols;
}

template <typename Rows>
KERNEL_INLINE void hide_invisible(const Rows &rows, typename Rows::Values &values)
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

// A NaN or +inf makes NaNs of all but the hidden elements. The exponentials no longer tell which
// those are, so this rare case reads them again.
template <typename Rows> KERNEL_INLINE void store_nan_row(const Rows &rows)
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

template <bool MASKED, typename Rows> KERNEL_INLINE void softmax(Rows &rows)
{
    const rows_args &args = rows.args.rows;
    const typename Rows::OtherBuffer mask(rows.args.mask_or_gamma_offset);
    const auto fetch = [&](uint32_t row, const typename Rows::Cols &cols) {
        const auto visible = visible_in(rows, row, cols);

        rows.x.fetch(args.x, rows.index_in(args.x, row), visible);
        if constexpr (MASKED)
            mask.fetch(args.mask, rows.index_in(args.mask, row), visible);
    };
    const auto make_logits = [&](typename Rows::Values &values) {
        if constexpr (MASKED) {
            combine(values, mask, [&](float x, float term) { return logit(&args, x, term); });
        } else if (args.scale != 1) {
            FOR_EACH_INDEX(i, Rows::ELEMENTS)
                values[i] *= args.scale;
        }
    };
    const auto summarise = [&](typename Rows::Values &values) {
        hide_invisible(rows, values);
        return exponentiate_row(rows.row_group, values);
    };
    const auto finish = [&](typename Rows::Values &values, float multiplier) {
        FOR_EACH_INDEX(i, Rows::ELEMENTS)
            values[i] *= multiplier;
        if (isnan(multiplier))
            store_nan_row(rows);
        else
            rows.store(values);
    };

    rows.for_each([] {}, fetch, make_logits, summarise, finish);
}

} // namespace streaming

REGISTER_ROWS_KERNELS(hopper_softmax, streaming::softmax<false>)
REGISTER_ROWS_KERNELS(hopper_masked_softmax, streaming::softmax<true>)
WIDENING_KERNELS(hopper_masked_softmax, streaming::softmax<true>)
