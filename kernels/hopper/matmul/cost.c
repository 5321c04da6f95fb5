/* A launch takes about as long as its busiest block, or as the cache, the memory or the power limit
 * allow, whichever is longest. */
#include "kernels/hopper/matmul/cost.h"

#include <math.h>

#include "kernels/hopper/caches.h"
#include "kernels/hopper/chip.h"
#include "kernels/hopper/matmul/launch.h"
#include "kernels/hopper/matmul/panels.h"
#include "kernels/hopper/matmul/rates.h"
#include "kernels/hopper/wide/bare.h"

/* These are not fitted. */
#define NS_PER_STAGE_VALUE 0.015
#define NS_PER_AUX_VALUE 0.04
#define NS_PER_C_VALUE 0.1
#define NS_PER_CURVE_VALUE 0.085
#define LONE_CURVE_SLOWING 3.0
#define NS_PER_FINISHED_VALUE 0.004
#define UPLOAD_NS 8000.0
#define LINE_SUM_STEP_NS 430.0
#define LINE_SUM_BLOCKS_AT_ONCE 2

/* Sharing an operand gains nothing in the short bursts that a survey times, but saves power, which
 * is worth a few percent under a lasting load. */
#define POWER_NS_PER_CACHED_BYTE 3e-6

/* A little more than the longer of two overlapping times, the more the closer they are. */
static double overlap(double a, double b)
{
    double a_4 = a * a * a * a, b_4 = b * b * b * b;

    return sqrt(sqrt(sqrt(a_4 * a_4 + b_4 * b_4)));
}

struct launch {
    const struct design *design;
    const struct route *route;
    struct place size;
    struct arrangement plan;
};

static double tile_sums(const struct launch *l)
{
    return (double)l->plan.crew.tile_rows * shape_of(l->design)->cols;
}

/* Of one block's tile, those that lie in D's rows. */
static double kept_sums(const struct launch *l)
{
    return (double)min_u64(l->plan.schedule.tile_rows, round_up(l->size.row, STRIP_ROWS)) *
           shape_of(l->design)->cols;
}

static double tensor_step_ns(const struct launch *l)
{
    uint32_t cols = shape_of(l->design)->cols;
    double ns = tile_sums(l) * NS_PER_SUM;

    if (!sums_in_two_levels(l->route))
        return ns;
    return ns * TWO_LEVEL_SLOWING * (PROMOTED_COLS(cols) < cols ? HALVED_STEP_SLOWING : 1);
}

static bool is_fused(const struct launch *l)
{
    return design_fuses(l->design, l->route) && l->plan.slices == 1;
}

static bool stores_unaligned(const struct launch *l)
{
    return is_fused(l) && !can_be_mapped(&l->route->matmul.d);
}

static bool fuses_curve(const struct launch *l)
{
    return is_fused(l) && l->route->call->problem.activation > GEMMD_ACT_RELU;
}

/* Only a short step waits for the blocks that share its operand, and not where warpgroups take
 * turns with large tiles. */
static double sharing_ns(const struct launch *l)
{
    if (l->design->takes_turns)
        return 0;
    return l->plan.crew.sharer_shift * SHARING_NS *
           fmax(0, 1 - tensor_step_ns(l) / SHARING_HIDDEN_NS);
}

/* 0 if the operand's lines start with the cache's. */
static double crooked_line_ns(const struct launch *l, enum side side)
{
    uint64_t pitch = line_stride(side_of(&l->route->matmul, side)) * l->route->element_bytes;

    if (l->route->inputs[side].is_packed || pitch < CACHE_LINE_BYTES ||
        pitch % CACHE_LINE_BYTES == 0)
        return 0;
    return pitch % SECTOR_BYTES ? NS_PER_MID_SECTOR_LINE : NS_PER_STRADDLING_LINE;
}

