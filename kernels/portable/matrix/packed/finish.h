// What follows a packed product whose sums have gone to the workspace, compiled once for each kind
// of `real`.
#ifndef KERNELS_PORTABLE_MATRIX_PACKED_FINISH_H
#define KERNELS_PORTABLE_MATRIX_PACKED_FINISH_H

#include "kernels/common/product.h"
#include "kernels/portable/matrix/packed/catalogue.h"

namespace
{

constexpr uint32_t FINISH_SPAN = FINISH_VALUES * FINISH_STEP;

KERNEL_INLINE void finish_real(const finish_args &args, real *sums, const fragment &own)
{
    const matmul_args &matmul = args.matmul;
    real values[FINISH_VALUES] = {}, gate[FINISH_VALUES] = {}, scratch[FINISH_VALUES];

    NO_UNROLL
    for (int phase = first_phase(&matmul); phase <= PHASE_RESULT; phase++) {
        if (phase_has_accumulators(&matmul, phase))
            FOR_EACH_INDEX(i, FINISH_VALUES)
                values[i] =
                    (sums + (phase == PHASE_UP ? args.up_sums
                                               : 0))[clamp_offset(i * FINISH_STEP, own.cols_left)];
        run_phase(&matmul, phase, own, values, gate, scratch);
    }
    fragment_store(&own, &matmul.d, values);
    FOR_EACH_INDEX(i, FINISH_VALUES)
        if (args.keeps_results && fragment_has(&own, 0, i))
            sums[i * FINISH_STEP] = values[i];
}

[[maybe_unused]] KERNEL_INLINE void finish_complex(const finish_args &args, const real *sums,
                                                   const fragment &own)
{
    place at = own.origin;

    NO_UNROLL
    for (int i = 0; i < FINISH_VALUES && fragment_has(&own, 0, i); i++) {
        complex_finish(&args.complex_epilogue, &args.matmul.d, at, {sums[0], sums[1]});
        at.col += FINISH_STEP;
        sums += 2 * FINISH_STEP;
    }
}

template <bool IS_COMPLEX> KERNEL_INLINE void finish_panel(const finish_args &args)
{
    const place &size = args.size, &origin = args.origin;
    const uint32_t rows = (uint32_t)size.row, batch = (uint32_t)size.batch;
    const uint32_t spans = ((uint32_t)size.col + FINISH_SPAN - 1) / FINISH_SPAN;
    const uint32_t count = spans * rows * batch * (uint32_t)size.outer;
    constexpr uint32_t BLOCK_SPANS = PACK_THREADS / FINISH_STEP;

    for (uint32_t i = block_id() * BLOCK_SPANS + thread_id() / FINISH_STEP; i < count;
         i += block_count() * BLOCK_SPANS) {
        const uint32_t row = i / spans % rows, matrix = i / spans / rows;
        const uint32_t col = i % spans * FINISH_SPAN + thread_id() % FINISH_STEP;
        const place within = {row, IS_COMPLEX ? 2 * col : col, matrix % batch, matrix / batch};
        const place at = {origin.row + row, origin.col + col, origin.batch + within.batch,
                          origin.outer + within.outer};
        const fragment own = fragment_at(pattern_of(1, 0, FINISH_VALUES, 1, FINISH_STEP), at,
                                         origin.row + size.row, origin.col + size.col);
        real *sums = (real *)args.sums.address + tensor_index(&args.sums, within);

        if (col >= size.col)
            continue;
        if constexpr (IS_COMPLEX)
            finish_complex(args, sums, own);
        else
            finish_real(args, sums, own);
    }
}

// Each line's sum is shared among the lanes that the block has for it, and added in a fixed order.
KERNEL_INLINE void sum_lines(const line_sum_args &args, uint64_t first_line, uint64_t line_count)
{
    constexpr uint32_t SHARES = PACK_THREADS / SUMMED_LINES;
    BLOCK_SHARED real shares[SUMMED_LINES][SHARES + 1];
    const bool is_along = args.from.col_stride == 1;
    const uint32_t own = is_along ? thread_id() / SHARES : thread_id() % SUMMED_LINES;
    const uint32_t share = is_along ? thread_id() % SHARES : thread_id() / SUMMED_LINES;
    const uint64_t line = first_line + own;
    const place start = place_of_row(line, args.size.row, args.size.batch);
    real sum = 0;

    for (place at = {start.row, share, start.batch, start.outer};
         line < line_count && at.col < args.size.col; at.col += SHARES)
        sum += stored_input_get(&args.from, at);
    shares[own][share] = sum;
    block_barrier();
    if (share == 0 && line < line_count) {
        sum = args.is_first ? 0 : ((const real *)args.carried)[line];
        FOR_EACH_INDEX(i, (int)SHARES)
            sum += shares[own][i];
        if (args.is_last)
            tensor_set(&args.to, start, sum);
        else
            ((real *)args.carried)[line] = sum;
    }
    block_barrier();
}

} // namespace

KERNEL(FOR_REAL(portable_matrix_finish), PACK_THREADS, finish_args)
{
    finish_panel<false>(args);
}

#ifdef KERNEL_DOUBLE
KERNEL(portable_matrix_finish_complex, PACK_THREADS, finish_args)
{
    finish_panel<true>(args);
}
#endif

KERNEL(FOR_REAL(portable_matrix_sum_lines), PACK_THREADS, line_sum_args)
{
    const uint64_t lines = args.size.row * args.size.batch * args.size.outer;

    for (uint64_t first = uint64_t{block_id()} * SUMMED_LINES; first < lines;
         first += uint64_t{block_count()} * SUMMED_LINES)
        sum_lines(args, first, lines);
}

#endif
