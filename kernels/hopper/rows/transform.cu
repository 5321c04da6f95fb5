// Transforms between the common floats, E4M3 and E5M2. The straight kernel serves operands that lie
// as D does, and the transposing one takes the others through a tile of shared memory. Both end in
// transform() of transform.cuh. A thread loads all its elements before it uses any, in runs of
// WIDTH neighbours. Each matrix is a whole number of runs.
#define KERNEL_DOUBLE

#include "kernels/hopper/rows/runs.cuh"
#include "kernels/hopper/rows/transform.cuh"

namespace streaming
{

template <int WIDTH, bool HAS_B>
KERNEL_INLINE void transform_straight(const transform_kernel_args &all)
{
    const transform_args &args = all.transform;
    const uint32_t piece = first_piece(all.pieces), shift = all.pieces.group_shift;

    pdl_wait_and_signal(all.signal);
    if (piece >= all.pieces.count)
        return;

    const place first = place_in_piece(all.pieces, piece, (uint32_t)args.m, (uint32_t)args.batch,
                                       THREAD_ELEMENTS / WIDTH, WIDTH);
    const int runs_left = left_before(first.col, args.n) / WIDTH;
    const Runs own = {first, (uint32_t)WIDTH << shift, (runs_left + (1 << shift) - 1) >> shift};

    transform<WIDTH, HAS_B>(
        args, own, [&](const tensor &operand, Values &to) { load_runs<WIDTH>(operand, own, to); });
}

// A thread has the same run of several neighbouring lines of a tile, whichever way those lie.
template <int WIDTH, int LINE_LENGTH> struct ThreadPosition {
    static constexpr int DEPTH = THREAD_ELEMENTS / WIDTH;

    uint32_t along = thread_id() % (LINE_LENGTH / WIDTH) * WIDTH;
    uint32_t line = thread_id() / (LINE_LENGTH / WIDTH) * DEPTH;
};

template <int WIDTH, int TRANSPOSED_WIDTH> struct Tile {
    const transform_args &args;
    place origin;
    ThreadPosition<WIDTH, TILE_COLS> in_rows;
    ThreadPosition<TRANSPOSED_WIDTH, TILE_ROWS> in_cols;

    __device__ place place_of(uint32_t row, uint32_t col) const
    {
        return {origin.row + row, origin.col + col, origin.batch, origin.outer};
    }

    __device__ Runs along_rows(const tensor &operand) const
    {
        const place at = place_of(in_rows.line, in_rows.along);

        return {at, operand.row_stride, at.col < args.n ? left_before(at.row, args.m) : 0};
    }

    __device__ Runs down_columns(const tensor &operand) const
    {
        const place at = place_of(in_cols.along, in_cols.line);

        return {at, operand.col_stride, at.row < args.m ? left_before(at.col, args.n) : 0};
    }

    // Each row has its vectors in another order, so that threads that write down a column use
    // different banks.
    static __device__ float *cell(uint32_t row, uint32_t col)
    {
        return &shared_at<float>((row * TILE_COLS + (col ^ row / TRANSPOSED_WIDTH % 8 * 4)) *
                                 sizeof(float));
    }

    __device__ void transpose(Values &values) const
    {
        constexpr int STEP = TRANSPOSED_WIDTH;

        FOR_EACH_INDEX(i, STEP) {
            FOR_EACH_INDEX(quad, in_cols.DEPTH / 4) {
                const float *from = values + 4 * quad * STEP + i;

                *(float4 *)cell(in_cols.along + i, in_cols.line + 4 * quad) = {
                    from[0], from[STEP], from[2 * STEP], from[3 * STEP]};
            }
        }
        block_barrier();
        FOR_EACH_INDEX(i, in_rows.DEPTH) {
            const float *from = cell(in_rows.line + i, in_rows.along);

            if constexpr (WIDTH == 1) {
                values[i] = *from;
            } else {
                const float4 run = *(const float4 *)from;

                memcpy(values + i * WIDTH, &run, sizeof run);
            }
        }
    }

    template <bool MAY_BE_STRAIGHT>
    __device__ void load(const tensor &operand, Values &values) const
    {
        if (MAY_BE_STRAIGHT && operand.col_stride <= 1) {
            load_runs<WIDTH>(operand, along_rows(operand), values);
            return;
        }
        load_runs<TRANSPOSED_WIDTH>(operand, down_columns(operand), values);
        if (&operand == &args.b)
            block_barrier(); // until A has been read from the tile
        transpose(values);
    }
};

template <int WIDTH, int TRANSPOSED_WIDTH, bool HAS_B>
KERNEL_INLINE void transform_transposing(const transform_kernel_args &all)
{
    const transform_args &args = all.transform;

    if (args.m == 0)
        return;

    const Tile<WIDTH, TRANSPOSED_WIDTH> tile = {args, block_origin(all, TILE_COLS)};
    pdl_wait_and_signal(all.signal);
    transform<WIDTH, HAS_B>(args, tile.along_rows(args.d), [&](const tensor &operand, Values &to) {
        tile.template load<HAS_B>(operand, to);
    });
}

} // namespace streaming

#define TRANSPOSING_KERNEL(name, width, transposed_width, has_b)                                \
    BOUNDED_KERNEL(hopper_turning_##name, TILE_THREADS, (has_b) ? 2 : 4, transform_kernel_args) \
    {                                                                                           \
        streaming::transform_transposing<width, transposed_width, has_b>(args);                 \
    }

#define TRANSFORM_KERNELS(name, width, has_b)                            \
    KERNEL(hopper_straight_##name, PIECE_THREADS, transform_kernel_args) \
    {                                                                    \
        streaming::transform_straight<width, has_b>(args);               \
    }                                                                    \
    TRANSPOSING_KERNEL(name, width, width, has_b)

TRANSFORM_KERNELS(narrow, 1, false)
TRANSFORM_KERNELS(wide, WIDE_RUN, false)
TRANSFORM_KERNELS(narrow_sum, 1, true)
TRANSFORM_KERNELS(wide_sum, WIDE_RUN, true)
TRANSPOSING_KERNEL(narrow_loads, WIDE_RUN, 1, false)
TRANSPOSING_KERNEL(narrow_stores, 1, WIDE_RUN, false)
