/* A launch takes about as long as its busiest block, or as the cache, the memory or the power limit
 * allow, whichever is longest. */
#include "kernels/hopper/matmul/cost.h"

#include <math.h>

#include "kernels/hopper/caches.h"
#include "kernels/hopper/chip.h"
#include "kernels/hopper/matmul/launch.h"
#include "kernels/hopper/matmul/panels.h"
#include "kernels/hopper/matmul/rates.h"
#include "kernels/hopper/wide/no_epilogue.h"

/* These are not fitted. */
#define NS_PER_STAGE_VALUE 0.015
#define NS_PER_AUX_VALUE 0.04
#define NS_PER_C_VALUE 0.1
#define NS_PER_ACTIVATED_VALUE 0.085
#define LONE_ACTIVATION_SLOWING 3.0
#define WIDE_ERF_SLOWING 4.0
#define BLOCK_SCALES_SLOWING 1.7   /* of a promotion */
#define MIN_SCALED_K_TILE_NS 650.0 /* even the smallest tile takes this long with block scales */
#define NS_PER_FINISHED_VALUE 0.004
#define UPLOAD_NS 8000.0
#define OPERAND_SUM_STEP_NS 430.0
#define OPERAND_SUM_BLOCKS_PER_SM 2

/* Multicast gains nothing in the short bursts that a survey times, but saves power, which is worth
 * a few percent under a lasting load. */
#define POWER_NS_PER_CACHED_BYTE 3e-6

/* A little more than the longer of two overlapping times, the more the closer they are. */
static double overlap(double a, double b)
{
    double a_4 = a * a * a * a, b_4 = b * b * b * b;

    return sqrt(sqrt(sqrt(a_4 * a_4 + b_4 * b_4)));
}

struct candidate {
    const struct kernel_config *config;
    const struct operand_path *path;
    struct place size;
    struct launch_geometry geometry;
};

static double tile_accumulators(const struct candidate *l)
{
    return (double)l->geometry.launch.tile_rows * shape_of(l->config)->cols;
}

/* Of one block's tile, those that lie in D's rows. */
static double stored_accumulators(const struct candidate *l)
{
    return (double)min_u64(l->geometry.schedule.tile_rows, round_up(l->size.row, WARP_TILE_ROWS)) *
           shape_of(l->config)->cols;
}

static double mma_k_tile_ns(const struct candidate *l)
{
    uint32_t cols = shape_of(l->config)->cols;
    double ns = tile_accumulators(l) * NS_PER_ACCUMULATOR;

    if (!needs_promotion(l->path))
        return ns;
    ns *= PROMOTED_COLS(cols) < cols ? HALVED_PROMOTION_SLOWING : 1;
    return l->path->is_scaled ? fmax(ns * BLOCK_SCALES_SLOWING, MIN_SCALED_K_TILE_NS)
                              : ns * PROMOTION_SLOWING;
}

static bool is_fused(const struct candidate *l)
{
    return config_fuses(l->config, l->path) && l->geometry.k_slices == 1;
}

static bool stores_unaligned(const struct candidate *l)
{
    return is_fused(l) && !suits_tma(&l->path->matmul.d);
}

static bool fuses_smooth_activation(const struct candidate *l)
{
    return is_fused(l) && l->path->call->problem.activation > GEMMD_ACT_RELU;
}

/* Only a short k-tile waits for the blocks that multicast its operand, and not with ping-pong on
 * large tiles. */
static double multicast_ns(const struct candidate *l)
{
    if (l->config->is_ping_pong)
        return 0;
    return l->geometry.launch.multicast_shift * MULTICAST_NS *
           fmax(0, 1 - mma_k_tile_ns(l) / MULTICAST_HIDDEN_NS);
}