/* The copy engine is slow to ask for crooked lines, and sharers each ask for only their part. */
static double asking_ns(const struct launch *l)
{
    const double line_ns[] = {crooked_line_ns(l, SIDE_A), crooked_line_ns(l, SIDE_B)};
    double ns = 0;

    for (enum side side = 0; side < SIDE_COUNT && line_ns[SIDE_A] + line_ns[SIDE_B] > 0; side++) {
        const struct feed *feed = &l->plan.feeds[side];

        ns += (double)feed->boxes * feed->box_lines / sharers_of(l->design, side) *
              fmax(line_ns[side], NS_PER_STRAIGHT_LINE);
    }
    return ns;
}

/* `neighbours` blocks, this one among them, share the multiprocessor. */
static double step_ns(const struct launch *l, double neighbours)
{
    const struct crew *crew = &l->plan.crew;
    double read_bytes =
        (double)crew->tile_rows / SLAB_ROWS * (SLAB_BYTES + shape_of(l->design)->cols * LINE_BYTES);
    double boxes = l->plan.feeds[SIDE_A].boxes + l->plan.feeds[SIDE_B].boxes;
    double loading =
        fmax(overlap(l->plan.loaded_bytes * NS_PER_LOADED_BYTE, boxes * NS_PER_BOX), asking_ns(l));
    double moving = overlap((read_bytes + l->plan.loaded_bytes) * NS_PER_SHARED_BYTE, loading);
    double waiting = overlap(LEAST_STEP_NS, LOAD_LATENCY_NS / (crew->stages.value - 1));

    if (sums_in_two_levels(l->route) && (crew->consumers == 1 || crew->takes_turns))
        waiting =
            fmax(waiting, tensor_step_ns(l) + LONE_TWO_LEVEL_NS * shape_of(l->design)->cols / 128);
    return overlap(neighbours * overlap(tensor_step_ns(l), moving), waiting) + sharing_ns(l);
}

/* Of one tile, beyond its store. A warpgroup that takes turns works out its curve alone, and beside
 * the other's products. */
static double epilogue_ns(const struct launch *l)
{
    double curve_ns = NS_PER_CURVE_VALUE * (l->design->takes_turns ? LONE_CURVE_SLOWING : 1);
    uint64_t joining_scale_a = ROLE_BIT(GEMMD_ROLE_SCALE_B) | ROLE_BIT(GEMMD_ROLE_SCALE_D);
    int stages = __builtin_popcountll(l->route->call->roles & ~joining_scale_a) - 3;
    double ns_per_value = stages * NS_PER_STAGE_VALUE + fuses_curve(l) * curve_ns +
                          call_has(l->route->call, GEMMD_ROLE_AUX) * NS_PER_AUX_VALUE +
                          call_has(l->route->call, GEMMD_ROLE_C) * NS_PER_C_VALUE;

    return is_fused(l) ? kept_sums(l) * ns_per_value / l->plan.crew.splits.value : 0;
}

static double tile_finish_ns(const struct launch *l)
{
    const struct tensor *d = &l->route->matmul.d;
    double bytes = is_fused(l) ? type_bits(d->type) / 8.0 : sizeof(float);
    double ns_per_value = bytes * NS_PER_STORED_BYTE;

    if (stores_unaligned(l))
        ns_per_value *= UNALIGNED_STORE_SLOWING;

    return TILE_NS + epilogue_ns(l) + kept_sums(l) * ns_per_value / l->plan.crew.splits.value;
}

static double joining_ns(const struct launch *l)
{
    const struct schedule *schedule = &l->plan.schedule;
    double bytes = kept_sums(l) * sizeof(float);

    if (l->plan.crew.splits.value > 1)
        return bytes * NS_PER_SPLIT_BYTE;
    if (!(cuts_of_arrangement(&l->plan) & CUT_STREAM_K))
        return 0;
    return STREAM_NS + bytes * NS_PER_STREAMED_BYTE *
                           (1 + (double)schedule->steps.value / schedule->share.value);
}

