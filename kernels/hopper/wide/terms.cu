// Multiplies f32 operands that terms_pack.cu has split into bf16 terms. A block has one tile, or a
// range of its k-tiles.
//
// The terms cannot stand for everything: an infinity times a term of 0 would be a NaN, and sums
// would overflow and underflow at other places than in f32. So a block first looks at the ranges of
// its lines. Where the terms might err, it multiplies the operands themselves on the FMA units.
#define KERNEL_PLAIN

#include "kernels/hopper/wide/fma_warp.cuh"
#include "kernels/hopper/wide/terms_mainloop.cuh"

namespace
{

using FmaTile = wide::Tile<TERMS_TILE, TERMS_TILE, TERMS_DEPTH, TERMS_STAGES, 32, WARP_N>;
using Accumulators = Warp<FmaTile>::Accumulators;

// From this exponent up, the last of a value's 24 bits is a normal bf16. From this sum of two
// exponents up, the last bit of a product is an f32.
constexpr int LOWEST_EXACT_EXPONENT = -103;

// With this much, what underflows is far below the least that f32 could hold of the result.
constexpr int SAFE_SHIFT = 8;

struct Work {
    split_k::WorkUnit unit;
    uint32_t a_tile, b_tile; // of the packed lines
};

KERNEL_INLINE uint32_t packed_tile(const packed_terms &packed, uint32_t line, const place &origin)
{
    return line / TERMS_TILE + uint32_t(origin.batch) * packed.batch_stride +
           uint32_t(origin.outer) * packed.outer_stride;
}

KERNEL_INLINE Work work_of(const terms_args &args)
{
    const split_k::WorkUnit unit =
        split_k::work_unit_of<TERMS_TILE, TERMS_TILE, TERMS_DEPTH>(args.matmul, block_id());

    return {unit, packed_tile(args.a, unit.origin.row, unit.origin),
            packed_tile(args.b, unit.origin.col, unit.origin)};
}

KERNEL_INLINE const line_range *ranges_of(const packed_terms &packed, uint32_t tile)
{
    return reinterpret_cast<const line_range *>(packed.ranges) + tile * TERMS_TILE;
}

// Over a tile's lines: the highest exponent, the lowest after shifting, and the least shift.
struct Bounds {
    int highest, lowest_shifted, least_shift;
    bool has_shifts;
};

// Every warp works these out for itself.
KERNEL_INLINE Bounds bounds_of(const line_range *ranges)
{
    Bounds all = {INT16_MIN, INT16_MAX, INT16_MAX, false};

    FOR_EACH_INDEX(i, TERMS_TILE / 32) {
        const line_range line = ranges[i * 32 + thread_id() % 32];

        all.highest = max(all.highest, line.highest);
        all.lowest_shifted = min(all.lowest_shifted, line.lowest + line.shift);
        if (line.lowest <= line.highest) // a line of zeros has nothing to lose
            all.least_shift = min(all.least_shift, line.shift);
        all.has_shifts |= line.shift != 0;
    }
    return {__reduce_max_sync(~0u, all.highest), __reduce_min_sync(~0u, all.lowest_shifted),
            __reduce_min_sync(~0u, all.least_shift), bool(__any_sync(~0u, all.has_shifts))};
}

KERNEL_INLINE bool terms_suffice(const Bounds &a, const Bounds &b, uint32_t k)
{
    const int k_bits = 32 - __clz(k - 1);
    const bool is_finite = max(a.highest, b.highest) < TERMS_SPECIAL_EXPONENT &&
                           a.highest + b.highest + 2 + k_bits < TERMS_SPECIAL_EXPONENT;
    const bool is_exact = min(a.lowest_shifted, b.lowest_shifted) >= LOWEST_EXACT_EXPONENT;
    const bool may_underflow = a.lowest_shifted + b.lowest_shifted < LOWEST_EXACT_EXPONENT;

    return is_finite && is_exact && (!may_underflow || a.least_shift + b.least_shift >= SAFE_SHIFT);
}

KERNEL_INLINE uint64_t first_k_tile(const terms_args &args, const Work &work,
                                    const packed_terms &packed, uint32_t tile)
{
    const uint64_t k_tiles = (args.matmul.k + TERMS_DEPTH - 1) / TERMS_DEPTH;

    return packed.k_tiles + (tile * k_tiles + work.unit.first_k_tile) * TERMS_K_TILE_BYTES;
}

// By way of f64, which holds every such product, so a subnormal result is rounded once.
KERNEL_INLINE float unshifted(float sum, int shift)
{
    return float(sum * __hiloint2double((1023 - shift) << 20, 0));
}

KERNEL_INLINE void multiply_terms(const terms_args &args, const Work &work, bool has_shifts,
                                  Accumulators &acc)
{
    float sums[terms::ACC_COUNT] = {};

    terms::multiply_k_tiles(sums, work.unit.k_tiles);

    const uint32_t row = thread_id() / 32 * 16 + lane_id() / 4, col = lane_id() % 4 * 2;
    if (has_shifts) {
        const line_range *of_a = ranges_of(args.a, work.a_tile) + row;
        const line_range *of_b = ranges_of(args.b, work.b_tile) + col;

        FOR_EACH_INDEX(i, terms::ACC_COUNT)
            sums[i] = unshifted(sums[i], of_a[i / 2 % 2 * 8].shift + of_b[i / 4 * 8 + i % 2].shift);
    }
    split_k::sync_consumers();
    // The pairs are swapped, as the FMA warps have them.
    FOR_EACH_INDEX(i, terms::ACC_COUNT / 2)
        *reinterpret_cast<float2 *>(&acc.at[0][row + i % 2 * 8][col + i / 2 * 8]) = {
            sums[2 * i + 1], sums[2 * i]};
}

KERNEL_INLINE void multiply_f32(const Work &work, Accumulators &acc)
{
    wide::PipelineState<FmaTile> pipe;
    Warp<FmaTile> warp = {};

    warp.multiply({}, pipe, work.unit.k_tiles);
    split_k::sync_consumers();
    warp.write(acc);
}

} // namespace

extern "C" __global__ void __launch_bounds__(WIDE_THREADS, 1)
    hopper_wide_terms_128x128(const __grid_constant__ terms_args args)
{
    if (!args.matmul.k)
        return;

    const Work work = work_of(args);
    auto &acc = *reinterpret_cast<Accumulators *>(wide::shared + WIDE_BARRIER_BYTES);

    pdl_wait_and_launch_dependents();

    const Bounds a = bounds_of(ranges_of(args.a, work.a_tile));
    const Bounds b = bounds_of(ranges_of(args.b, work.b_tile));
    const bool in_terms = terms_suffice(a, b, args.matmul.k);

    if (in_terms)
        terms::set_up_barriers();
    else
        wide::set_up<FmaTile>(args.matmul);
    wide::specialise_warps(
        {},
        [&] {
            wide::PipelineState<FmaTile> pipe;

            if (!in_terms)
                wide::load_k_tiles(args.matmul, work.unit, pipe);
            else if (thread_id() == split_k::THREADS)
                terms::load_k_tiles(first_k_tile(args, work, args.a, work.a_tile),
                                    first_k_tile(args, work, args.b, work.b_tile),
                                    work.unit.k_tiles);
        },
        [&] {
            if (in_terms)
                multiply_terms(args, work, a.has_shifts || b.has_shifts, acc);
            else
                multiply_f32(work, acc);
            acc.finish(args.matmul, work.unit.origin);
        });
}
