#include "kernels/hopper/matmul/arrangement.h"

#include <math.h>

#include "kernels/hopper/chip.h"

#define MOST_STREAMED_PIECES 5
#define RESERVED_SHARED_BYTES 1024 /* by the driver, for each block */

/* By each block, while the kernel before is finishing. A block that starts beside one of that
 * kernel's takes a quarter of this, lest it slow that one. */
#define PREFETCHED_BYTES (108 << 10)

/* The L2 cache's policies, as createpolicy makes them. */
#define EVICT_NORMALLY UINT64_C(0x1000000000000000)
#define EVICT_FIRST UINT64_C(0x12F0000000000000)

struct divisor divisor_of(uint64_t value)
{
    if (value <= 1)
        return (struct divisor){1, UINT32_C(1) << 31, 31};

    uint32_t shift = 31 + 64 - (uint32_t)__builtin_clzll(value - 1);

    return (struct divisor){(uint32_t)value, (uint32_t)ceil_div(UINT64_C(1) << shift, value),
                            shift};
}

uint32_t clusters_at_once(const struct design *design, uint32_t blocks, const struct target *target)
{
    uint64_t clusters = min_u64(clusters_in_a_wave(target, blocks), MOST_UNITS / blocks);

    return (uint32_t)min_u64(clusters << design->fill_shift, clusters_allowed(target, blocks));
}

static void choose_pieces(const struct design *design, uint32_t least_slices,
                          const struct target *target, struct arrangement *out)
{
    uint32_t steps = out->schedule.steps.value, most = max_u64(1, steps / FEWEST_PIECE_STEPS);
    uint32_t splits = min_u64(design->splits ? design->splits : 1, most);
    uint32_t room = clusters_at_once(design, splits << design->sharer_shift, target) / out->tiles;

    while (!design->slices && splits > 2 && room == 0)
        room = clusters_at_once(design, --splits << design->sharer_shift, target) / out->tiles;
    out->crew.splits = divisor_of(splits);
    out->slices = design->slices ? max_u64(1, min_u64(room, most / splits)) : 1;
    if (least_slices > out->slices)
        out->slices = least_slices;
    out->schedule.piece_steps = steps / (splits * out->slices);
    out->schedule.longer_pieces = steps % (splits * out->slices);
}

/* A wave that is about square reads the fewest lines of A and B. */
static void order_tiles(const struct design *design, struct place counts, uint32_t at_once,
                        struct schedule *schedule)
{
    double aspect = (double)shape_of(design)->cols * sharers_of(design, SIDE_A) /
                    (tile_rows_of(design) * sharers_of(design, SIDE_B));
    uint64_t bands = max_u64(1, (uint64_t)lround((double)counts.row / sqrt(at_once * aspect)));
    uint64_t band_rows = ceil_div(counts.row, bands);

    schedule->cols = (uint32_t)counts.col;
    schedule->last_band = (uint32_t)((counts.row - 1) / band_rows);
    schedule->band_rows = divisor_of(band_rows);
    schedule->last_band_rows = divisor_of(counts.row - schedule->last_band * band_rows);
    schedule->per_band = divisor_of(band_rows * counts.col);
    schedule->per_matrix = divisor_of(counts.row * counts.col);
    schedule->per_slice = divisor_of(counts.row * counts.col * counts.batch * counts.outer);
    schedule->batch = divisor_of(counts.batch);
}

static void stream_last_wave(const struct target *target, uint32_t at_once, struct arrangement *out)
{
    struct schedule *schedule = &out->schedule;
    uint32_t steps = schedule->steps.value, left_over = out->tiles % at_once;
    uint64_t fewest = max_u64(FEWEST_STREAMED_STEPS, ceil_div(steps, MOST_STREAMED_PIECES - 1));

    schedule->end_tile -= left_over;
    schedule->streamed_steps = left_over * steps;
    schedule->share = divisor_of(max_u64(fewest, ceil_div(schedule->streamed_steps, at_once)));
    schedule->counters = target->counters;
    if (schedule->end_tile == 0)
        out->clusters = (uint32_t)ceil_div(schedule->streamed_steps, schedule->share.value);
}

static void schedule_tiles(const struct design *design, const struct route *route,
                           struct place counts, const struct target *target,
                           struct arrangement *out)
{
    out->tiles = (uint32_t)(counts.row * counts.col * counts.batch * counts.outer);
    choose_pieces(design, route->least_slices, target, out);

    uint32_t at_once = max_u64(1, clusters_at_once(design, cluster_blocks_of(&out->crew), target));
    order_tiles(design, counts, at_once, &out->schedule);
    out->clusters = out->schedule.end_tile = out->tiles * out->slices;
    if (shape_of(design)->family != FAMILY_split)
        out->clusters = min_u64(out->clusters, at_once);
    if (design->streams)
        stream_last_wave(target, at_once, out);
}

static struct feed feed_of(uint32_t lines, uint32_t parts, bool lies_across, bool is_read_once)
{
    uint32_t box_lines = lies_across ? SLAB_ROWS : (uint32_t)round_up(ceil_div(lines, parts), 8);
    uint32_t boxes = (uint32_t)round_up(ceil_div(lines, box_lines), parts);

    return (struct feed){.boxes = boxes,
                         .box_lines = box_lines,
                         .box_bytes = box_lines * LINE_BYTES,
                         .lies_across = lies_across,
                         .first_up_box = boxes,
                         .cache_policy = is_read_once ? EVICT_FIRST : EVICT_NORMALLY};
}