/* 0 if the operand's lines start with the cache's. An MN-major line starts where its tile does. */
static double unaligned_line_ns(const struct candidate *l, enum side side)
{
    const struct input *input = &l->path->inputs[side];
    uint64_t pitch = line_stride(side_of(&l->path->matmul, side)) * l->path->element_bytes;
    uint64_t starts = input->is_packed || pitch < CACHE_LINE_BYTES ? 0 : pitch;

    if (side == SIDE_B && input->is_mn_major && l->size.col > l->geometry.schedule.tile_cols)
        starts |= (uint64_t)l->geometry.schedule.tile_cols * l->path->element_bytes;
    if (starts % CACHE_LINE_BYTES == 0)
        return 0;
    return starts % SECTOR_BYTES ? NS_PER_MID_SECTOR_LINE : NS_PER_STRADDLING_LINE;
}

/* TMA is slow to ask for unaligned lines. With multicast, each block asks for only its part. */
static double tma_request_ns(const struct candidate *l)
{
    const double line_ns[] = {unaligned_line_ns(l, SIDE_A), unaligned_line_ns(l, SIDE_B)};
    double ns = 0;

    for (enum side side = 0; side < SIDE_COUNT && line_ns[SIDE_A] + line_ns[SIDE_B] > 0; side++) {
        const struct operand_load *load = &l->geometry.loads[side];

        ns += (double)load->boxes * load->box_lines / multicast_blocks(l->config, side) *
              fmax(line_ns[side], NS_PER_ALIGNED_LINE);
    }
    return ns;
}

/* `neighbours` blocks, this one among them, share the SM. */
static double k_tile_ns(const struct candidate *l, double neighbours)
{
    const struct launch_config *launch = &l->geometry.launch;
    double read_bytes =
        (double)launch->tile_rows / WGMMA_M * (M64_BYTES + shape_of(l->config)->cols * LINE_BYTES);
    double boxes = l->geometry.loads[SIDE_A].own_boxes + l->geometry.loads[SIDE_B].own_boxes;
    double loading =
        fmax(overlap(l->geometry.loaded_bytes * NS_PER_LOADED_BYTE, boxes * NS_PER_BOX),
             tma_request_ns(l));
    double moving = overlap((read_bytes + l->geometry.loaded_bytes) * NS_PER_SHARED_BYTE, loading);
    double waiting = overlap(MIN_K_TILE_NS, LOAD_LATENCY_NS / (launch->stages.value - 1));

    if (needs_promotion(l->path) && (launch->consumers == 1 || launch->is_ping_pong))
        waiting =
            fmax(waiting, mma_k_tile_ns(l) + LONE_PROMOTION_NS * shape_of(l->config)->cols / 128);
    return overlap(neighbours * overlap(mma_k_tile_ns(l), moving), waiting) + multicast_ns(l) +
           tma_request_ns(l) * UNHIDDEN_REQUEST_FRACTION;
}

/* Of one tile, beyond its store. With ping-pong a consumer works out the activation alone, and
 * beside the other's wgmma. */
static double epilogue_ns(const struct candidate *l)
{
    bool is_wide_erf = l->path->call->problem.activation == GEMMD_ACT_GELU_ERF &&
                       l->geometry.schedule.tile_cols > MAX_QUICK_ERF_COLS;
    double activation_ns = NS_PER_ACTIVATED_VALUE * (is_wide_erf ? WIDE_ERF_SLOWING : 1) *
                           (l->config->is_ping_pong ? LONE_ACTIVATION_SLOWING : 1);
    uint64_t joining_scale_a = ROLE_BIT(GEMMD_ROLE_SCALE_B) | ROLE_BIT(GEMMD_ROLE_SCALE_D);
    int stages = __builtin_popcountll(l->path->call->roles & ~joining_scale_a) - 3;
    double ns_per_value = stages * NS_PER_STAGE_VALUE + fuses_smooth_activation(l) * activation_ns +
                          call_has(l->path->call, GEMMD_ROLE_AUX) * NS_PER_AUX_VALUE +
                          call_has(l->path->call, GEMMD_ROLE_C) * NS_PER_C_VALUE;

    return is_fused(l) ? stored_accumulators(l) * ns_per_value / l->geometry.launch.splits.value
                       : 0;
}

