#include "kernels/hopper/matmul/stages.h"

#include "proto/util.h"

#define LINES_PER_SWIZZLE 8
#define RESERVED_SHARED_BYTES 1024 /* by the driver, for each block */

/* Four stages of this size fit beside two strips for each warp. */
#define LARGE_STAGE_BYTES (48 << 10)

/* By each block, while the kernel before is finishing. A block that starts beside one of that
 * kernel's takes a quarter of this, lest it slow that one. */
#define PREFETCHED_BYTES (108 << 10)

/* The L2 cache's policies, as createpolicy makes them. */
#define EVICT_NORMALLY UINT64_C(0x1000000000000000)
#define EVICT_FIRST UINT64_C(0x12F0000000000000)

static struct feed feed_of(uint32_t lines, uint32_t parts, bool lies_across, bool is_read_once)
{
    uint32_t box_lines =
        lies_across ? SLAB_ROWS : (uint32_t)round_up(ceil_div(lines, parts), LINES_PER_SWIZZLE);
    uint32_t boxes = (uint32_t)round_up(ceil_div(lines, box_lines), parts);

    return (struct feed){.boxes = boxes,
                         .box_lines = box_lines,
                         .box_bytes = box_lines * LINE_BYTES,
                         .lies_across = lies_across,
                         .first_up_box = boxes,
                         .cache_policy = is_read_once ? EVICT_FIRST : EVICT_NORMALLY};
}

/* A stage has no more lines than a tile needs, but that a gate's halves have fixed places. The sums
 * that wgmma makes of whatever follows the lines are never stored. */
static void arrange_feeds(const struct design *design, const struct route *route, struct place size,
                          struct place counts, struct arrangement *out)
{
    struct feed *a = &out->feeds[SIDE_A], *b = &out->feeds[SIDE_B];
    uint32_t rows = (uint32_t)min_u64(size.row, out->schedule.tile_rows);
    uint32_t cols = shape_of(design)->cols;

    if (!fuses_gate(design, route))
        cols = (uint32_t)min_u64(size.col, cols);
    *a = feed_of(rows, sharers_of(design, SIDE_A), route->inputs[SIDE_A].lies_across,
                 counts.col == 1);
    *b = feed_of(cols, max_u64(sharers_of(design, SIDE_B), 1 + fuses_gate(design, route)),
                 route->inputs[SIDE_B].lies_across, counts.row == 1);
    b->first_up_box >>= fuses_gate(design, route);
    out->crew.b_offset = a->boxes * a->box_bytes;
    out->crew.stage_bytes = out->loaded_bytes = out->crew.b_offset + b->boxes * b->box_bytes;
    if (shape_of(design)->family == FAMILY_grouped) {
        out->crew.b_offset = tile_rows_of(design) * LINE_BYTES;
        out->crew.stage_bytes = out->crew.b_offset + shape_of(design)->cols * LINE_BYTES;
    }
}

static void note_reach(const struct design *design, struct arrangement *out)
{
    uint64_t cols =
        round_up(shape_of(design)->cols, out->feeds[SIDE_B].lies_across ? SLAB_ROWS : 1);

    out->reach[SIDE_A] = out->crew.tile_rows * LINE_BYTES;
    out->reach[SIDE_B] = out->crew.b_offset + (uint32_t)cols * LINE_BYTES;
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

/* The ring gets what the strips or the inbox leave. What wgmma reads past a short operand must
 * still lie within the block's memory. */
static void fit_ring(uint32_t other_bytes, uint32_t scale_bytes, struct arrangement *out)
{
    struct crew *crew = &out->crew;
    uint32_t reach = (uint32_t)max_u64(out->reach[SIDE_A], out->reach[SIDE_B]);
    uint32_t after_ring =
        max_u64(other_bytes, max_u64(reach, crew->stage_bytes) - crew->stage_bytes);

    crew->stages = divisor_of(min_u64(MOST_STAGES, (crew->barriers_offset - after_ring) /
                                                       (crew->stage_bytes + scale_bytes)));
    crew->strips_offset = crew->stages.value * crew->stage_bytes;
    crew->scales_offset = crew->strips_offset + after_ring;
}

static uint32_t strips_bytes(const struct crew *crew)
{
    return 4 * crew->consumers * crew->strips_per_warp * STRIP_BYTES;
}

/* A second strip lets a warp fill one while the other leaves, but the ring comes first. */
static uint32_t strips_per_warp(const struct design *design, const struct route *route,
                                const struct crew *crew)
{
    bool is_tight = crew->stage_bytes > LARGE_STAGE_BYTES || design->room_shift > 1;

    return route->is_scaled || is_tight ? 1 : 2;
}

static void divide_shared_memory(const struct design *design, const struct route *route,
                                 uint64_t rows, struct arrangement *out)
{
    struct crew *crew = &out->crew;
    uint32_t scale_bytes = route->is_scaled ? (crew->tile_rows + shape_of(design)->cols) * 4 : 0;
    bool is_split = shape_of(design)->family == FAMILY_split;

    crew->strips_per_warp = is_split ? 0 : strips_per_warp(design, route, crew);
    out->loaded_bytes += scale_bytes;
    out->shared_bytes =
        ((MOST_SHARED_BYTES + RESERVED_SHARED_BYTES) >> design->room_shift) - RESERVED_SHARED_BYTES;
    crew->barriers_offset = out->shared_bytes - BARRIER_BYTES - DUMP_BYTES;
    fit_ring(is_split ? inbox_bytes(design, rows, out) : strips_bytes(crew), scale_bytes, out);
    crew->prefetched_steps = (PREFETCHED_BYTES >> 2 * crew->holds_next_back) / crew->stage_bytes;
}

void arrange_stages(const struct design *design, const struct route *route, struct place size,
                    struct place counts, struct arrangement *out)
{
    arrange_feeds(design, route, size, counts, out);
    note_reach(design, out);
    divide_shared_memory(design, route, size.row, out);
}

/* The last tile's loads start as far back as spares the lines past the edge, in whole rounds of the
 * swizzle or whole slabs, and as keeps wgmma within the block's memory. */
struct feed feed_with_edge(const struct arrangement *arrangement, enum side side, uint64_t lines)
{
    const struct crew *crew = &arrangement->crew;
    const struct schedule *schedule = &arrangement->schedule;
    struct feed feed = arrangement->feeds[side];
    uint32_t tile_lines = side == SIDE_A ? schedule->tile_rows : schedule->tile_cols;
    uint32_t grain = feed.lies_across ? SLAB_ROWS : LINES_PER_SWIZZLE;
    uint32_t last_stage = crew->strips_offset - crew->stage_bytes;
    uint32_t room = (crew->barriers_offset - last_stage - arrangement->reach[side]) / LINE_BYTES;
    uint64_t start = (lines - 1) / tile_lines * tile_lines;
    uint64_t past_edge = start + (uint64_t)feed.first_up_box * feed.box_lines - lines;
    uint64_t back = min_u64(min_u64(past_edge, start), room) / grain * grain;

    feed.last_start = (uint32_t)(start - back);
    feed.edge_bytes = (uint32_t)back * LINE_BYTES;
    return feed;
}
