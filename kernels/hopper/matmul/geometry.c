#include "kernels/hopper/matmul/geometry.h"

#include <math.h>

#include "kernels/hopper/chip.h"

#define MAX_STREAMED_PIECES 5

#define LINES_PER_SWIZZLE 8

/* With fewer stages than this, loads do not arrive in time. */
#define ENOUGH_STAGES 4

/* For each block, while the kernel before is finishing. A block that starts beside one of that
 * kernel's takes a quarter of this, lest it slow that one, and so does a k-slice, which starts
 * beside a kernel that adds k-slices. */
#define PREFETCHED_BYTES (216 << 10)

/* Blocks of the kernel that adds k-slices can then wait on the SM, which saves about 1 us. */
#define WAITING_FINISH_BLOCKS 4

/* A lone consumer cannot keep the tensor cores busy with fewer columns than this. */
#define MIN_LONE_COLS 128
#define SHORT_LEAD_K_TILES 2

#define LARGE_CLUSTER_BLOCKS 8

uint32_t clusters_at_once(const struct kernel_config *config, uint32_t blocks,
                          const struct target *target)
{
    uint64_t clusters = min_u64(clusters_in_a_wave(target, blocks), MAX_SMS / blocks);

    return (uint32_t)min_u64(clusters << config->occupancy_shift, clusters_allowed(target, blocks));
}

static void choose_k_ranges(const struct kernel_config *config, uint32_t min_k_slices,
                            const struct target *target, struct launch_geometry *out)
{
    uint32_t k_tiles = out->schedule.k_tiles.value,
             max_pieces = max_u64(1, k_tiles / MIN_K_TILES_PER_RANGE);
    uint32_t splits = min_u64(config->splits ? config->splits : 1, max_pieces);
    uint32_t room =
        clusters_at_once(config, splits << multicast_shift_of(config), target) / out->tiles;

    while (!config->k_slices && splits > 2 && room == 0)
        room =
            clusters_at_once(config, --splits << multicast_shift_of(config), target) / out->tiles;
    out->launch.splits = divisor_of(splits);
    out->k_slices = config->k_slices ? max_u64(1, min_u64(room, max_pieces / splits)) : 1;
    if (min_k_slices > out->k_slices)
        out->k_slices = min_k_slices;
    out->schedule.range_k_tiles = k_tiles / (splits * out->k_slices);
    out->schedule.longer_range_count = k_tiles % (splits * out->k_slices);
}

/* A wave that is about square reads the fewest lines of A and B. A matrix that fits one wave is one
 * raster group, whose tiles are the quickest to find. */
static void order_tiles(const struct kernel_config *config, struct place counts, uint32_t at_once,
                        struct tile_schedule *schedule)
{
    double aspect = (double)shape_of(config)->cols * multicast_blocks(config, SIDE_A) /
                    (tile_rows_of(config) * multicast_blocks(config, SIDE_B));
    uint64_t groups = max_u64(1, (uint64_t)lround((double)counts.row / sqrt(at_once * aspect)));
    uint64_t raster_group_rows =
        counts.row * counts.col <= at_once ? counts.row : ceil_div(counts.row, groups);

    schedule->tiles_per_row = (uint32_t)counts.col;
    schedule->last_raster_group = (uint32_t)((counts.row - 1) / raster_group_rows);
    schedule->raster_group_rows = divisor_of(raster_group_rows);
    schedule->last_raster_group_rows =
        divisor_of(counts.row - schedule->last_raster_group * raster_group_rows);
    schedule->tiles_per_raster_group = divisor_of(raster_group_rows * counts.col);
    schedule->tiles_per_matrix = divisor_of(counts.row * counts.col);
    schedule->tiles_per_k_slice = divisor_of(counts.row * counts.col * counts.batch * counts.outer);
    schedule->batch = divisor_of(counts.batch);
}