static double tile_finish_ns(const struct candidate *l)
{
    const struct tensor *d = &l->path->matmul.d;
    double bytes = is_fused(l) ? type_bits(d->type) / 8.0 : sizeof(float);
    double ns_per_value = bytes * NS_PER_STORED_BYTE;

    if (l->path->is_swapped)
        ns_per_value *= TRANSPOSED_STORE_SLOWING;
    else if (stores_unaligned(l))
        ns_per_value *= UNALIGNED_STORE_SLOWING;
    else if (is_fused(l) && (uint64_t)(shape_of(l->config)->cols * bytes) % CACHE_LINE_BYTES)
        ns_per_value *= STRADDLING_STORE_SLOWING;

    return TILE_NS + l->path->is_swapped * TRANSPOSED_TILE_NS + epilogue_ns(l) +
           stored_accumulators(l) * ns_per_value / l->geometry.launch.splits.value;
}

static double reduction_ns(const struct candidate *l)
{
    const struct tile_schedule *schedule = &l->geometry.schedule;
    double bytes = stored_accumulators(l) * sizeof(float);

    if (l->geometry.launch.splits.value > 1)
        return bytes * NS_PER_SPLIT_BYTE;
    if (!(decompositions_of_geometry(&l->geometry) & DECOMPOSITION_STREAM_K))
        return 0;
    return STREAM_K_NS +
           bytes * NS_PER_STREAMED_BYTE *
               (1 + (double)schedule->k_tiles.value / schedule->k_tiles_per_cluster.value);
}

/* Ping-pong, or a neighbour, keeps the tensor cores at work during a tile's epilogue. */
static double busiest_block_ns(const struct candidate *l, double neighbours)
{
    const struct tile_schedule *schedule = &l->geometry.schedule;
    double tiles = ceil((double)schedule->end_tile / l->geometry.clusters);
    double k_tiles = schedule->range_k_tiles + (schedule->longer_range_count > 0);
    double summing = k_tiles * k_tile_ns(l, neighbours), finishing = tile_finish_ns(l);
    double tile_ns = summing + finishing;

    if (l->config->is_ping_pong)
        tile_ns =
            overlap(summing + HIDDEN_TILE_FRACTION * (finishing - epilogue_ns(l)), tile_ns / 2);
    else if (neighbours >= 2)
        tile_ns = overlap(summing + NEIGHBOURED_TILE_FRACTION * finishing,
                          summing / neighbours + finishing);
    if (schedule->streamed_k_tiles)
        return tiles * tile_ns + schedule->k_tiles_per_cluster.value * k_tile_ns(l, neighbours);
    return (tiles - 1) * tile_ns + summing;
}

static double memory_bytes(const struct candidate *l)
{
    double matrices = (double)l->size.batch * (double)l->size.outer;
    double inputs = (double)(l->size.row + l->size.col + l->path->matmul.up_col) *
                    (double)l->path->matmul.k * l->path->element_bytes;
    double outputs =
        (double)l->size.row * (double)l->size.col * type_bits(l->path->matmul.d.type) / 8;

    return matrices * (inputs + outputs);
}

static double all_k_tiles(const struct candidate *l)
{
    return (double)l->geometry.tiles * l->geometry.schedule.k_tiles.value *
           (1 << multicast_shift_of(l->config));
}

static double cached_bytes(const struct candidate *l)
{
    const struct operand_load *a = &l->geometry.loads[SIDE_A], *b = &l->geometry.loads[SIDE_B];

    return all_k_tiles(l) * ((double)a->boxes * a->box_bytes / multicast_blocks(l->config, SIDE_A) +
                             (double)b->boxes * b->box_bytes / multicast_blocks(l->config, SIDE_B));
}

static double memory_ns(const struct candidate *l, const struct target *target)
{
    return memory_bytes(l) / memory_bytes_per_ns(target);
}

/* Under stream-K the blocks are at different places along k, so the cache cannot share a large
 * operand among them. This is how much longer their work units then take. */