/* With few rows, a stage has only so many of A. The rest of what wgmma reads is never stored. */
static void arrange_feeds(const struct design *design, const struct route *route, struct place size,
                          struct place counts, struct arrangement *out)
{
    struct feed *a = &out->feeds[SIDE_A], *b = &out->feeds[SIDE_B];
    uint32_t rows = (uint32_t)min_u64(size.row, tile_rows_of(design));

    *a = feed_of(rows, sharers_of(design, SIDE_A), route->inputs[SIDE_A].lies_across,
                 counts.col == 1);
    *b = feed_of(shape_of(design)->cols,
                 max_u64(sharers_of(design, SIDE_B), 1 + fuses_gate(design, route)),
                 route->inputs[SIDE_B].lies_across, counts.row == 1);
    b->first_up_box >>= fuses_gate(design, route);
    out->crew.b_offset = a->boxes * a->box_bytes;
    out->crew.stage_bytes = out->loaded_bytes = out->crew.b_offset + b->boxes * b->box_bytes;
    if (shape_of(design)->family == FAMILY_grouped) {
        out->crew.b_offset = tile_rows_of(design) * LINE_BYTES;
        out->crew.stage_bytes = out->crew.b_offset + shape_of(design)->cols * LINE_BYTES;
    }
}

/* The patches of a tile go to the blocks in turn, and each block hears from all. */
static uint32_t inbox_bytes(const struct design *design, uint64_t rows,
                            const struct arrangement *out)
{
    uint64_t patches = ceil_div(min_u64(rows, out->crew.tile_rows), STRIP_ROWS) *
                       (out->schedule.tile_cols / PATCH_COLS);

    return (uint32_t)round_up(patches, out->crew.splits.value) * PATCH_BYTES *
           (shape_of(design)->cols / out->schedule.tile_cols);
}

static void divide_shared_memory(const struct design *design, const struct route *route,
                                 uint64_t rows, struct arrangement *out)
{
    struct crew *crew = &out->crew;
    uint32_t scale_bytes = route->is_scaled ? (crew->tile_rows + shape_of(design)->cols) * 4 : 0;
    bool is_split = shape_of(design)->family == FAMILY_split;

    crew->strips_per_warp = is_split ? 0 : route->is_scaled || design->room_shift > 1 ? 1 : 2;
    out->loaded_bytes += scale_bytes;
    out->shared_bytes =
        ((MOST_SHARED_BYTES + RESERVED_SHARED_BYTES) >> design->room_shift) - RESERVED_SHARED_BYTES;

    /* What wgmma reads past a short A must still lie within the block's memory. */
    uint32_t after_ring =
        max_u64(is_split ? inbox_bytes(design, rows, out)
                         : 4 * crew->consumers * crew->strips_per_warp * STRIP_BYTES,
                max_u64(crew->tile_rows * LINE_BYTES, crew->stage_bytes) - crew->stage_bytes);
    crew->barriers_offset = out->shared_bytes - BARRIER_BYTES - DUMP_BYTES;
    crew->stages = divisor_of(min_u64(MOST_STAGES, (crew->barriers_offset - after_ring) /
                                                       (crew->stage_bytes + scale_bytes)));
    crew->strips_offset = crew->stages.value * crew->stage_bytes;
    crew->scales_offset = crew->strips_offset + after_ring;

    crew->prefetched_steps = (PREFETCHED_BYTES >> 2 * crew->holds_next_back) / crew->stage_bytes;
}

void arrange(const struct design *design, const struct route *route, struct place size,
             const struct target *target, struct arrangement *out)
{
    struct place counts = tile_counts(design, route, size);

    *out = (struct arrangement){
        .crew = {.consumers = design->consumers,
                 .takes_turns = design->takes_turns,
                 .tile_rows = tile_rows_of(design),
                 .sharer_shift = design->sharer_shift,
                 .holds_next_back = design->room_shift > 0},
        .schedule = {.tile_cols = tile_cols_of(design, route),
                     .shares_a = design->shares_a,
                     .steps = divisor_of(ceil_div(route->matmul.k, route->step_depth)),
                     .step_depth = route->step_depth},
    };
    schedule_tiles(design, route, counts, target, out);
    arrange_feeds(design, route, size, counts, out);
    divide_shared_memory(design, route, size.row, out);
}

/* A part's place is its cluster's number plus its tile's. */
uint64_t streamed_sums_bytes(const struct design *design, const struct arrangement *arrangement)
{
    const struct schedule *schedule = &arrangement->schedule;
    uint64_t places = arrangement->clusters + schedule->streamed_steps / schedule->steps.value;

    return places * (tile_rows_of(design) << design->sharer_shift) * shape_of(design)->cols *
           sizeof(float);
}

bool keeps_to_cap(const struct arrangement *arrangement, const struct target *target)
{
    return arrangement->clusters <= clusters_allowed(target, cluster_blocks_of(&arrangement->crew));
}

unsigned cuts_of_arrangement(const struct arrangement *arrangement)
{
    const struct schedule *schedule = &arrangement->schedule;
    bool streams = schedule->streamed_steps && schedule->share.value % schedule->steps.value;

    return (arrangement->crew.splits.value * arrangement->slices > 1 ? CUT_SPLIT_K : 0) |
           (streams ? CUT_STREAM_K : 0);
}