static void schedule_stream_k(const struct target *target, uint32_t at_once,
                              struct launch_geometry *out)
{
    struct tile_schedule *schedule = &out->schedule;
    uint32_t k_tiles = schedule->k_tiles.value, left_over = out->tiles % at_once;
    uint64_t shortest = max_u64(MIN_STREAMED_K_TILES, ceil_div(k_tiles, MAX_STREAMED_PIECES - 1));

    schedule->end_tile -= left_over;
    schedule->streamed_k_tiles = left_over * k_tiles;
    schedule->k_tiles_per_cluster =
        divisor_of(max_u64(shortest, ceil_div(schedule->streamed_k_tiles, at_once)));
    schedule->counters = target->counters;
    if (schedule->end_tile == 0)
        out->clusters =
            (uint32_t)ceil_div(schedule->streamed_k_tiles, schedule->k_tiles_per_cluster.value);
}

static void schedule_tiles(const struct kernel_config *config, const struct operand_path *path,
                           struct place counts, const struct target *target,
                           struct launch_geometry *out)
{
    out->tiles = (uint32_t)(counts.row * counts.col * counts.batch * counts.outer);
    choose_k_ranges(config, path->min_k_slices, target, out);

    uint32_t at_once =
        max_u64(1, clusters_at_once(config, cluster_blocks_of(&out->launch), target));
    order_tiles(config, counts, at_once, &out->schedule);
    out->clusters = out->schedule.end_tile = out->tiles * out->k_slices;
    if (shape_of(config)->kind != KIND_split)
        out->clusters = min_u64(out->clusters, at_once);
    if (config->uses_stream_k)
        schedule_stream_k(target, at_once, out);
}

/* Tiles that share D's rows evenly load the fewest lines, unless those come in whole m64 blocks. */
static uint32_t rows_per_tile(const struct kernel_config *config, const struct operand_path *path,
                              uint64_t rows, struct place counts)
{
    if (path->inputs[SIDE_A].is_mn_major)
        return tile_rows_of(config);
    return (uint32_t)round_up(ceil_div(rows, counts.row * multicast_blocks(config, SIDE_B)),
                              WARP_TILE_ROWS);
}

static struct operand_load operand_load_of(uint32_t lines, uint32_t parts, bool is_mn_major,
                                           bool is_read_once)
{
    uint32_t box_lines =
        is_mn_major ? WGMMA_M : (uint32_t)round_up(ceil_div(lines, parts), LINES_PER_SWIZZLE);
    uint8_t boxes = (uint8_t)(is_mn_major ? ceil_div(lines, box_lines) : parts);

    return (struct operand_load){.boxes = boxes,
                                 .box_lines = (uint16_t)box_lines,
                                 .box_bytes = (uint16_t)(box_lines * LINE_BYTES),
                                 .is_mn_major = is_mn_major,
                                 .first_up_box = boxes,
                                 .cache_policy = is_read_once ? EVICT_FIRST : EVICT_NORMALLY};
}

/* The blocks that multicast A have neighbouring ranks. Where m64 blocks do not divide evenly among
 * them, their depth does. */
static void share_out(const struct kernel_config *config, enum side side, struct operand_load *load)
{
    uint32_t blocks = multicast_blocks(config, side);
    bool shares_boxes = load->boxes % blocks == 0;

    load->rank_shift = side == SIDE_A ? 0 : config->multicast_shifts[SIDE_A];
    load->rank_mask = (uint8_t)((blocks - 1) << load->rank_shift);
    load->own_boxes = (uint8_t)(shares_boxes ? load->boxes / blocks : load->boxes);
    load->boxes_per_share = shares_boxes ? load->own_boxes : 0;
    load->depth_per_share = (uint8_t)(shares_boxes ? 0 : WGMMA_M / blocks);
    for (uint32_t share = 0; blocks > 1 && share < blocks; share++)
        load->multicast_mask |= (uint16_t)(1 << (share << load->rank_shift));
}