static double rereading_ns(const struct candidate *l, const struct target *target)
{
    const struct tile_schedule *schedule = &l->geometry.schedule;
    double streamed =
        (double)schedule->streamed_k_tiles / l->geometry.tiles / schedule->k_tiles.value;

    if (!schedule->streamed_k_tiles)
        return 0;

    double reread = streamed * (cached_bytes(l) * REREAD_FRACTION) *
                    fmin(1, streamed * memory_bytes(l) / REREAD_FROM_BYTES);
    double otherwise_ns = fmax(schedule->k_tiles_per_cluster.value * k_tile_ns(l, 1),
                               streamed * memory_ns(l, target));
    return overlap(reread / memory_bytes_per_ns(target), otherwise_ns) - otherwise_ns;
}

/* The chip merges the loads of blocks that want the same lines at the same time. Over a long k
 * blocks drift apart, and fewer are merged. */
static double cached_byte_ns(const struct candidate *l)
{
    double drift = fmin(1, l->geometry.schedule.range_k_tiles / DRIFTING_K_TILES);

    return (NS_PER_CACHED_BYTE + drift * NS_PER_UNMERGED_BYTE) *
           (stores_unaligned(l) ? UNALIGNED_CACHE_SLOWING : 1);
}

static double chip_ns(const struct candidate *l, const struct target *target)
{
    double power_ns = all_k_tiles(l) * mma_k_tile_ns(l) * POWER_FRACTION / target->compute_units;
    double cache_ns = cached_bytes(l) * cached_byte_ns(l);

    return overlap(overlap(cache_ns, memory_ns(l, target) + cache_ns * CACHE_IN_MEMORY_FRACTION),
                   power_ns);
}

/* Over 1, some blocks share an SM, since large clusters leave others unused. */
static double fill_of(const struct candidate *l, const struct target *target)
{
    return l->geometry.clusters /
           (double)clusters_in_a_wave(target, cluster_blocks_of(&l->geometry.launch));
}

/* SMs come in pairs that share a path to the cache. Blocks spread over the pairs, unless their
 * cluster fills a whole group of them. */
static double pair_ns(const struct candidate *l, const struct target *target)
{
    double cluster = cluster_blocks_of(&l->geometry.launch), fill = fill_of(l, target);
    double doubled = cluster > USUAL_SPLITS ? 1 : fmin(1, fmax(0, 2 * fill - 1) * PAIRING);
    double on_a_pair = 1 + doubled + OVERFILLED_PAIR * (ceil(fill) - 1);

    return on_a_pair / (l->geometry.clusters * cluster) *
           (memory_bytes(l) * NS_PER_DRAWN_BYTE + cached_bytes(l) * NS_PER_PAIR_BYTE);
}

/* Whatever bounds a launch, its first wave also waits a little for the cache and the memory. */
static double queueing_ns(const struct candidate *l, const struct target *target)
{
    double waves = ceil((double)l->geometry.tiles * l->geometry.k_slices / l->geometry.clusters);

    return (cached_bytes(l) * QUEUEING_NS_PER_CACHED_BYTE +
            memory_ns(l, target) * QUEUEING_FRACTION) /
           waves;
}

/* With over half of the SMs taken, some of the next kernel's blocks cannot set up early. */
static double start_ns(const struct candidate *l, double fill)
{
    const struct launch_config *launch = &l->geometry.launch;
    double late_ns = LATE_START_NS * fmin(fill, 1) + (fill > 0.5) * CROWDED_START_NS;

    return (l->config->smem_shift ? DELAYED_DEPENDENTS_NS : late_ns) +
           (launch->splits.value > 1) * CLUSTER_NS +
           (launch->multicast_shift > 0) * MULTICAST_START_NS;
}

/* Blocks that could share an SM sometimes do, even while others stand idle. Slices of k measure
 * slower with multicast than the other terms predict. */
