/* The table of the family's kernels, and what the planning of all of them shares. */
#include "kernels/hopper/chip.h"
#include "kernels/hopper/rows/solutions.h"

/* The efficiency is against the data sheet's bandwidth. The rate is for one SM of an H100. */
#define LAUNCH_NS 2500.0
#define MEMORY_EFFICIENCY 0.87
#define SLOTS_PER_NS 12.0

/* The largest block has X, gamma and the bias in f32, and a whole cluster's partials. */
#define REGISTER_ROWS_SHARED_BYTES                                           \
    (3 * (MAX_ROW_THREADS + ALIGNED_VECTORS) * MANY_VECTORS * VECTOR_BYTES + \
     2 * MAX_CLUSTER_BLOCKS * MAX_ROW_THREADS / WARP_LANES * PARTIAL_BYTES)

#define GATHER_TILE_BYTES GATHERED_BYTES(GATHERED_ROWS, 2)

#define KERNEL_NAMED(name, threads, shared_bytes) \
    {"hopper_" name, threads, shared_bytes, USES_PDL | SIGNALS_EARLIER_WORK},
#define FOR_EACH_TYPE(name, ...)           \
    KERNEL_NAMED(name "_f32", __VA_ARGS__) \
    KERNEL_NAMED(name "_f16", __VA_ARGS__) KERNEL_NAMED(name "_bf16", __VA_ARGS__)
#define REGISTER_ROWS_VARIANT(name, variant)                                        \
    KERNEL_NAMED(name "_f16_" variant, MAX_ROW_THREADS, REGISTER_ROWS_SHARED_BYTES) \
    KERNEL_NAMED(name "_bf16_" variant, MAX_ROW_THREADS, REGISTER_ROWS_SHARED_BYTES)
#define REGISTER_ROWS_KERNELS(name)                                  \
    FOR_EACH_TYPE(name, MAX_ROW_THREADS, REGISTER_ROWS_SHARED_BYTES) \
    REGISTER_ROWS_VARIANT(name, "short")
#define FOR_EACH_TRANSFORM(name, ...)         \
    KERNEL_NAMED(name "_narrow", __VA_ARGS__) \
    KERNEL_NAMED(name "_wide", __VA_ARGS__)   \
    KERNEL_NAMED(name "_narrow_sum", __VA_ARGS__) KERNEL_NAMED(name "_wide_sum", __VA_ARGS__)

/* clang-format off */
const struct kernel rows_kernels[] = {
    [KERNEL_AMAX] = FOR_EACH_TYPE("amax", PIECE_THREADS, 0)
    [KERNEL_SOFTMAX] = REGISTER_ROWS_KERNELS("softmax")
    [KERNEL_MASKED_SOFTMAX] = REGISTER_ROWS_KERNELS("masked_softmax")
        REGISTER_ROWS_VARIANT("masked_softmax", "widening")
    [KERNEL_NORMALISE] = REGISTER_ROWS_KERNELS("normalise")
        REGISTER_ROWS_VARIANT("normalise", "widening")
    [KERNEL_STRAIGHT] = FOR_EACH_TRANSFORM("straight", PIECE_THREADS, 0)
    [KERNEL_TRANSPOSING] = FOR_EACH_TRANSFORM("turning", TILE_THREADS, TILE_BYTES)
    [KERNEL_NARROW_LOADS] = KERNEL_NAMED("turning_narrow_loads", TILE_THREADS, TILE_BYTES)
    [KERNEL_NARROW_STORES] = KERNEL_NAMED("turning_narrow_stores", TILE_THREADS, TILE_BYTES)
    [KERNEL_GATHERING_F16] = KERNEL_NAMED("gathering_f16", TILE_THREADS, GATHER_TILE_BYTES)
    [KERNEL_GATHERING_BF16] = KERNEL_NAMED("gathering_bf16", TILE_THREADS, GATHER_TILE_BYTES)
    [KERNEL_TALL_F32] = KERNEL_NAMED("tall_f32", TALL_THREADS, GATHERED_BYTES(TALL_ROWS, 4))
    [KERNEL_TALL_F16] = KERNEL_NAMED("tall_f16", TALL_THREADS, GATHERED_BYTES(TALL_ROWS, 2))
    [KERNEL_TALL_BF16] = KERNEL_NAMED("tall_bf16", TALL_THREADS, GATHERED_BYTES(TALL_ROWS, 2))
    [KERNEL_AMAX_E4M3] = KERNEL_NAMED("amax_e4m3", PIECE_THREADS, 0)
    [KERNEL_AMAX_E5M2] = KERNEL_NAMED("amax_e5m2", PIECE_THREADS, 0)
    [KERNEL_TILED_SOFTMAX] = FOR_EACH_TYPE("tiled_softmax", TILED_THREADS, TILED_SHARED_BYTES)
    [KERNEL_TILED_NORMALISE] = FOR_EACH_TYPE("tiled_normalise", TILED_THREADS, TILED_SHARED_BYTES)
};
/* clang-format on */

double streaming_ns(const struct call *call, const struct target *target, double slots)
{
    return LAUNCH_NS + fmax(call_bytes(call) / (MEMORY_EFFICIENCY * memory_bytes_per_ns(target)),
                            slots / (SLOTS_PER_NS * target->compute_units));
}

/* The largest row group that leaves under an eighth of its slots empty, or else the smallest. */
struct pieces cut_into_pieces(uint64_t rows, uint64_t runs, uint32_t runs_each)
{
    uint64_t row_group = PIECE_THREADS;

    while (row_group > MIN_PIECE_GROUP && round_up(runs, row_group * runs_each) > runs + runs / 7)
        row_group /= 2;

    uint64_t per_row = ceil_div(runs, row_group * runs_each);
    if (per_row == 0 || rows > MAX_COUNT / per_row)
        return (struct pieces){0};
    return (struct pieces){(uint32_t)__builtin_ctzll(row_group), (uint32_t)per_row,
                           (uint32_t)(rows * per_row)};
}

uint64_t blocks_for_pieces(struct pieces pieces)
{
    return ceil_div(pieces.count, PIECE_THREADS >> pieces.group_shift);
}