/* Taking turns, or a neighbour, keeps the tensor cores at work while a tile is finished. */
static double busiest_block_ns(const struct launch *l, double neighbours)
{
    const struct schedule *schedule = &l->plan.schedule;
    double tiles = ceil((double)schedule->end_tile / l->plan.clusters);
    double steps = schedule->piece_steps + (schedule->longer_pieces > 0);
    double summing = steps * step_ns(l, neighbours), finishing = tile_finish_ns(l);
    double tile_ns = summing + finishing;

    if (l->design->takes_turns)
        tile_ns = overlap(summing + HIDDEN_TILE_SHARE * (finishing - epilogue_ns(l)), tile_ns / 2);
    else if (neighbours >= 2)
        tile_ns =
            overlap(summing + NEIGHBOURED_TILE_SHARE * finishing, summing / neighbours + finishing);
    if (schedule->streamed_steps)
        return tiles * tile_ns + schedule->share.value * step_ns(l, neighbours);
    return (tiles - 1) * tile_ns + summing;
}

static double memory_bytes(const struct launch *l)
{
    double matrices = (double)l->size.batch * (double)l->size.outer;
    double inputs = (double)(l->size.row + l->size.col + l->route->matmul.up_col) *
                    (double)l->route->matmul.k * l->route->element_bytes;
    double outputs =
        (double)l->size.row * (double)l->size.col * type_bits(l->route->matmul.d.type) / 8;

    return matrices * (inputs + outputs);
}

static double all_steps(const struct launch *l)
{
    return (double)l->plan.tiles * l->plan.schedule.steps.value * (1 << l->design->sharer_shift);
}

static double cached_bytes(const struct launch *l)
{
    const struct feed *a = &l->plan.feeds[SIDE_A], *b = &l->plan.feeds[SIDE_B];

    return all_steps(l) * ((double)a->boxes * a->box_bytes / sharers_of(l->design, SIDE_A) +
                           (double)b->boxes * b->box_bytes / sharers_of(l->design, SIDE_B));
}

static double memory_ns(const struct launch *l, const struct target *target)
{
    return memory_bytes(l) / memory_bytes_per_ns(target);
}

/* Blocks that stream are out of step, so the cache cannot share a large operand among them. This is
 * how much longer their shares then take. */
static double rereading_ns(const struct launch *l, const struct target *target)
{
    const struct schedule *schedule = &l->plan.schedule;
    double streamed = (double)schedule->streamed_steps / l->plan.tiles / schedule->steps.value;

    if (!schedule->streamed_steps)
        return 0;

    double reread = streamed * (cached_bytes(l) * REREAD_SHARE) *
                    fmin(1, streamed * memory_bytes(l) / REREAD_FROM_BYTES);
    double otherwise_ns =
        fmax(schedule->share.value * step_ns(l, 1), streamed * memory_ns(l, target));
    return overlap(reread / memory_bytes_per_ns(target), otherwise_ns) - otherwise_ns;
}

static double chip_ns(const struct launch *l, const struct target *target)
{
    double power_ns = all_steps(l) * tensor_step_ns(l) * POWER_SHARE / target->compute_units;
    double cache_ns =
        cached_bytes(l) * NS_PER_CACHED_BYTE * (stores_unaligned(l) ? UNALIGNED_CACHE_SLOWING : 1);

    return overlap(overlap(cache_ns, memory_ns(l, target) + cache_ns * CACHE_IN_MEMORY_SHARE),
                   power_ns);
}

/* Over 1, some blocks share a multiprocessor, since large clusters leave others unused. */
static double fill_of(const struct launch *l, const struct target *target)
{
    return l->plan.clusters / (double)clusters_in_a_wave(target, cluster_blocks_of(&l->plan.crew));
}

/* Multiprocessors come in pairs that share a path to the cache. Blocks spread over the pairs,
 * unless their cluster fills a whole group of them. */
static double pair_ns(const struct launch *l, const struct target *target)
{
    double cluster = cluster_blocks_of(&l->plan.crew), fill = fill_of(l, target);
    double doubled = cluster > USUAL_SPLITS ? 1 : fmin(1, fmax(0, 2 * fill - 1) * PAIRING);
    double on_a_pair = 1 + doubled + OVERFILLED_PAIR * (ceil(fill) - 1);

    return on_a_pair / (l->plan.clusters * cluster) *
           (memory_bytes(l) * NS_PER_DRAWN_BYTE + cached_bytes(l) * NS_PER_PAIR_BYTE);
}

