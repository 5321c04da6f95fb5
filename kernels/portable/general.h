// The general real product: every format, scale and epilogue, for a list of products. It is
// compiled once for each kind of `real`.
#ifndef KERNELS_PORTABLE_GENERAL_H
#define KERNELS_PORTABLE_GENERAL_H

#include "kernels/common/product.h"
#include "kernels/portable/list.h"
#include "kernels/portable/tile.h"

namespace
{

static_assert(GENERAL_TILE == SPAN, "each thread has one patch");

// The compiler loads all of an unrolled loop's operands before it multiplies any.
constexpr int UNROLLED_DEPTH = 4;

using Patch = Accumulators<SPAN, SPAN>;

// Of the panel's rows, the first `rows` exist.
KERNEL_INLINE void fill_panel(const tensor &input, const conversion &how, place origin,
                              uint64_t rows, uint64_t depth, Panel<SPAN> &panel)
{
    const Seat seat = seat_for(input);

    NO_UNROLL
    for (uint32_t row = seat.row; row < SPAN; row += SIDE) {
        const place at = {origin.row + row, origin.col + seat.k, origin.batch, origin.outer};

        panel.at[seat.k][row] = row < rows && at.col < depth ? input_get(&input, &how, at) : 0;
    }
}

KERNEL_INLINE void multiply_phase(const product &p, int phase, place tile, Patch &acc)
{
    BLOCK_SHARED Panel<SPAN> a, b;
    const matmul_args &args = p.matmul;
    const place from = place_in_phase(&p.matmul, phase, tile);

    acc = {};
    for (uint64_t k = 0; k < args.k; k += DEPTH) {
        fill_panel(args.a, p.a_conversion, {from.row, k, from.batch, from.outer}, args.m - tile.row,
                   args.k, a);
        fill_panel(args.b, p.b_conversion, {from.col, k, from.batch, from.outer}, args.n - tile.col,
                   args.k, b);
        block_barrier();
        NO_UNROLL
        for (int first = 0; first < DEPTH; first += UNROLLED_DEPTH)
            accumulate<UNROLLED_DEPTH>(a, b, acc, first);
        block_barrier();
    }
}

// Brings the second of a patch's rows to the front, and the first to the end.
template <int COUNT> KERNEL_INLINE void rotate_rows(real (&values)[COUNT])
{
    real before[COUNT];

    FOR_EACH_INDEX(i, COUNT)
        before[i] = values[i];
    FOR_EACH_INDEX(i, COUNT)
        values[i] = before[(i + COUNT / PATCH) % COUNT];
}

KERNEL_INLINE void run_row(const matmul_args &args, int phase, place origin, real *values,
                           real *gate, real &row_sum)
{
    const fragment row = fragment_at(pattern_of_run(PATCH), origin, args.m, args.n);
    real scratch[PATCH];

    run_phase(&args, phase, row, values, gate, scratch);
    if (phase != PHASE_RESULT)
        return;
    fragment_store(&row, &args.d, values);
    FOR_EACH_INDEX(c, PATCH)
        row_sum += fragment_has(&row, 0, c) ? values[c] : 0;
}

// The epilogue of a whole patch would outgrow the registers. So it takes a row at a time, and the
// rows come to it in turn, since registers cannot be indexed.
KERNEL_INLINE void compute_tile(const product &p, place tile, real (&row_sums)[PATCH])
{
    real gate[PATCH * PATCH] = {};
    Patch acc = {};

    NO_UNROLL
    for (int phase = first_phase(&p.matmul); phase <= PHASE_RESULT; phase++) {
        place origin = patch_origin(tile);

        if (phase_has_accumulators(&p.matmul, phase))
            multiply_phase(p, phase, tile, acc);
        NO_UNROLL
        for (int r = 0; r < PATCH; r++, origin.row++) {
            if (origin.row < p.matmul.m && origin.col < p.matmul.n)
                run_row(p.matmul, phase, origin, acc.at[0], gate, row_sums[0]);
            rotate_rows(acc.at[0]);
            rotate_rows(gate);
            rotate_rows(row_sums);
        }
    }
}

KERNEL_INLINE void store_row_sums(const product &p, place row_start, const real (&row_sums)[PATCH])
{
    BLOCK_SHARED real shares[SPAN][SIDE];
    real sum = 0;

    FOR_EACH_INDEX(r, PATCH)
        shares[thread_id() / SIDE * PATCH + r][thread_id() % SIDE] = row_sums[r];
    block_barrier();
    row_start.row += thread_id();
    if (thread_id() < SPAN && row_start.row < p.matmul.m) {
        FOR_EACH_INDEX(i, SIDE)
            sum += shares[thread_id()][i];
        tensor_set(&p.row_sums, row_start, sum);
    }
    block_barrier();
}

// For row sums one block takes a whole row of tiles, so they are added in a fixed order.
KERNEL_INLINE void compute(const product &p, uint64_t tile)
{
    const matmul_args &args = p.matmul;
    const bool takes_row_of_tiles = p.row_sums.address != 0;
    place start = takes_row_of_tiles ? place_of_row(tile, (args.m + SPAN - 1) / SPAN, args.batch)
                                     : tile_origin(&args, SPAN, SPAN, tile);
    real row_sums[PATCH] = {};

    start.row *= takes_row_of_tiles ? SPAN : 1;
    for (place at = start; at.col < (takes_row_of_tiles ? args.n : start.col + 1); at.col += SPAN)
        compute_tile(p, at, row_sums);
    if (takes_row_of_tiles)
        store_row_sums(p, start, row_sums);
}

} // namespace

KERNEL(FOR_REAL(portable_general), PORTABLE_THREADS, product_list)
{
    for_each_tile_of<compute>(args);
}

KERNEL(FOR_REAL(portable_finish), PORTABLE_THREADS, product_list)
{
    for (uint64_t i = 0; i < args.count; i++)
        finish_product((const product *)args.address + i,
                       uint64_t{block_id()} * PORTABLE_THREADS + thread_id(),
                       uint64_t{block_count()} * PORTABLE_THREADS);
}

#endif