/* The first wave runs down the first raster group, a column at a time. */
static void count_readers(struct place counts, struct launch_geometry *out)
{
    uint32_t rows = (uint32_t)min_u64(out->schedule.raster_group_rows.value, out->clusters);

    out->loads[SIDE_B].readers = rows;
    out->loads[SIDE_A].readers = (uint32_t)min_u64(counts.col, out->clusters / rows);
}

/* A stage has no more lines than a tile needs, but that a gate's halves have fixed places. The
 * accumulators that wgmma makes of whatever follows the lines are never stored. */
static void lay_out_loads(const struct kernel_config *config, const struct operand_path *path,
                          struct place size, struct place counts, struct launch_geometry *out)
{
    struct operand_load *a = &out->loads[SIDE_A], *b = &out->loads[SIDE_B];
    uint32_t rows = (uint32_t)min_u64(size.row, out->schedule.tile_rows);
    uint32_t cols = shape_of(config)->cols;

    if (!fuses_gate(config, path))
        cols = (uint32_t)min_u64(size.col, cols);
    *a = operand_load_of(rows, multicast_blocks(config, SIDE_A), path->inputs[SIDE_A].is_mn_major,
                         counts.col == 1);
    *b = operand_load_of(cols,
                         max_u64(multicast_blocks(config, SIDE_B), 1 + fuses_gate(config, path)),
                         path->inputs[SIDE_B].is_mn_major, counts.row == 1);
    b->first_up_box >>= fuses_gate(config, path);
    share_out(config, SIDE_A, a);
    share_out(config, SIDE_B, b);
    count_readers(counts, out);
    out->launch.b_offset = a->boxes * a->box_bytes;
    out->launch.stage_bytes = out->loaded_bytes = out->launch.b_offset + b->boxes * b->box_bytes;
    if (shape_of(config)->kind == KIND_grouped) {
        out->launch.b_offset = tile_rows_of(config) * LINE_BYTES;
        out->launch.stage_bytes = out->launch.b_offset + shape_of(config)->cols * LINE_BYTES;
    }
}

static void note_reach(const struct kernel_config *config, struct launch_geometry *out)
{
    uint64_t cols = round_up(shape_of(config)->cols, out->loads[SIDE_B].is_mn_major ? WGMMA_M : 1);

    out->reach[SIDE_A] = out->launch.tile_rows * LINE_BYTES;
    out->reach[SIDE_B] = out->launch.b_offset + (uint32_t)cols * LINE_BYTES;
}

/* The patches of a tile go to the blocks in turn, and each block hears from all. */
static uint32_t reduction_buffer_bytes(const struct kernel_config *config, uint64_t rows,
                                       const struct launch_geometry *out)
{
    uint64_t patches = ceil_div(min_u64(rows, out->launch.tile_rows), WARP_TILE_ROWS) *
                       (out->schedule.tile_cols / PATCH_COLS);

    return (uint32_t)round_up(patches, out->launch.splits.value) * PATCH_BYTES *
           (shape_of(config)->cols / out->schedule.tile_cols);
}

/* The pipeline gets what the staging buffers or the reduction buffer leave. What wgmma reads past a
 * short operand must still lie within the block's memory. */
static void fit_pipeline(uint32_t other_bytes, uint32_t scale_bytes, struct launch_geometry *out)
{
    struct launch_config *launch = &out->launch;
    uint32_t reach = (uint32_t)max_u64(out->reach[SIDE_A], out->reach[SIDE_B]);
    uint32_t after_stages =
        max_u64(other_bytes, max_u64(reach, launch->stage_bytes) - launch->stage_bytes);

    launch->stages =
        divisor_of(min_u64(MAX_PIPELINE_STAGES, (launch->barriers_offset - after_stages) /
                                                    (launch->stage_bytes + scale_bytes)));
    launch->staging_offset = launch->stages.value * launch->stage_bytes;
    launch->scales_offset = launch->staging_offset + after_stages;
}