/* Blocks that could share a multiprocessor sometimes do, even while others stand idle. */
static double launch_ns(const struct launch *l, const struct target *target)
{
    double fill = fill_of(l, target);
    double neighbours = fill > 1 ? ceil(fill) : 1 + (l->design->room_shift > 0) * CROWDING * fill;

    return LAUNCH_NS + (l->design->room_shift ? HOLDING_BACK_NS : LATE_START_NS * fmin(fill, 1)) +
           (cluster_blocks_of(&l->plan.crew) > 1) * CLUSTER_NS +
           overlap(overlap(busiest_block_ns(l, neighbours), pair_ns(l, target)),
                   chip_ns(l, target)) +
           rereading_ns(l, target) + cached_bytes(l) * POWER_NS_PER_CACHED_BYTE +
           (fill > 1) * DOUBLING_NS + joining_ns(l) + tile_finish_ns(l);
}

static double helpers_ns(const struct launch *l, const struct panel_layout *layout)
{
    double values =
        (double)l->size.row * (double)l->size.col * (double)(l->size.batch * l->size.outer);
    double packed_bytes = (double)(layout->sums - PARTIAL_SUMS_BYTES), ns = 0;

    if (packed_bytes > 0)
        ns += PACK_NS + 2 * packed_bytes * NS_PER_PACKED_BYTE;
    if (l->plan.slices > 1)
        return ns + SLICE_NS + values * l->plan.slices * sizeof(float) * NS_PER_SLICED_BYTE;
    return design_fuses(l->design, l->route) ? ns : ns + SLICE_NS + values * NS_PER_FINISHED_VALUE;
}

static double wgmma_product_ns(const struct design *design, const struct route *route,
                               const struct target *target)
{
    struct place whole = whole_size(&route->matmul);
    struct launch l = {design, route};
    struct panel_layout layout;

    lay_out_panels(route, design_fuses(design, route), &layout);
    l.size = layout.size;
    arrange(design, route, l.size, target, &l.plan);
    if (!keeps_to_cap(&l.plan, target))
        return INFINITY;

    int launches = is_gated(&route->matmul) && !design_fuses(design, route) ? 2 : 1;
    return part_count(whole, l.size) * (launches * launch_ns(&l, target) + helpers_ns(&l, &layout));
}

static struct split wide_split_of(const struct route *route, struct place size,
                                  const struct target *target)
{
    const struct matmul_args panel = {.a.type = route->sum_type,
                                      .m = size.row,
                                      .n = size.col,
                                      .k = route->matmul.k,
                                      .batch = size.batch,
                                      .outer_batch = size.outer};

    return panel.k ? wide_bare_split(&panel, target) : (struct split){0};
}

static double wide_product_ns(const struct route *route, const struct target *target)
{
    struct panel_layout layout;

    lay_out_panels(route, false, &layout);

    const struct launch l = {NULL, route, layout.size};
    struct split split = wide_split_of(route, l.size, target);
    double panels = part_count(whole_size(&route->matmul), l.size);

    if (panels * (double)split.launches > MOST_LAUNCHES)
        return INFINITY;
    return panels * ((1 + is_gated(&route->matmul)) * split.ns + helpers_ns(&l, &layout));
}

/* A block sums a few lines from end to end, however long they are. */
static double line_sums_ns(const struct call *call, gemmd_role role, uint64_t depth,
                           const struct target *target)
{
    const struct operand *sums = &call->operands[role];
    uint64_t lines = sums->rows * sums->cols * sums->batch * sums->outer_batch;
    uint64_t waves =
        ceil_div(lines, (uint64_t)LINE_SUM_SIDE * LINE_SUM_BLOCKS_AT_ONCE * target->compute_units);

    return (double)waves * (double)(ceil_div(depth, LINE_SUM_SIDE) + 1) * LINE_SUM_STEP_NS;
}

