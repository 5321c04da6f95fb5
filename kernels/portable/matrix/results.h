// From a tile's sums to D. They pass through shared memory a band at a time, so that a thread gets
// neighbours in a row whatever the chip's layout, and the epilogue exists once, in a rolled loop.
#ifndef KERNELS_PORTABLE_MATRIX_RESULTS_H
#define KERNELS_PORTABLE_MATRIX_RESULTS_H

#include "kernels/portable/matrix/sums.h"

namespace
{

constexpr int RUN = FOR_REAL(RUN);
constexpr int BAND_PADDING = JOIN(BAND_PADDING_, MATRIX_CHIP);

template <typename Sum> using Run = Vector<Sum, RUN>;

template <typename Sum> KERNEL_INLINE void add_run(const Sum *sums, real *values)
{
    const Run<Sum> run = *(const Run<Sum> *)sums;

    FOR_EACH_INDEX(i, RUN)
        values[i] += run[i];
}

// With one store.
template <typename Storage, uint32_t (*encode)(float)>
KERNEL_INLINE void store_codes(uint64_t address, const real *values)
{
    constexpr int SHARING = 4 / sizeof(Storage);
    Vector<uint32_t, RUN / SHARING> words = {};

#ifdef ROUNDS_PAIRS
    if constexpr (SHARING == 2)
        FOR_EACH_INDEX(i, RUN / 2)
            words[i] =
                pack_pair(encode == encode_bf16, (float)values[2 * i], (float)values[2 * i + 1]);
    else
#endif
        FOR_EACH_INDEX(i, RUN)
            words[i / SHARING] |= encode((float)values[i]) << i % SHARING * 16;
    *(decltype(words) *)address = words;
}

KERNEL_INLINE void store_run(const fragment &run, const tensor &d, const real *values)
{
    const uint64_t index = tensor_index(&d, run.origin);
    const bool is_whole = !IS_WIDE && run.cols_left >= RUN && d.col_stride == 1;

#define AS_BRANCH(constant, name, storage)                                                    \
    if (is_whole && d.type == (constant) && (d.address / sizeof(storage) + index) % RUN == 0) \
        return store_codes<storage, encode_##name>(d.address + index * sizeof(storage), values);
    COMMON_FORMAT_LIST(AS_BRANCH)
#undef AS_BRANCH
    fragment_store(&run, &d, values);
}

KERNEL_INLINE void finish_run(const matmul_args &args, place tile, Spot spot, real *values)
{
    const place origin = {tile.row + spot.row, tile.col + spot.col, tile.batch, tile.outer};
    const fragment run = fragment_at(pattern_of_run(RUN), origin, args.m, args.n);
    real scratch[RUN];

    epilogue_apply(&args.epilogue, &run, values, scratch);
    store_run(run, args.d, values);
}

// A band is one row of squares of every wave.
template <typename T>
KERNEL_INLINE void spread_band(const typename T::Sums &sums, int band, typename T::Sum *shared)
{
    const uint32_t thread = afresh(thread_id());
    const Spot wave = wave_spot<T>(thread);

    FOR_EACH_INDEX(i, T::DOWN) {
        if (i != band)
            continue;
        FOR_EACH_INDEX(j, T::ACROSS) {
            FOR_EACH_INDEX(index, SUMS_PER_LANE) {
                const Spot spot = sum_spot<T::KIND>(thread % LANES, index);

                shared[(wave.row * MATRIX_SIDE + spot.row) * (T::N + BAND_PADDING) +
                       wave.col * T::WAVE_N + j * MATRIX_SIDE + spot.col] = sums[i][j][index];
            }
        }
        // Else the compiler merges the branches, and indexes the sums in memory.
        afresh(i);
    }
}

template <typename T> KERNEL_INLINE uint32_t row_in_tile(int band, uint32_t row)
{
    return row / MATRIX_SIDE * T::WAVE_M + band * MATRIX_SIDE + row % MATRIX_SIDE;
}

// Gives `use` each of this thread's runs of the band that starts inside D, and its place in the
// tile.
template <typename T, typename Use>
KERNEL_INLINE void for_each_run(const Stretch &stretch, int band, const typename T::Sum *shared,
                                Use use)
{
    constexpr uint32_t ROW_RUNS = T::N / RUN;
    const uint32_t thread = afresh(thread_id()), col = thread % ROW_RUNS * RUN;

    static_assert(T::THREADS % ROW_RUNS == 0, "a thread keeps to its columns");
    NO_UNROLL
    for (uint32_t row = thread / ROW_RUNS; row < T::WAVES_M * MATRIX_SIDE;
         row += T::THREADS / ROW_RUNS) {
        const Spot spot = {row_in_tile<T>(band, row), col};

        if (spot.row < stretch.rows && col < stretch.cols)
            use(shared + row * (T::N + BAND_PADDING) + col, spot);
    }
}

// The same for a `use` that is short enough to repeat, so that no run waits for the one before.
template <typename T, typename Use>
KERNEL_INLINE void for_all_runs(const Stretch &stretch, int band, const typename T::Sum *shared,
                                Use use)
{
#ifdef UNROLLS_DRAIN
    using Sum = typename T::Sum;
    constexpr int ROW_RUNS = T::N / RUN, PASS_ROWS = T::THREADS / ROW_RUNS;
    constexpr int PASSES = T::WAVES_M * MATRIX_SIDE / PASS_ROWS;
    const uint32_t thread = afresh(thread_id()), row = thread / ROW_RUNS,
                   col = thread % ROW_RUNS * RUN;
    Run<Sum> runs[PASSES];

    static_assert(MATRIX_SIDE % PASS_ROWS == 0, "a pass keeps to one row of squares");
    FOR_EACH_INDEX(i, PASSES)
        runs[i] = *(const Run<Sum> *)(shared + (row + i * PASS_ROWS) * (T::N + BAND_PADDING) + col);
    FOR_EACH_INDEX(i, PASSES) {
        const Spot spot = {row_in_tile<T>(band, i * PASS_ROWS) + row, col};

        if (spot.row < stretch.rows && col < stretch.cols)
            use(&runs[i][0], spot);
    }
#else
    for_each_run<T>(stretch, band, shared, use);
#endif
}

// With a slot, the sums go there as they are. An aligned D with no epilogue has a loop of its own,
// which makes no decisions.
template <typename T>
KERNEL_INLINE void drain_band(const matmul_args &args, const Stretch &stretch, uint64_t slot,
                              int band, const typename T::Sum *shared)
{
    using Sum = typename T::Sum;
    const uint64_t first = tensor_index(&args.d, stretch.origin), pitch = args.d.row_stride;
    const bool is_bare = !IS_WIDE && args.epilogue.count == 0 && args.d.col_stride == 1;

    if (slot)
        return for_each_run<T>(stretch, band, shared, [&](const Sum *sums, Spot spot) {
            *(Run<Sum> *)((Sum *)slot + spot.row * T::N + spot.col) = *(const Run<Sum> *)sums;
        });
#define AS_BRANCH(constant, name, storage)                                                 \
    if (const uint64_t start = args.d.address / sizeof(storage) + first;                   \
        is_bare && args.d.type == (constant) && (start | pitch | stretch.cols) % RUN == 0) \
        return for_all_runs<T>(stretch, band, shared, [&](const Sum *sums, Spot spot) {    \
            real values[RUN] = {};                                                         \
                                                                                           \
            add_run(sums, values);                                                         \
            store_codes<storage, encode_##name>(                                           \
                (start + spot.row * pitch + spot.col) * sizeof(storage), values);          \
        });
    COMMON_FORMAT_LIST(AS_BRANCH)
#undef AS_BRANCH
    for_each_run<T>(stretch, band, shared, [&](const Sum *sums, Spot spot) {
        real values[RUN] = {};

        add_run(sums, values);
        finish_run(args, stretch.origin, spot, values);
    });
}

template <typename T>
KERNEL_INLINE void put_results(const matmul_args &args, const Stretch &stretch, uint64_t slot,
                               const typename T::Sums &sums, char *shared)
{
    NO_UNROLL
    for (int band = 0; band < T::DOWN && band * MATRIX_SIDE < (int)stretch.rows; band++) {
        spread_band<T>(sums, band, (typename T::Sum *)shared);
        block_barrier();
        drain_band<T>(args, stretch, slot, band, (const typename T::Sum *)shared);
        block_barrier();
    }
}

} // namespace

#endif