static double launch_ns(const struct candidate *l, const struct target *target)
{
    double fill = fill_of(l, target);
    double neighbours =
        fill > 1 ? ceil(fill) : 1 + (l->config->smem_shift > 0) * CO_RESIDENCY * fill;
    double working_ns =
        overlap(overlap(busiest_block_ns(l, neighbours), pair_ns(l, target)), chip_ns(l, target));

    if (l->geometry.k_slices > 1 && multicast_shift_of(l->config))
        working_ns *= SLICED_MULTICAST_SLOWING;
    return LAUNCH_NS + start_ns(l, fill) + working_ns + rereading_ns(l, target) +
           cached_bytes(l) * POWER_NS_PER_CACHED_BYTE + queueing_ns(l, target) +
           (fill > 1) * DOUBLING_NS + reduction_ns(l) + tile_finish_ns(l);
}

static double helpers_ns(const struct candidate *l, const struct panel_layout *layout)
{
    double values =
        (double)l->size.row * (double)l->size.col * (double)(l->size.batch * l->size.outer);
    double packed_bytes = (double)(layout->acc - PARTIALS_BYTES), ns = 0;

    if (packed_bytes > 0)
        ns += PACK_NS + 2 * packed_bytes * NS_PER_PACKED_BYTE;
    if (l->geometry.k_slices > 1)
        return ns + SLICE_NS + values * l->geometry.k_slices * sizeof(float) * NS_PER_SLICED_BYTE;
    return config_fuses(l->config, l->path) ? ns : ns + SLICE_NS + values * NS_PER_FINISHED_VALUE;
}

static double wgmma_product_ns(const struct kernel_config *config, const struct operand_path *path,
                               const struct target *target)
{
    struct place whole = whole_size(&path->matmul);
    struct candidate l = {config, path};
    struct panel_layout layout;

    lay_out_panels(path, config_fuses(config, path), &layout);
    l.size = layout.size;
    compute_geometry(config, path, l.size, target, &l.geometry);
    if (!keeps_to_cap(&l.geometry, target))
        return INFINITY;

    int launches = is_gated(&path->matmul) && !config_fuses(config, path) ? 2 : 1;
    return part_count(whole, l.size) * (launches * launch_ns(&l, target) + helpers_ns(&l, &layout));
}

static struct split wide_split_of(const struct operand_path *path, struct place size,
                                  const struct target *target)
{
    struct matmul_args panel = {.a = path->matmul.a,
                                .b = path->matmul.b,
                                .m = size.row,
                                .n = size.col,
                                .k = path->matmul.k,
                                .batch = size.batch,
                                .outer_batch = size.outer};

    panel.a.type = path->acc_type;
    return panel.k ? wide_no_epilogue_split(&panel, room_for_terms(path), target)
                   : (struct split){0};
}

static double wide_product_ns(const struct operand_path *path, const struct target *target)
{
    struct panel_layout layout;

    lay_out_panels(path, false, &layout);

    const struct candidate l = {NULL, path, layout.size};
    struct split split = wide_split_of(path, l.size, target);
    double panels = part_count(whole_size(&path->matmul), l.size);

    if (panels * (double)split.launches > MAX_LAUNCHES)
        return INFINITY;
    return panels * ((1 + is_gated(&path->matmul)) * split.ns + helpers_ns(&l, &layout));
}

/* A block sums a few lines from end to end, however long they are. */
static double operand_sums_ns(const struct call *call, gemmd_role role, uint64_t depth,
                              const struct target *target)
{
    const struct operand *sums = &call->operands[role];
    uint64_t lines = sums->rows * sums->cols * sums->batch * sums->outer_batch;
    uint64_t waves = ceil_div(lines, (uint64_t)OPERAND_SUM_TILE_EDGE * OPERAND_SUM_BLOCKS_PER_SM *
                                         target->compute_units);

    return (double)waves * (double)(ceil_div(depth, OPERAND_SUM_TILE_EDGE) + 1) *
           OPERAND_SUM_STEP_NS;
}

