// From a warp's sums to D: the shared epilogue, then out through the copy engine where D suits it.
#ifndef KERNELS_HOPPER_STORE_CUH
#define KERNELS_HOPPER_STORE_CUH

#include "kernels/hopper/ptx.cuh"

// Of a 16 x 64 strip, a thread has two rows, and in each, two neighbours out of every eight.
constexpr int STRIP_COLS_PER_THREAD = 16;
constexpr int STRIP_VALUES = 2 * STRIP_COLS_PER_THREAD;

// A warp's two strips of shared memory, used in turn.
struct Strips {
    uint32_t first, turn;
};

KERNEL_INLINE uint32_t lane_id()
{
    return thread_id() % 32;
}

// A broadcast operand's map has one matrix along that batch.
KERNEL_INLINE Coordinates coordinates_in(const tensor &operand, uint64_t inner, uint64_t line,
                                         const place &origin)
{
    return {int(inner), int(line), operand.batch_stride ? int(origin.batch) : 0,
            operand.outer_stride ? int(origin.outer) : 0};
}

// Registers cannot be indexed, so this branches to the right moves. That keeps the epilogue
// itself to one copy, in a rolled loop.
template <int COUNT>
KERNEL_INLINE void pick_strip(const float (&sums)[COUNT], int strip, float (&values)[STRIP_VALUES])
{
    UNROLL
    for (int candidate = 0; candidate < COUNT / STRIP_VALUES; candidate++) {
        if (candidate > 0 && candidate != strip)
            continue;
        UNROLL
        for (int i = 0; i < STRIP_VALUES; i++)
            values[i / 2 % 2 * STRIP_COLS_PER_THREAD + i / 4 * 2 + i % 2] =
                sums[candidate * STRIP_VALUES + i];
    }
}

template <bool AS_BF16>
KERNEL_INLINE void stage_strip(const float (&values)[STRIP_VALUES], uint32_t strip)
{
    const uint32_t row = lane_id() % 16;

    UNROLL
    for (int c = 0; c < STRIP_COLS_PER_THREAD; c += 4) {
        const float *upper = values + c, *lower = upper + STRIP_COLS_PER_THREAD;
        const uint32_t chunk = c / 2 + lane_id() / 16;

        store_matrices(
            strip + row * 128 + (chunk ^ row % 8) * 16, pack_pair(AS_BF16, upper[0], upper[1]),
            pack_pair(AS_BF16, lower[0], lower[1]), pack_pair(AS_BF16, upper[2], upper[3]),
            pack_pair(AS_BF16, lower[2], lower[3]));
    }
}

KERNEL_INLINE void send_strip(const hopper_args &args, const float (&values)[STRIP_VALUES],
                              const place &origin, Strips &strips)
{
    const uint32_t strip = strips.first + strips.turn * STRIP_BYTES;

    strips.turn ^= 1;
    if (lane_id() == 0)
        await_stores_read<1>();
    __syncwarp();
    if (args.matmul.d.type == GEMMD_BF16)
        stage_strip<true>(values, strip);
    else
        stage_strip<false>(values, strip);
    fence_for_copy_engine();
    __syncwarp();
    if (lane_id() == 0)
        store_box(args.d, coordinates_in(args.matmul.d, origin.col, origin.row, origin), strip);
}

// `origin` is that of the warp's 16 rows.
template <int COUNT>
KERNEL_INLINE void finish_rows(const hopper_args &args, const float (&sums)[COUNT], place origin,
                               Strips &strips)
{
    const matmul_args &matmul = args.matmul;

    if (origin.row >= matmul.m)
        return;
    NO_UNROLL
    for (int strip = 0; strip < COUNT / STRIP_VALUES && origin.col < matmul.n;
         strip++, origin.col += SLAB_SIDE) {
        const place mine = {origin.row + lane_id() / 4, origin.col + lane_id() % 4 * 2,
                            origin.batch, origin.outer};
        // The copy engine writes whole 16-byte pieces, even past the end of a row.
        const bool by_engine =
            args.d_is_mapped && (matmul.n % 8 == 0 || origin.col + SLAB_SIDE <= matmul.n);
        float values[STRIP_VALUES], scratch[STRIP_VALUES];

        pick_strip(sums, strip, values);
        if (mine.row < matmul.m && mine.col < matmul.n) {
            const fragment piece = fragment_at(pattern_of(2, 8, STRIP_COLS_PER_THREAD, 2, 8), mine,
                                               matmul.m, matmul.n);

            epilogue_apply(&matmul.epilogue, &piece, values, scratch);
            if (!by_engine)
                fragment_store(&piece, &matmul.d, values);
        }
        if (by_engine)
            send_strip(args, values, origin, strips);
    }
}

#endif