static uint32_t staging_bytes(const struct launch_config *launch, uint32_t buffers)
{
    return WARPGROUP_WARPS * launch->consumers * buffers * STAGING_BUFFER_BYTES;
}

/* A second staging buffer lets a warp fill one while the other leaves, but the pipeline comes
 * first. */
static uint32_t staging_buffers(const struct kernel_config *config, const struct operand_path *path,
                                const struct launch_config *launch)
{
    uint32_t roomy_bytes = ENOUGH_STAGES * launch->stage_bytes + staging_bytes(launch, 2);
    bool is_tight = roomy_bytes + BARRIER_BYTES + PREFETCH_SINK_BYTES > MAX_SHARED_BYTES ||
                    config->smem_shift > 1;

    return path->is_scaled || is_tight ? 1 : 2;
}

static void divide_shared_memory(const struct kernel_config *config,
                                 const struct operand_path *path, uint64_t rows,
                                 struct launch_geometry *out)
{
    struct launch_config *launch = &out->launch;
    uint32_t scale_bytes = path->is_scaled ? (launch->tile_rows + shape_of(config)->cols) * 4 : 0;
    bool is_split = shape_of(config)->kind == KIND_split;

    launch->staging_buffers = is_split ? 0 : staging_buffers(config, path, launch);
    out->loaded_bytes += scale_bytes;
    out->shared_bytes =
        ((MAX_SHARED_BYTES + RESERVED_SHARED_BYTES) >> config->smem_shift) - RESERVED_SHARED_BYTES;
    if (out->k_slices > 1 && !config->smem_shift)
        out->shared_bytes -= WAITING_FINISH_BLOCKS * RESERVED_SHARED_BYTES;
    launch->barriers_offset = out->shared_bytes - BARRIER_BYTES - PREFETCH_SINK_BYTES;
    fit_pipeline(is_split ? reduction_buffer_bytes(config, rows, out)
                          : staging_bytes(launch, launch->staging_buffers),
                 scale_bytes, out);
}

/* The later consumers' barrier has only two phases, so the first must not finish another work unit
 * before those have waited. The longest lead sees to that by leaving the pipeline full. */
static uint8_t lead_k_tiles(const struct kernel_config *config,
                            const struct launch_geometry *geometry)
{
    const struct tile_schedule *schedule = &geometry->schedule;
    uint32_t stages = geometry->launch.stages.value;
    bool may_be_short = !schedule->streamed_k_tiles && (geometry->clusters == schedule->end_tile ||
                                                        schedule->range_k_tiles >= stages);

    if (may_be_short && shape_of(config)->cols < MIN_LONE_COLS)
        return (uint8_t)min_u64(stages - 1, SHORT_LEAD_K_TILES);
    return (uint8_t)(stages - 1);
}

static uint8_t prefetched_k_tiles(const struct launch_geometry *geometry)
{
    bool starts_beside_another = geometry->launch.delays_dependents || geometry->k_slices > 1;

    return (uint8_t)min_u64(UINT8_MAX, (PREFETCHED_BYTES >> 2 * starts_beside_another) /
                                           geometry->launch.stage_bytes);
}

/* In a cluster of eight, an arrival from every warp slows a short k-tile by up to a quarter. A
 * warpgroup's wgmma ends for all its warps at once, so one can speak for the rest, unless they also
 * load scales from the stage. */
static bool releases_by_warpgroup(const struct kernel_config *config,
                                  const struct operand_path *path)
{
    return 1 << multicast_shift_of(config) >= LARGE_CLUSTER_BLOCKS && !path->is_scaled &&
           shape_of(config)->kind == KIND_persistent;
}

/* Completes a geometry that has its schedule. `counts` are of its tiles. */
static void lay_out_stages(const struct kernel_config *config, const struct operand_path *path,
                           struct place size, struct place counts, struct launch_geometry *out)
{
    lay_out_loads(config, path, size, counts, out);
    note_reach(config, out);
    divide_shared_memory(config, path, size.row, out);
    out->launch.lead_k_tiles = lead_k_tiles(config, out);
    out->launch.prefetched_k_tiles = prefetched_k_tiles(out);
}