double product_ns(const struct kernel_config *config, const struct operand_path *path,
                  const struct target *target)
{
    const struct call *call = path->call;
    const gemmd_problem *problem = &call->problem;

    return (config ? wgmma_product_ns(config, path, target) : wide_product_ns(path, target)) +
           operand_sums_ns(call, GEMMD_ROLE_SUM_A, problem->k, target) +
           operand_sums_ns(call, GEMMD_ROLE_SUM_B, problem->k, target) +
           operand_sums_ns(call, GEMMD_ROLE_BIAS_GRADIENT,
                           problem->bias_axis == GEMMD_PER_ROW ? problem->n : problem->m, target);
}

static unsigned decompositions_of_panel(const struct kernel_config *config,
                                        const struct operand_path *path, struct place size,
                                        const struct target *target)
{
    struct launch_geometry geometry;

    if (!config)
        return decompositions_of_split(wide_split_of(path, size, target));
    compute_geometry(config, path, size, target, &geometry);
    return decompositions_of_geometry(&geometry);
}

/* The last panel along an axis may be shorter, and so be cut otherwise. */
unsigned decompositions_of_product(const struct kernel_config *config,
                                   const struct operand_path *path, const struct target *target)
{
    struct place sizes[MAX_PANEL_SIZES];
    struct panel_layout layout;
    unsigned decompositions = 0;

    if (config && !config->splits && !config->uses_stream_k)
        return path->min_k_slices > 1 ? DECOMPOSITION_SPLIT_K : 0;
    lay_out_panels(path, config_fuses(config, path), &layout);
    for (size_t i = list_panel_sizes(whole_size(&path->matmul), layout.size, sizes); i-- > 0;)
        decompositions |= decompositions_of_panel(config, path, sizes[i], target);
    return decompositions;
}

/* What a group's members ask of the chip. */
struct group_demand {
    double blocks_ns, longest_tile_ns, memory_ns, power_ns;
};

/* A warpgroup with no rows draws no power. */
static void add_member(const struct candidate *l, const struct target *target,
                       struct group_demand *demand)
{
    const struct kernel_config *config = l->config;
    uint64_t cluster_rows = (uint64_t)tile_rows_of(config) * multicast_blocks(config, SIDE_B);
    double working =
        (double)round_up(l->size.row, WGMMA_M) / (double)round_up(l->size.row, cluster_rows);
    double tile_ns = l->geometry.schedule.k_tiles.value * k_tile_ns(l, 1) +
                     tile_finish_ns(l) * (config->is_ping_pong ? HIDDEN_TILE_FRACTION : 1);

    demand->blocks_ns +=
        tile_ns * l->geometry.tiles * (1 << multicast_shift_of(config)) / target->compute_units;
    demand->longest_tile_ns = fmax(demand->longest_tile_ns, tile_ns);
    demand->memory_ns += memory_ns(l, target);
    demand->power_ns +=
        working * all_k_tiles(l) * mma_k_tile_ns(l) * GROUP_POWER_FRACTION / target->compute_units +
        cached_bytes(l) * GROUP_POWER_NS_PER_CACHED_BYTE;
}

double group_launch_ns(const struct kernel_config *config, const struct call *first,
                       const struct target *target)
{
    struct group_demand demand = {0};

    for (const struct call *call = first; call; call = call->next) {
        struct operand_path path;

        if (!operand_path_of(call, &path) || !joins_group_launch(&path))
            continue;

        const struct kernel_config resolved_config = config_for(config, &path);
        struct candidate l = {&resolved_config, &path, whole_size(&path.matmul)};
        compute_geometry(&resolved_config, &path, l.size, target, &l.geometry);
        if (!keeps_to_cap(&l.geometry, target))
            return INFINITY;
        /* So that a lone product is judged as the other configurations judge it. */
        if (!first->next)
            return UPLOAD_NS + launch_ns(&l, target);
        add_member(&l, target, &demand);
    }
    return UPLOAD_NS + demand.longest_tile_ns +
           overlap(overlap(demand.blocks_ns, demand.memory_ns * GROUP_MEMORY_SLOWING),
                   demand.power_ns + demand.memory_ns * GROUP_MEMORY_POWER_FRACTION);
}
