// The mainloop: multiplying a tile on the ordinary arithmetic units, through shared memory.
#ifndef KERNELS_PORTABLE_TILE_H
#define KERNELS_PORTABLE_TILE_H

#include "kernels/common/args.h"
#include "kernels/portable/catalogue.h"

namespace
{

constexpr int DEPTH = 16; // of k in shared memory at once
constexpr int SIDE = 16;  // the threads form a square
constexpr int PATCH = 4;  // and each has 4 x 4 accumulators in every 64 x 64 of the tile
constexpr int SPAN = SIDE * PATCH;

static_assert(SIDE * SIDE == PORTABLE_THREADS, "the threads form a square");

// The padding spreads the stores of neighbouring k over the banks.
template <int ROWS> struct alignas(16) Panel {
    real at[DEPTH][ROWS + 4];
};

template <int TILE_M, int TILE_N> struct Accumulators {
    static constexpr int BANDS = TILE_M / SPAN, COLS = TILE_N / SIDE;
    real at[BANDS][PATCH * COLS];
};

// A thread fills one k of every sixteenth row of a panel, from here. Neighbouring threads take
// neighbouring addresses, whichever way the operand lies.
struct Seat {
    int row, k;
};

KERNEL_INLINE Seat seat_for(const tensor &input)
{
    const int fast = thread_id() % SIDE, slow = thread_id() / SIDE;

    return input.col_stride == 1 ? Seat{slow, fast} : Seat{fast, slow};
}

// Where this thread's accumulators start in a tile.
KERNEL_INLINE place patch_origin(place tile)
{
    tile.row += thread_id() / SIDE * PATCH;
    tile.col += thread_id() % SIDE * PATCH;
    return tile;
}

// Adds COUNT of the panels' k, from `first` on.
template <int COUNT = DEPTH, int TILE_M, int TILE_N>
KERNEL_INLINE void accumulate(const Panel<TILE_M> &a, const Panel<TILE_N> &b,
                              Accumulators<TILE_M, TILE_N> &acc, int first = 0)
{
    const int row = thread_id() / SIDE * PATCH, col = thread_id() % SIDE * PATCH;

    UNROLL
    for (int k = first; k < first + COUNT; k++) {
        UNROLL
        for (int r = 0; r < acc.BANDS * PATCH; r++) {
            UNROLL
            for (int c = 0; c < acc.COLS; c++)
                acc.at[r / PATCH][r % PATCH * acc.COLS + c] +=
                    a.at[k][row + r / PATCH * SPAN + r % PATCH] *
                    b.at[k][col + c / PATCH * SPAN + c % PATCH];
        }
    }
}

} // namespace

#endif
