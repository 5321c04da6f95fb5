// The matrix-core kernels of the chip that MATRIX_CHIP names, compiled once for each kind of
// `real`.
#ifndef KERNELS_PORTABLE_MATRIX_KERNELS_H
#define KERNELS_PORTABLE_MATRIX_KERNELS_H

#include "kernels/portable/matrix/results.h"
#ifdef COPIES_TO_SHARED
#include "kernels/portable/matrix/ring.h"
#endif

namespace
{

constexpr uint32_t TILES_PER_CHIPLET = 32;

// Blocks are dealt to the chiplets in turn, and each chiplet has its own L2. So the blocks of one
// take neighbouring tiles, which share their operands.
KERNEL_INLINE uint32_t tile_for_turn(const matrix_schedule &schedule, uint32_t turn)
{
    const uint32_t chiplets = schedule.chiplets, within = turn % (chiplets * TILES_PER_CHIPLET);
    const uint32_t start = turn - within;
    const uint32_t each = smaller((schedule.whole_tiles - start) / chiplets, TILES_PER_CHIPLET);

    return within < each * chiplets ? start + within % chiplets * each + within / chiplets : turn;
}

KERNEL_INLINE const matmul_args &product_with(const matrix_args &args, uint32_t tile)
{
    uint32_t first = 0;

    for (uint32_t last = args.list.count ? (uint32_t)args.list.count - 1 : 0; first < last;) {
        const uint32_t middle = (first + last) / 2;
        const uint64_t address = args.list.address + middle * sizeof(product);

        if (tile < listed_or_first(address, args.only).tiles.end)
            last = middle;
        else
            first = middle + 1;
    }
    return listed_or_first(args.list.address + first * sizeof(product), args.only);
}

KERNEL_INLINE Stretch stretch_of(const matmul_args &args, uint32_t tile_m, uint32_t tile_n,
                                 uint32_t tile)
{
    const place origin = tile_origin(&args, tile_m, tile_n, tile - (uint32_t)args.tiles.first);

    return {origin, smaller(args.m - origin.row, tile_m), smaller(args.n - origin.col, tile_n), 0,
            0};
}

// What a block does with one tile.
struct Job {
    uint32_t tile, first_step, end_step;
    uint64_t slot;
};

// A share is no longer than a tile, so it has two parts at the most. Its second may have no steps.
template <typename T>
KERNEL_INLINE Job job_of(const matrix_schedule &schedule, uint32_t turn, uint32_t part)
{
    if (turn < schedule.whole_tiles)
        return {tile_for_turn(schedule, turn), 0, part ? 0 : UINT32_MAX, 0};

    const uint32_t share = turn - schedule.whole_tiles, first = share * schedule.share_steps;
    const uint32_t tile = first / schedule.tile_steps + part, start = tile * schedule.tile_steps;
    const uint32_t end = first + schedule.share_steps;

    return {schedule.whole_tiles + tile, part ? 0 : first - start,
            tile < schedule.cut_tiles && end > start ? end - start : 0,
            schedule.slots + uint64_t{share + tile} * T::M * T::N * sizeof(typename T::Sum)};
}

template <typename T>
KERNEL_INLINE void do_job(const matrix_args &args, const Job &job, char *shared)
{
    const matmul_args &matmul = kept_at_hand<T::THREADS>(product_with(args, job.tile));
    Stretch stretch = stretch_of(matmul, T::M, T::N, job.tile);
    typename T::Sums sums = {};

    stretch.first_step = job.first_step;
    stretch.end_step = smaller((matmul.k + T::A::DEPTH - 1) / T::A::DEPTH, job.end_step);
#ifdef COPIES_TO_SHARED
    stretch.first_step = sum_copied_steps<T>(matmul, args.formats, stretch, shared, sums);
    if (stretch.first_step < stretch.end_step)
#endif
        sum_stretch<T>(matmul, args.formats, stretch, shared, sums);
    put_results<T>(matmul, stretch, job.slot, sums, shared);
}

template <typename T> KERNEL_INLINE void do_jobs(const matrix_args &args, char *shared)
{
    const uint32_t turns = args.schedule.whole_tiles + args.schedule.shares;

    NO_UNROLL
    for (uint32_t i = 2 * block_id(); i / 2 < turns; i += i % 2 ? 2 * block_count() - 1 : 1) {
        const Job job = job_of<T>(args.schedule, i / 2, i % 2);

        if (job.end_step > 0)
            do_job<T>(args, job, shared);
    }
}

// The shares are added in their order, so the bits never vary.
template <typename Sum>
KERNEL_INLINE void add_shares(const matrix_schedule &schedule, uint32_t cut_tile, Spot spot,
                              real *values)
{
    const uint32_t first = cut_tile * schedule.tile_steps / schedule.share_steps;
    const uint32_t last = ((cut_tile + 1) * schedule.tile_steps - 1) / schedule.share_steps;
    const Sum *sums = (const Sum *)schedule.slots + spot.row * schedule.tile_n + spot.col;

    for (uint32_t slot = cut_tile + first; slot <= cut_tile + last; slot++)
        add_run(sums + slot * schedule.tile_m * schedule.tile_n, values);
}

} // namespace

KERNEL(FOR_REAL(portable_matrix_gather), GATHER_THREADS, matrix_args)
{
    const matrix_schedule &schedule = args.schedule;
    const uint32_t tile_blocks = schedule.tile_m * schedule.tile_n / (RUN * GATHER_THREADS);

    for (uint32_t i = block_id(); i < schedule.cut_tiles * tile_blocks; i += block_count()) {
        const uint32_t cut_tile = i / tile_blocks, tile = schedule.whole_tiles + cut_tile;
        const uint32_t element = (i % tile_blocks * GATHER_THREADS + thread_id()) * RUN;
        const Spot spot = {element / schedule.tile_n, element % schedule.tile_n};
        const matmul_args &matmul = product_with(args, tile);
        const Stretch stretch = stretch_of(matmul, schedule.tile_m, schedule.tile_n, tile);
        real values[RUN] = {};

        if (spot.row >= stretch.rows || spot.col >= stretch.cols)
            continue;
        if (IS_WIDE && matmul.a.type == GEMMD_I8)
            add_shares<int32_t>(schedule, cut_tile, spot, values);
        else
            add_shares<real>(schedule, cut_tile, spot, values);
        finish_run(matmul, stretch.origin, spot, values);
    }
}

#define DEFINE_KERNEL(chip, kind, m, n, step, waves_m, waves_n)                               \
    KERNEL(portable_matrix_##kind##_##m##x##n, MATRIX_THREADS(chip, waves_m, waves_n),        \
           matrix_args)                                                                       \
    {                                                                                         \
        static_assert((m) * (n) % (RUN * GATHER_THREADS) == 0, "whole blocks gather a tile"); \
        do_jobs<Tile<KIND_##kind, ELEMENT_BYTES_##kind, m, n, step, waves_m, waves_n>>(       \
            args, shared_memory<MATRIX_SHARED_BYTES(chip, kind, m, n, step, waves_m)>());     \
    }
#define OWN_TILE_LIST JOIN(JOIN(FOR_REAL(TILES), _), MATRIX_CHIP)
OWN_TILE_LIST(DEFINE_KERNEL)

#endif
