// A product of packed operands with an f32 scale for each 128 elements of k, compiled once for each
// kind of `real`. No type of the matrix cores holds an element times such a scale. So each block of
// k is summed apart, and its sums are then scaled and added to the totals.
#ifndef KERNELS_PORTABLE_MATRIX_PACKED_SCALED_H
#define KERNELS_PORTABLE_MATRIX_PACKED_SCALED_H

#include "kernels/portable/matrix/packed/catalogue.h"
#include "kernels/portable/matrix/results.h"
#include "kernels/portable/matrix/tiles.h"
#ifdef COPIES_TO_SHARED
#include "kernels/portable/matrix/async_mainloop.h"
#endif

namespace
{

#ifdef KERNEL_DOUBLE
#define OWN_SHARED_BYTES(chip) SCALED_SHARED_BYTES(chip, f64)
#define OWN_WAVES_M SCALED_WAVES_M(f64)
#else
#define OWN_SHARED_BYTES(chip) SCALED_SHARED_BYTES(chip, f32)
#define OWN_WAVES_M SCALED_WAVES_M(f32)
#endif
#define OWN_STEP_BYTES(chip) SCALED_STEP_BYTES(chip)

using T = Tile<IS_DOUBLE ? KIND_i8 : KIND_half, IS_DOUBLE ? 1 : 2, FOR_REAL(SCALED_SIDE),
               FOR_REAL(SCALED_SIDE), OWN_STEP_BYTES(MATRIX_CHIP), OWN_WAVES_M, SCALED_WAVES_N>;

// The totals lie among the lanes as the sums do, in both kinds.
struct Totals : T {
    static constexpr matrix_kind KIND = KIND_half;
    using Accumulator = real;
    using Accumulators = Vector<real, ACC_PER_LANE>[DOWN][ACROSS];
};

constexpr uint32_t BLOCK_STEPS = (1u << SCALED_DEPTH_SHIFT) / T::A::DEPTH;

// A block of k has a scale for each of the tile's rows, and then for each of its columns.
constexpr uint32_t LINES = T::M + T::N;
static_assert(LINES <= T::THREADS, "each line has a thread that fetches its scales");

// The scales of one block are written while those of the block two before are read, so the
// mainloop's own barriers are enough.
constexpr int SCALE_STAGES = 3;

// The mainloop's hook.
struct Promotion {
    const WorkTile &tile;
    real (*stages)[LINES];
    uint64_t from, block_bytes; // where this thread fetches its next scale
    int blocks_left;            // to be fetched
    bool fetches_four;          // at once, since a wave is slow to fetch one from each of its lines
    float fetched[4];           // all 1 for a line with no scales
    uint32_t stage;             // of the next block to be promoted
    Totals::Accumulators totals;
};

// Stores the scale in hand, and fetches the next, which arrives while a block is multiplied.
KERNEL_INLINE void pass_on_scale(Promotion &promotion, uint32_t stage, bool stores)
{
    const real scale = promotion.fetched[0];

    if (stores & (thread_id() < LINES))
        promotion.stages[stage][thread_id()] = scale;
    FOR_EACH_INDEX(i, 3)
        promotion.fetched[i] = promotion.fetched[i + 1];
    if ((promotion.blocks_left > 0) & !promotion.fetches_four)
        promotion.fetched[0] = load_global<float>(promotion.from);
    if ((promotion.blocks_left > 0) & promotion.fetches_four & (promotion.blocks_left % 4 == 0)) {
        const Chunk four = load_chunk(promotion.from, 0);

        FOR_EACH_INDEX(i, 4)
            promotion.fetched[i] = f32_of_bits(four[i]);
    }
    promotion.from += promotion.block_bytes;
    promotion.blocks_left--;
}

KERNEL_INLINE void aim_at_scales(const block_scales &scales, const place &origin, uint64_t line,
                                 uint32_t blocks, Promotion &promotion)
{
    const place first = {(scales.first_line + line) >> scales.line_shift, 0, origin.batch,
                         origin.outer};

    promotion.from = scales.tensor.address + sizeof(float) * tensor_index(&scales.tensor, first);
    promotion.block_bytes = sizeof(float) * scales.tensor.col_stride;
    promotion.blocks_left = scales.tensor.address ? (int)blocks : 0;
    promotion.fetches_four =
        scales.tensor.col_stride == 1 && blocks % 4 == 0 && promotion.from % CHUNK_BYTES == 0;
}

// The first stage serves the zeros that are promoted before the first block, with scales of 1.
KERNEL_INLINE void start_scales(const scaled_args &args, Promotion &promotion)
{
    const WorkTile &tile = promotion.tile;
    const uint32_t thread = thread_id(), blocks = tile.end_step / BLOCK_STEPS;

    if (thread < tile.rows)
        aim_at_scales(args.a, tile.origin, tile.origin.row + thread, blocks, promotion);
    else if (thread - T::M < tile.cols)
        aim_at_scales(args.b, tile.origin, tile.origin.col + thread - T::M, blocks, promotion);
    pass_on_scale(promotion, 0, true);
    pass_on_scale(promotion, 1, true);
    block_barrier();
}

// An integer is put in the low bits of 2^52, since converting it is slow. That offset times an f32
// is exact, so one fused operation takes it away again and scales the sum without rounding.
KERNEL_INLINE real scaled_sum(T::Accumulator sum, real scale)
{
#ifdef KERNEL_DOUBLE
    const uint64_t bits = 0x4330000080000000 ^ (uint32_t)sum;
    double shifted;

    __builtin_memcpy(&shifted, &bits, sizeof shifted);
    return __builtin_fma(shifted, scale, -(0x1p52 + 0x1p31) * scale);
#else
    return sum * scale;
#endif
}

// It has no branch where a step is a whole block, so that the compiler can spread its arithmetic
// among the next block's matrix instructions.
KERNEL_INLINE void after_steps(Promotion &promotion, uint32_t steps, T::Accumulators &acc)
{
    if (steps % BLOCK_STEPS)
        return;

    const Coord wave = wave_coord<T>(thread_id());
    const real *of_rows = promotion.stages[promotion.stage] + wave.row * T::WAVE_M;
    const real *of_cols = promotion.stages[promotion.stage] + T::M + wave.col * T::WAVE_N;

    await_accumulators();
    FOR_EACH_INDEX(row, T::DOWN) {
        FOR_EACH_INDEX(col, T::ACROSS) {
            FOR_EACH_INDEX(i, ACC_PER_LANE) {
                const Coord own = acc_coord<KIND_half>(thread_id() % LANES, i);

                promotion.totals[row][col][i] +=
                    scaled_sum(acc[row][col][i], of_rows[row * MATRIX_SIDE + own.row]) *
                    of_cols[col * MATRIX_SIDE + own.col];
                acc[row][col][i] = 0;
            }
        }
    }
    // No barrier need lie between the last two promotions, so the last one must write nothing.
    pass_on_scale(promotion, (promotion.stage + SCALE_STAGES - 1) % SCALE_STAGES,
                  steps < promotion.tile.end_step);
    promotion.stage = (promotion.stage + 1) % SCALE_STAGES;
}

template <int FORMATS>
KERNEL_INLINE void multiply_tile(const matmul_args &args, char *shared, Promotion &promotion)
{
    const WorkTile &tile = promotion.tile;
    const place &at = tile.origin;
    const Loader a =
        loader_of<T::A>(args.a, {at.row, 0, at.batch, at.outer}, tile.rows, (uint32_t)args.k);
    const Loader b =
        loader_of<T::B>(args.b, {at.col, 0, at.batch, at.outer}, tile.cols, (uint32_t)args.k);
    T::Accumulators acc = {};

#ifdef COPIES_TO_SHARED
    run_ring<Ring<T, false, false>, FORMATS>(args, tile, a, b, shared, acc, promotion);
#else
    mainloop_in_format<T, FORMATS>(args, tile, a, b, shared, acc, promotion);
#endif
}

// For totals in f64 that need no epilogue, since put_results() narrows those slowly.
KERNEL_INLINE void store_as_f32(const tensor &d, const WorkTile &tile,
                                const Totals::Accumulators &totals)
{
    const uint32_t thread = opaque(thread_id());
    const Coord wave = wave_coord<T>(thread);
    float *first = (float *)d.address + tensor_index(&d, tile.origin);

    FOR_EACH_INDEX(square, T::DOWN * T::ACROSS) {
        const int down = square / T::ACROSS, across = square % T::ACROSS;

        FOR_EACH_INDEX(i, ACC_PER_LANE) {
            const Coord own = acc_coord<KIND_half>(thread % LANES, i);
            const uint32_t row = wave.row * T::WAVE_M + down * MATRIX_SIDE + own.row;
            const uint32_t col = wave.col * T::WAVE_N + across * MATRIX_SIDE + own.col;

            if (row < tile.rows && col < tile.cols)
                first[row * d.row_stride + col] = (float)totals[down][across][i];
        }
    }
}

KERNEL_INLINE void compute_tile(const scaled_args &args)
{
    const matmul_args &matmul = args.matrix.only;
    char *shared = shared_memory<OWN_SHARED_BYTES(MATRIX_CHIP)>();
    BLOCK_SHARED real scale_stages[SCALE_STAGES][LINES];

    // There is no loop over tiles, since constants that the compiler hoists from one cause spills.
    if (block_id() < args.matrix.schedule.whole_tiles) {
        WorkTile tile =
            work_tile_of(matmul, T::M, T::N, tile_for_work_index(args.matrix.schedule, block_id()));
        Promotion promotion = {tile, scale_stages, 0, 0, 0, false, {1, 1, 1, 1}, 0, {}};

        tile.end_step = (uint32_t)(matmul.k / T::A::DEPTH);
        start_scales(args, promotion);
        if (!IS_DOUBLE && args.matrix.formats)
            multiply_tile<SECOND_FORMAT_A | SECOND_FORMAT_B>(matmul, shared, promotion);
        else
            multiply_tile<0>(matmul, shared, promotion);
        if (IS_DOUBLE && matmul.epilogue.count == 0 && matmul.d.type == GEMMD_F32)
            store_as_f32(matmul.d, tile, promotion.totals);
        else
            put_results<Totals>(matmul, tile, 0, promotion.totals, shared);
    }
}

} // namespace

#endif