double product_ns(const struct design *design, const struct route *route,
                  const struct target *target)
{
    const struct call *call = route->call;
    const gemmd_problem *problem = &call->problem;

    return (design ? wgmma_product_ns(design, route, target) : wide_product_ns(route, target)) +
           line_sums_ns(call, GEMMD_ROLE_SUM_A, problem->k, target) +
           line_sums_ns(call, GEMMD_ROLE_SUM_B, problem->k, target) +
           line_sums_ns(call, GEMMD_ROLE_BIAS_GRADIENT,
                        problem->bias_axis == GEMMD_PER_ROW ? problem->n : problem->m, target);
}

static unsigned cuts_of_panel(const struct design *design, const struct route *route,
                              struct place size, const struct target *target)
{
    struct arrangement arrangement;

    if (!design)
        return cuts_of_split(wide_split_of(route, size, target));
    arrange(design, route, size, target, &arrangement);
    return cuts_of_arrangement(&arrangement);
}

/* The last panel along an axis may be shorter, and so be cut otherwise. */
unsigned cuts_of_product(const struct design *design, const struct route *route,
                         const struct target *target)
{
    struct place sizes[MOST_PANEL_SIZES];
    struct panel_layout layout;
    unsigned cuts = 0;

    if (design && !design->splits && !design->streams)
        return route->least_slices > 1 ? CUT_SPLIT_K : 0;
    lay_out_panels(route, design_fuses(design, route), &layout);
    for (size_t i = list_panel_sizes(whole_size(&route->matmul), layout.size, sizes); i-- > 0;)
        cuts |= cuts_of_panel(design, route, sizes[i], target);
    return cuts;
}

/* What a group's members ask of the chip. */
struct load {
    double blocks_ns, longest_tile_ns, memory_ns, power_ns;
};

/* A warpgroup with no rows draws no power. */
static void add_member(const struct launch *l, const struct target *target, struct load *load)
{
    const struct design *design = l->design;
    uint64_t cluster_rows = (uint64_t)tile_rows_of(design) * sharers_of(design, SIDE_B);
    double working =
        (double)round_up(l->size.row, SLAB_ROWS) / (double)round_up(l->size.row, cluster_rows);
    double tile_ns = l->plan.schedule.steps.value * step_ns(l, 1) +
                     tile_finish_ns(l) * (design->takes_turns ? HIDDEN_TILE_SHARE : 1);

    load->blocks_ns +=
        tile_ns * l->plan.tiles * (1 << design->sharer_shift) / target->compute_units;
    load->longest_tile_ns = fmax(load->longest_tile_ns, tile_ns);
    load->memory_ns += memory_ns(l, target);
    load->power_ns +=
        working * all_steps(l) * tensor_step_ns(l) * GROUP_POWER_SHARE / target->compute_units +
        cached_bytes(l) * GROUP_POWER_NS_PER_CACHED_BYTE;
}

double group_launch_ns(const struct design *design, const struct call *first,
                       const struct target *target)
{
    struct load load = {0};

    for (const struct call *call = first; call; call = call->next) {
        struct route route;

        if (!route_of(call, &route) || !joins_group_launch(&route))
            continue;

        const struct design settled = design_for(design, &route);
        struct launch l = {&settled, &route, whole_size(&route.matmul)};
        arrange(&settled, &route, l.size, target, &l.plan);
        if (!keeps_to_cap(&l.plan, target))
            return INFINITY;
        /* So that a lone product is judged as the other designs judge it. */
        if (!first->next)
            return UPLOAD_NS + launch_ns(&l, target);
        add_member(&l, target, &load);
    }
    return UPLOAD_NS + load.longest_tile_ns +
           overlap(overlap(load.blocks_ns, load.memory_ns * GROUP_MEMORY_SLOWING),
                   load.power_ns + load.memory_ns * GROUP_MEMORY_POWER_SHARE);
}