/* The last tile's loads start as far back as spares the lines past the edge, in whole rounds of the
 * swizzle or whole m64 blocks, and as keeps wgmma within the block's memory. They never start
 * before the previous tile, whose loads the kernel would then move too. */
struct operand_load operand_load_with_edge(const struct launch_geometry *geometry, enum side side,
                                           uint64_t lines)
{
    const struct launch_config *launch = &geometry->launch;
    const struct tile_schedule *schedule = &geometry->schedule;
    struct operand_load load = geometry->loads[side];
    uint32_t tile_lines = side == SIDE_A ? schedule->tile_rows : schedule->tile_cols;
    uint32_t grain = load.is_mn_major ? WGMMA_M : LINES_PER_SWIZZLE;
    uint32_t last_stage = launch->staging_offset - launch->stage_bytes;
    uint32_t room = (launch->barriers_offset - last_stage - geometry->reach[side]) / LINE_BYTES;
    uint64_t start = (lines - 1) / tile_lines * tile_lines;
    uint64_t past_edge = start + (uint64_t)load.first_up_box * load.box_lines - lines;
    uint64_t back = min_u64(min_u64(past_edge, min_u64(start, tile_lines)), room) / grain * grain;

    load.last_start = (uint32_t)(start - back);
    load.edge_bytes = (uint32_t)back * LINE_BYTES;
    return load;
}

void compute_geometry(const struct kernel_config *config, const struct operand_path *path,
                      struct place size, const struct target *target, struct launch_geometry *out)
{
    struct place counts = tile_counts(config, path, size);

    *out = (struct launch_geometry){
        .launch = {.consumers = config->consumers,
                   .is_ping_pong = config->is_ping_pong,
                   .tile_rows = tile_rows_of(config),
                   .multicast_shift = multicast_shift_of(config),
                   .delays_dependents = config->smem_shift > 0},
        .schedule = {.tile_rows = rows_per_tile(config, path, size.row, counts),
                     .tile_cols = tile_cols_of(config, path),
                     .row_shift = config->multicast_shifts[SIDE_B],
                     .col_shift = config->multicast_shifts[SIDE_A],
                     .k_tiles = divisor_of(ceil_div(path->matmul.k, path->tile_k)),
                     .tile_k = path->tile_k},
    };
    schedule_tiles(config, path, counts, target, out);
    lay_out_stages(config, path, size, counts, out);
    out->launch.releases_by_warpgroup = releases_by_warpgroup(config, path);
    out->launch.is_in_cluster = cluster_blocks_of(&out->launch) > 1;
}

/* A part's place is its cluster's number plus its tile's. */
uint64_t stream_k_partials_bytes(const struct kernel_config *config,
                                 const struct launch_geometry *geometry)
{
    const struct tile_schedule *schedule = &geometry->schedule;
    uint64_t places = geometry->clusters + schedule->streamed_k_tiles / schedule->k_tiles.value;

    return places * (tile_rows_of(config) << multicast_shift_of(config)) * shape_of(config)->cols *
           sizeof(float);
}

bool keeps_to_cap(const struct launch_geometry *geometry, const struct target *target)
{
    return geometry->clusters <= clusters_allowed(target, cluster_blocks_of(&geometry->launch));
}

unsigned decompositions_of_geometry(const struct launch_geometry *geometry)
{
    const struct tile_schedule *schedule = &geometry->schedule;
    bool uses_stream_k =
        schedule->streamed_k_tiles && schedule->k_tiles_per_cluster.value % schedule->k_tiles.value;

    return (geometry->launch.splits.value * geometry->k_slices > 1 ? DECOMPOSITION_SPLIT_K : 0) |
           (uses_stream_k ? DECOMPOSITION_STREAM_K : 0);
}
