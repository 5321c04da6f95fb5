#include "kernels/hopper/matmul/arrangement.h"

#include <math.h>

#include "kernels/hopper/chip.h"
#include "kernels/hopper/matmul/stages.h"

#define MOST_STREAMED_PIECES 5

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

/* Tiles that share D's rows evenly load the fewest lines, unless those come in whole slabs. */
static uint32_t rows_per_tile(const struct design *design, const struct route *route, uint64_t rows,
                              struct place counts)
{
    if (route->inputs[SIDE_A].lies_across)
        return tile_rows_of(design);
    return (uint32_t)round_up(ceil_div(rows, counts.row * sharers_of(design, SIDE_B)), STRIP_ROWS);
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
        .schedule = {.tile_rows = rows_per_tile(design, route, size.row, counts),
                     .tile_cols = tile_cols_of(design, route),
                     .shares_a = design->shares_a,
                     .steps = divisor_of(ceil_div(route->matmul.k, route->step_depth)),
                     .step_depth = route->step_depth},
    };
    schedule_tiles(design, route, counts, target, out);
    arrange_stages(design, route, size, counts, out);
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
