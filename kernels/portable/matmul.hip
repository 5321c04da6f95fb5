// Plain products with any strides and alignment, in f32 on the ordinary arithmetic units.
#define KERNEL_PLAIN

#include "kernels/portable/tile.h"

namespace
{

// A thread's share of a panel, on its way from memory.
template <int ROWS> struct Share {
    static constexpr int COUNT = ROWS / SIDE;
    Seat seat;
    float values[COUNT];
};

template <int ROWS>
KERNEL_INLINE void fetch(const tensor &input, place origin, uint64_t rows, uint64_t depth,
                         Share<ROWS> &share)
{
    share.seat = seat_for(input);
    origin.row += share.seat.row;
    origin.col += share.seat.k;
    if (origin.row < rows && origin.col < depth) {
        const fragment column =
            fragment_at(pattern_of(share.COUNT, SIDE, 1, 1, 0), origin, rows, depth);

        fragment_load(&column, &input, share.values);
    } else {
        FOR_EACH_INDEX(i, share.COUNT)
            share.values[i] = 0.0f;
    }
}

template <int ROWS> KERNEL_INLINE void deposit(const Share<ROWS> &share, Panel<ROWS> &panel)
{
    FOR_EACH_INDEX(i, share.COUNT)
        panel.at[share.seat.k][share.seat.row + i * SIDE] = share.values[i];
}

template <int TILE_M, int TILE_N>
KERNEL_INLINE void multiply_tile(const matmul_args &args, place origin,
                                 Accumulators<TILE_M, TILE_N> &acc)
{
    BLOCK_SHARED Panel<TILE_M> a_panel;
    BLOCK_SHARED Panel<TILE_N> b_panel;
    Share<TILE_M> a;
    Share<TILE_N> b;

    // Each iteration fetches one slice of k while it multiplies the one before.
    for (uint64_t k = 0; k < args.k + DEPTH; k += DEPTH) {
        fetch(args.a, {origin.row, k, origin.batch, origin.outer}, args.m, args.k, a);
        fetch(args.b, {origin.col, k, origin.batch, origin.outer}, args.n, args.k, b);
        if (k > 0)
            accumulate(a_panel, b_panel, acc);
        block_barrier();
        deposit(a, a_panel);
        deposit(b, b_panel);
        block_barrier();
    }
}

template <int TILE_M, int TILE_N>
KERNEL_INLINE void finish_tile(const matmul_args &args, place origin,
                               Accumulators<TILE_M, TILE_N> &acc)
{
    float scratch[PATCH * Accumulators<TILE_M, TILE_N>::COLS];

    origin = patch_origin(origin);
    UNROLL
    for (int band = 0; band < acc.BANDS; band++, origin.row += SPAN) {
        if (origin.row >= args.m || origin.col >= args.n)
            return;

        const fragment patch =
            fragment_at(pattern_of(PATCH, 1, acc.COLS, PATCH, SPAN), origin, args.m, args.n);
        epilogue_apply(&args.epilogue, &patch, acc.at[band], scratch);
        fragment_store(&patch, &args.d, acc.at[band]);
    }
}

template <int TILE_M, int TILE_N> KERNEL_INLINE void matmul(const matmul_args &args)
{
    for (uint64_t tile = args.tiles.first + block_id(); tile < args.tiles.end;
         tile += block_count()) {
        const place origin = tile_origin(&args, TILE_M, TILE_N, tile);
        Accumulators<TILE_M, TILE_N> acc = {};

        multiply_tile(args, origin, acc);
        finish_tile(args, origin, acc);
    }
}

} // namespace

#define DEFINE_KERNEL(tile_m, tile_n)                                          \
    KERNEL(portable_matmul_##tile_m##x##tile_n, PORTABLE_THREADS, matmul_args) \
    {                                                                          \
        matmul<tile_m, tile_n>(args);                                          \
    }
PORTABLE_TILE_LIST(DEFINE_KERNEL)
