// The general product: any types, strides and alignment, in f32 on the ordinary arithmetic units.
#include "kernels/common/args.h"
#include "kernels/portable/catalogue.h"

namespace
{

constexpr int DEPTH = 16; // of k in shared memory at once
constexpr int SIDE = 16;  // the threads form a square
constexpr int PATCH = 4;  // and each has 4 x 4 sums in every 64 x 64 of the tile
constexpr int SPAN = SIDE * PATCH;

static_assert(SIDE * SIDE == PORTABLE_THREADS, "the threads form a square");

// The padding spreads the stores of neighbouring k over the banks.
template <int ROWS> struct alignas(16) Panel {
    float at[DEPTH][ROWS + 4];
};

// A thread's share of a panel, on its way from memory: one k of several rows.
template <int ROWS> struct Share {
    static constexpr int COUNT = ROWS / SIDE;
    int row, k;
    float values[COUNT];
};

// Neighbouring threads take neighbouring addresses, whichever way the operand lies.
template <int ROWS>
KERNEL_INLINE void fetch(const tensor &input, place origin, uint64_t rows, uint64_t depth,
                         Share<ROWS> &share)
{
    const bool along_k = input.col_stride == 1;

    share.row = along_k ? thread_id() / DEPTH : thread_id() % SIDE;
    share.k = along_k ? thread_id() % DEPTH : thread_id() / SIDE;
    origin.row += share.row;
    origin.col += share.k;
    if (origin.row < rows && origin.col < depth) {
        const fragment column =
            fragment_at(pattern_of(share.COUNT, SIDE, 1, 1, 0), origin, rows, depth);

        fragment_load(&column, &input, share.values);
    } else {
        UNROLL
        for (int i = 0; i < share.COUNT; i++)
            share.values[i] = 0.0f;
    }
}

template <int ROWS> KERNEL_INLINE void deposit(const Share<ROWS> &share, Panel<ROWS> &panel)
{
    UNROLL
    for (int i = 0; i < share.COUNT; i++)
        panel.at[share.k][share.row + i * SIDE] = share.values[i];
}

template <int TILE_M, int TILE_N> struct Sums {
    static constexpr int BANDS = TILE_M / SPAN, COLS = TILE_N / SIDE;
    float at[BANDS][PATCH * COLS];
};

template <int TILE_M, int TILE_N>
KERNEL_INLINE void accumulate(const Panel<TILE_M> &a, const Panel<TILE_N> &b,
                              Sums<TILE_M, TILE_N> &sums)
{
    const int row = thread_id() / SIDE * PATCH, col = thread_id() % SIDE * PATCH;

    UNROLL
    for (int k = 0; k < DEPTH; k++) {
        UNROLL
        for (int r = 0; r < sums.BANDS * PATCH; r++) {
            UNROLL
            for (int c = 0; c < sums.COLS; c++)
                sums.at[r / PATCH][r % PATCH * sums.COLS + c] +=
                    a.at[k][row + r / PATCH * SPAN + r % PATCH] *
                    b.at[k][col + c / PATCH * SPAN + c % PATCH];
        }
    }
}

template <int TILE_M, int TILE_N>
KERNEL_INLINE void sum_tile(const matmul_args &args, place origin, Sums<TILE_M, TILE_N> &sums)
{
    BLOCK_SHARED Panel<TILE_M> a_panel;
    BLOCK_SHARED Panel<TILE_N> b_panel;
    Share<TILE_M> a;
    Share<TILE_N> b;

    // Each turn fetches one slice of k while it multiplies the one before.
    for (uint64_t k = 0; k < args.k + DEPTH; k += DEPTH) {
        fetch(args.a, {origin.row, k, origin.batch, origin.outer}, args.m, args.k, a);
        fetch(args.b, {origin.col, k, origin.batch, origin.outer}, args.n, args.k, b);
        if (k > 0)
            accumulate(a_panel, b_panel, sums);
        block_barrier();
        deposit(a, a_panel);
        deposit(b, b_panel);
        block_barrier();
    }
}

template <int TILE_M, int TILE_N>
KERNEL_INLINE void finish_tile(const matmul_args &args, place origin, Sums<TILE_M, TILE_N> &sums)
{
    float scratch[PATCH * Sums<TILE_M, TILE_N>::COLS];

    origin.row += thread_id() / SIDE * PATCH;
    origin.col += thread_id() % SIDE * PATCH;
    UNROLL
    for (int band = 0; band < sums.BANDS; band++, origin.row += SPAN) {
        if (origin.row >= args.m || origin.col >= args.n)
            return;

        const fragment patch =
            fragment_at(pattern_of(PATCH, 1, sums.COLS, PATCH, SPAN), origin, args.m, args.n);
        epilogue_apply(&args.epilogue, &patch, sums.at[band], scratch);
        fragment_store(&patch, &args.d, sums.at[band]);
    }
}

template <int TILE_M, int TILE_N> KERNEL_INLINE void matmul(const matmul_args &args)
{
    for (uint64_t tile = args.tiles.first + block_id(); tile < args.tiles.end;
         tile += block_count()) {
        const place origin = tile_origin(&args, TILE_M, TILE_N, tile);
        Sums<TILE_M, TILE_N> sums = {};

        sum_tile(args, origin, sums);
        finish_tile(args, origin, sums);
    }
}

} // namespace

#define DEFINE_KERNEL(tile_m, tile_n)                                          \
    KERNEL(portable_matmul_##tile_m##x##tile_n, PORTABLE_THREADS, matmul_args) \
    {                                                                          \
        matmul<tile_m, tile_n>(args);                                          \
    }
PORTABLE_TILE_LIST(DEFINE_KERNEL)
