#include "kernels/hopper/matmul/config.h"

#include "kernels/hopper/matmul/panels.h"
#include "proto/base/util.h"

#define USUAL_SMS 132
#define LARGE_CLUSTERS_AT_ONCE 7

#define NARROWEST_TILE 32
#define MAX_TILES ((double)(1 << 30))

#define MAX_STREAMED_K_TILES (1 << 22)

#define AS_WGMMA_KERNEL(kind, m64_blocks, cols, registers)                                   \
    {"hopper_" #kind "_" #m64_blocks "x" #cols, MAX_THREADS_OF(registers), MAX_SHARED_BYTES, \
     USES_PDL | SIGNALS_EARLIER_WORK | (KIND_##kind == KIND_split ? 0 : SIGNALS_ITS_END)},
#define AS_HELPER_KERNEL(name, threads, traits) {"hopper_" #name, threads, 0, USES_PDL | (traits)},
const struct kernel matmul_kernels[] = {WGMMA_KERNEL_LIST(AS_WGMMA_KERNEL)
                                            HELPER_KERNEL_LIST(AS_HELPER_KERNEL)};

#define AS_SHAPE(kind, m64_blocks, cols, registers) {KIND_##kind, m64_blocks, cols, registers},
const struct kernel_shape kernel_shapes[] = {WGMMA_KERNEL_LIST(AS_SHAPE)};

struct place tile_counts(const struct kernel_config *config, const struct operand_path *path,
                         struct place size)
{
    size.row =
        ceil_div(size.row, (uint64_t)tile_rows_of(config) * multicast_blocks(config, SIDE_B));
    size.col =
        ceil_div(size.col, (uint64_t)tile_cols_of(config, path) * multicast_blocks(config, SIDE_A));
    return size;
}

/* An MN-major B comes in m64 blocks, which must divide evenly between a gate's halves. */
static bool can_load(const struct kernel_config *config, const struct operand_path *path)
{
    return !path->inputs[SIDE_B].is_mn_major || !fuses_gate(config, path) ||
           shape_of(config)->cols % (2 * WGMMA_M) == 0;
}

/* An expert with more tokens than a tile has rows multicasts its weights, and any other its
 * tokens. */
struct kernel_config config_for(const struct kernel_config *config, const struct operand_path *path)
{
    struct kernel_config resolved_config = *config;

    if (config->multicasts_either && path->matmul.m <= tile_rows_of(config)) {
        resolved_config.multicast_shifts[SIDE_A] = config->multicast_shifts[SIDE_B];
        resolved_config.multicast_shifts[SIDE_B] = 0;
    }
    return resolved_config;
}

static bool can_run(const struct kernel_config *config, const struct operand_path *path)
{
    const struct kernel_shape *shape = shape_of(config);

    if (needs_promotion(path) && !CAN_PROMOTE(shape->m64_blocks, shape->cols, shape->registers))
        return false;
    if (config->swaps_sides && !CAN_SWAP(shape->cols))
        return false;
    /* The epilogue takes 16 columns at a time, all of one half of a gate. */
    if (fuses_gate(config, path) && shape->cols % 32)
        return false;
    if (path->wgmma_kind == WGMMA_I8 && (shape->kind == KIND_split || config->uses_stream_k))
        return false;
    return can_load(config, path) && !(config->k_slices && is_gated(&path->matmul));
}

static bool fits_sizes(const struct kernel_config *config, const struct operand_path *path)
{
    uint32_t rows = tile_rows_of(config) * multicast_blocks(config, SIDE_B);
    uint32_t cols = shape_of(config)->cols * multicast_blocks(config, SIDE_A);
    uint64_t n = path->matmul.n + path->matmul.up_col;

    return (rows == WGMMA_M || path->matmul.m > rows / 2) &&
           (cols == NARROWEST_TILE ? n <= cols : cols == 2 * NARROWEST_TILE || n > cols / 2);
}

bool config_suits(const struct kernel_config *config, const struct operand_path *path)
{
    struct place counts = tile_counts(config, path, whole_size(&path->matmul));
    double tiles = (double)counts.row * (double)counts.col * (double)(counts.batch * counts.outer);
    double waves = tiles / (USUAL_SMS >> multicast_shift_of(config) << config->occupancy_shift);
    uint64_t k_tiles = ceil_div(path->matmul.k, path->tile_k);

    if (tiles > MAX_TILES || !can_run(config, path))
        return false;
    if (shape_of(config)->kind == KIND_grouped)
        return tiles <= MAX_TILES / GEMMD_MAX_GROUP;
    if (!fits_sizes(config, path))
        return false;
    if (config->k_slices)
        return 2 * waves * config->splits <= 1 &&
               k_tiles >= 2 * MIN_K_TILES_PER_RANGE * config->splits;
    if (config->splits > USUAL_SPLITS)
        return tiles <= LARGE_CLUSTERS_AT_ONCE &&
               k_tiles >= (uint64_t)MIN_K_TILES_PER_RANGE * config->splits;
    if (config->splits > 1)
        return 2 * waves <= 1 && k_tiles >= 2 * MIN_K_TILES_PER_RANGE;
    if (config->uses_stream_k)
        return k_tiles >= 2 * MIN_STREAMED_K_TILES && k_tiles <= MAX_STREAMED_K_TILES;
    return !(config->is_ping_pong || config->occupancy_shift) ||
           waves > (config->is_ping_pong ? 1 : 0.5);
}
