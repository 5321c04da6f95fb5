/* The steps that Hopper's families make, for problems far too large to run in a test. */
#include <math.h>
#include <stdlib.h>

#include "kernels/hopper/matmul/geometry.h"
#include "kernels/hopper/matmul/panels.h"
#include "kernels/hopper/narrow/quantised.h"
#include "kernels/hopper/rows/catalogue.h"
#include "kernels/hopper/scaled/catalogue.h"
#include "kernels/hopper/stack/catalogue.h"
#include "kernels/hopper/tokens/catalogue.h"
#include "kernels/hopper/wide/schedule.h"
#include "kernels/hopper/wide/terms_args.h"
#include "tests/support/draw.h"
#include "tests/support/service.h"

#define SPACING (UINT64_C(1) << 52)
#define WORKSPACE (ROLE_LIMIT * SPACING)
#define LARGE_WORKSPACE (WORKSPACE + SPACING)
#define COUNTERS (LARGE_WORKSPACE + SPACING)

#define PERSISTENT_DEPTH 32

extern const struct family hopper_matmul_family, hopper_narrow_family, hopper_wide_family,
    hopper_rows_family, hopper_stack_family, hopper_tokens_family, hopper_scaled_family;
static const struct family *const families[] = {&hopper_matmul_family, &hopper_narrow_family,
                                                &hopper_wide_family, &hopper_tokens_family};

static const struct call *current;

/* Of one solution's steps. */
static struct {
    uint64_t results_stored, next_tile;
    uint32_t max_blocks;
    unsigned decompositions;
    bool has_large_workspace, uploads_scaled_products;
} seen;

static void check_range(uint64_t address, uint64_t bytes)
{
    uint64_t role = address / SPACING, start = role * SPACING, room = WORKSPACE_BYTES;

    if (role < ROLE_LIMIT) {
        start = current->operands[role].tensor.address;
        room = current->operands[role].extent_bytes;
    } else if (start != WORKSPACE) {
        assert_true(start == LARGE_WORKSPACE && seen.has_large_workspace);
        room = current->problem.op == GEMMD_OP_MATMUL ? MATMUL_WORKSPACE_BYTES
                                                      : hopper_rows_family.large_workspace_bytes;
    }
    assert_in_range(address, start, UINT64_MAX);
    assert_in_range(address - start + bytes, 1, room);
}

static void check_map(const struct tensor_map_spec *map)
{
    uint64_t bytes = map->counts[0] * map->element_bytes;

    for (int i = 1; i < TENSOR_MAP_RANK; i++) {
        assert_int_equal(map->stride_bytes[i - 1] % 16, 0);
        bytes += (map->counts[i] - 1) * map->stride_bytes[i - 1];
    }
    assert_int_equal(map->address % 16, 0);
    assert_in_range(map->box[1], 1, 256);
    check_range(map->address, bytes);
}

static void check_tensor(const struct tensor *tensor, struct place size)
{
    struct place last = {size.row - 1, size.col - 1, size.batch - 1, size.outer - 1};

    check_range(tensor->address, (tensor_index(tensor, last) + 1) * type_bits(tensor->type) / 8);
}

static void count_results(const struct matmul_args *args)
{
    check_tensor(&args->d, whole_size(args));
    if (args->d.address / SPACING == GEMMD_ROLE_D)
        seen.results_stored += args->m * args->n * args->batch * args->outer_batch;
}

static void check_launch_config(const struct step *step, const struct launch_config *launch)
{
    assert_in_range(launch->stages.value, 2, MAX_PIPELINE_STAGES);
    assert_in_range(launch->stages.value * launch->stage_bytes, 1, launch->staging_offset);
    assert_in_range(launch->scales_offset, launch->staging_offset, launch->barriers_offset);
    assert_in_range(launch->barriers_offset + BARRIER_BYTES + PREFETCH_SINK_BYTES, 0,
                    step->dynamic_shared_bytes);
}

static void check_packings(const struct pack_args *args)
{
    for (const struct packing *p = args->packings; p < args->packings + args->count; p++)
        check_tensor(&p->to, (struct place){p->lines, p->depth, p->batch, 1});
}

static bool streams_part_of_a_tile(const struct tile_schedule *schedule)
{
    for (uint32_t step = 0; step < schedule->streamed_k_tiles;
         step += schedule->k_tiles_per_cluster.value)
        if (step % schedule->k_tiles.value)
            return true;
    return false;
}

static void check_gemm(const struct gemm_params *gemm)
{
    count_results(&gemm->matmul);
    if (gemm->schedule.range_k_tiles < gemm->schedule.k_tiles.value)
        seen.decompositions |= DECOMPOSITION_SPLIT_K;
    if (streams_part_of_a_tile(&gemm->schedule))
        seen.decompositions |= DECOMPOSITION_STREAM_K;
}

/* A stage's barrier expects every byte once, so the shares of the blocks that multicast an operand
 * must make up its boxes, and each must go to all of those blocks. */
static uint32_t check_shares(const struct operand_load *load, uint32_t blocks,
                             const struct tensor_map_spec *map)
{
    uint32_t sharers = 0;

    for (uint32_t rank = 0; rank < blocks; rank++)
        sharers |= (uint32_t)((rank & ~load->rank_mask) == 0) << rank;
    assert_int_equal(load->multicast_mask, sharers == 1 ? 0 : sharers);

    uint32_t count = (uint32_t)__builtin_popcount(sharers);
    assert_int_equal(count * load->own_boxes * map->box[1], load->boxes * load->box_lines);
    if (load->depth_per_share)
        assert_int_equal(count * load->depth_per_share, load->box_lines);
    else
        assert_int_equal(count * load->boxes_per_share, load->boxes);
    return count;
}

static void check_multicast(const struct step *step, const struct gemm_args *args)
{
    uint32_t blocks = 1u << args->launch.multicast_shift;

    assert_int_equal(check_shares(&args->gemm.a, blocks, &step->maps[0]) *
                         check_shares(&args->gemm.b, blocks, &step->maps[1]),
                     blocks);
    assert_int_equal(args->gemm.a.rank_mask & args->gemm.b.rank_mask, 0);
    assert_int_equal(args->launch.is_in_cluster, step->cluster_blocks > 1);
}

/* Each cluster leaves a part for each tile of its share. */
static void check_stream_k_partials(const struct gemm_args *args)
{
    const struct tile_schedule *schedule = &args->gemm.schedule;
    uint64_t last = schedule->streamed_k_tiles - 1;
    uint64_t cols = (uint64_t)schedule->tile_cols << (args->gemm.matmul.up_col > 0);

    if (streams_part_of_a_tile(schedule))
        check_range(
            schedule->partials,
            (last / schedule->k_tiles_per_cluster.value + last / schedule->k_tiles.value + 1) *
                (args->launch.tile_rows << args->launch.multicast_shift) * cols * sizeof(float));
}

static void check_finish(const struct finish_args *args)
{
    struct place size = whole_size(&args->matmul);

    count_results(&args->matmul);
    size.outer *= args->k_slices;
    if (args->k_slices)
        check_tensor(&args->acc, size);
}

static void check_matmul_kernel(const struct step *step, size_t kernel)
{
    if (kernel < KERNEL_pack) {
        check_launch_config(step, &((const struct gemm_args *)step->args)->launch);
        seen.max_blocks = max_u64(seen.max_blocks, step->blocks);
    }
    if (kernel < KERNEL_pack && step->map_count) {
        check_gemm(&((const struct gemm_args *)step->args)->gemm);
        check_stream_k_partials((const struct gemm_args *)step->args);
        check_multicast(step, (const struct gemm_args *)step->args);
    }
    if (kernel == KERNEL_pack || kernel == KERNEL_pack_f64 || kernel == KERNEL_realign)
        check_packings((const struct pack_args *)step->args);
    if (kernel == KERNEL_finish_f32 || kernel == KERNEL_finish_f64)
        check_finish((const struct finish_args *)step->args);
}

/* A wide or narrow kernel's name gives its tile. */
static struct place tile_of(const struct kernel *kernel)
{
    const char *cross = strrchr(kernel->name, 'x'), *start = cross;

    while (start[-1] != '_')
        start--;
    return (struct place){strtoul(start, NULL, 10), strtoul(cross + 1, NULL, 10)};
}

/* Such a kernel's launches must take the tiles in turn. */
static void check_tiles(const struct step *step, const struct matmul_args *args, struct place tile)
{
    assert_int_equal(args->tiles.first, seen.next_tile);
    if (!strstr(step->kernel->name, "persistent"))
        assert_int_equal(step->blocks,
                         (args->tiles.end - args->tiles.first) * step->cluster_blocks);
    seen.next_tile = args->tiles.end;
    if (seen.next_tile == matmul_tile_count(args, (uint32_t)tile.row, (uint32_t)tile.col)) {
        count_results(args);
        seen.next_tile = 0;
    }
    seen.max_blocks = max_u64(seen.max_blocks, step->blocks);
    seen.decompositions |= step->cluster_blocks > 1 ? DECOMPOSITION_SPLIT_K : 0;
}

static void check_tile_range(const struct step *step, const struct matmul_args *args)
{
    check_tiles(step, args, tile_of(step->kernel));
}

static void check_quantised_kernel(const struct step *step, const struct quantised_args *args)
{
    const struct matmul_args *matmul = &args->matmul;
    const struct place scales = {matmul->n + matmul->up_col, args->groups, matmul->batch,
                                 matmul->outer_batch};
    uint64_t tokens = strtoul(strrchr(step->kernel->name, '_') + 1, NULL, 10);

    assert_in_range(args->tile_lines, args->box_lines, QUANTISED_LINES);
    assert_in_range(args->k_tiles, step->cluster_blocks, INT32_MAX);
    assert_in_range(args->stages, QUANTISED_SCALE_WARPS,
                    (step->dynamic_shared_bytes - NARROW_HEADER_BYTES) / args->stage_bytes);
    if (args->scales.address)
        check_tensor(&args->scales, scales);
    if (args->zeros.address)
        check_tensor(&args->zeros, scales);
    check_tiles(step, matmul, (struct place){tokens, args->box_lines});
}

/* The blocks' k-tiles must cover the streamed tiles, and each part must have its place. */
static void check_wide_stream_k(const struct step *step, const struct wide_args *args)
{
    const struct wide_stream_k *stream_k = &args->stream_k;
    uint64_t tiles = args->matmul.tiles.end - stream_k->first_tile;
    struct place tile = tile_of(step->kernel);
    uint64_t parts_bytes =
        (step->blocks + tiles) * tile.row * tile.col * type_bits(args->matmul.a.type) / 8;

    if (!strstr(step->kernel->name, "persistent") || tiles == 0)
        return;
    assert_int_equal(stream_k->k_tiles, tiles * ceil_div(args->matmul.k, PERSISTENT_DEPTH));
    assert_in_range(stream_k->k_tiles, 1, (uint64_t)step->blocks * stream_k->k_tiles_per_block);
    if (stream_k->k_tiles_per_block % (stream_k->k_tiles / tiles) == 0)
        return;
    seen.decompositions |= DECOMPOSITION_STREAM_K;
    check_range(stream_k->partials, parts_bytes);
    assert_in_range(parts_bytes, 1, hopper_wide_family.large_workspace_bytes);
}

static void check_wide_kernel(const struct step *step, const struct wide_args *args)
{
    check_tile_range(step, &args->matmul);
    check_wide_stream_k(step, args);
}

static void check_packed_terms(const struct packed_terms *packed, uint64_t tiles, uint64_t k)
{
    assert_int_equal(packed->k_tiles % 16, 0);
    assert_int_equal(packed->ranges - packed->k_tiles,
                     tiles * ceil_div(k, TERMS_DEPTH) * TERMS_K_TILE_BYTES);
    check_range(packed->k_tiles,
                packed->ranges - packed->k_tiles + tiles * TERMS_TILE * sizeof(struct line_range));
}

static void check_terms_pack(const struct terms_pack_args *args)
{
    for (const struct terms_pack_input *input = args->inputs; input < args->inputs + 2; input++) {
        uint64_t tiles = input->blocks / (TERMS_TILE / TERMS_PACK_LINES);
        uint64_t matrices = tiles / ceil_div(input->lines, TERMS_TILE);

        if (!tiles)
            continue;
        check_tensor(&input->from,
                     (struct place){input->lines, args->k, input->batch, matrices / input->batch});
        check_packed_terms(&input->to, tiles, args->k);
    }
    assert_in_range(args->inputs[0].to.ranges, 0, args->inputs[1].to.k_tiles);
}

static uint64_t tiles_read(const struct matmul_args *args, const struct packed_terms *packed,
                           uint64_t lines)
{
    return ceil_div(lines, TERMS_TILE) + (args->batch - 1) * packed->batch_stride +
           (args->outer_batch - 1) * packed->outer_stride;
}

static void check_terms(const struct step *step, const struct terms_args *args)
{
    const struct matmul_args *matmul = &args->matmul;

    check_packed_terms(&args->a, tiles_read(matmul, &args->a, matmul->m), matmul->k);
    check_packed_terms(&args->b, tiles_read(matmul, &args->b, matmul->n), matmul->k);
    check_tile_range(step, matmul);
}

static bool is_named(const struct step *step, const char *part)
{
    return strstr(step->kernel->name, part) != NULL;
}

static void check_scaled_product(const struct scaled_product *product)
{
    const struct matmul_args *args = &product->matmul;
    const struct conversion *scales[] = {&product->a_scales, &product->b_scales};

    for (size_t side = 0; side < COUNT_OF(scales); side++)
        check_tensor(&scales[side]->scales,
                     (struct place){
                         ceil_div(side ? args->n : args->m, UINT64_C(1) << scales[side]->row_shift),
                         ceil_div(args->k, SCALED_K_TILE), args->batch, args->outer_batch});
}

static void check_scaled_kernel(const struct step *step, const struct scaled_product *uploaded)
{
    const struct scaled_args *args = (const struct scaled_args *)step->args;
    const struct scaled_product *product = args->group_count ? uploaded : &args->product;
    const struct matmul_args *matmul = &product->matmul;
    const struct scaled_layout *layout = &args->layout;

    check_scaled_product(product);
    assert_in_range(layout->stages[RING_OF_OPERANDS], 3, SCALED_MAX_STAGES);
    assert_in_range(layout->stages[RING_OF_SCALES], 2, SCALED_MAX_STAGES);
    assert_in_range(product->a_box_lines * SCALED_K_TILE, 1, layout->b_offset);
    assert_in_range(layout->stages[RING_OF_OPERANDS] * layout->stage_bytes, 1,
                    layout->scales_offset);
    assert_in_range(layout->barriers_offset + SCALED_TAIL_BYTES, 1, step->dynamic_shared_bytes);
    if (is_named(step, "split")) {
        check_tile_range(step, matmul);
        return;
    }
    assert_int_equal(args->tiles, matmul_tile_count(matmul, product->tile_rows,
                                                    (layout->stage_bytes - layout->b_offset) /
                                                        SCALED_K_TILE * step->cluster_blocks));
    count_results(matmul);
    seen.max_blocks = step->blocks;
}

static uint64_t elements_in(struct place size)
{
    return size.row * size.col * size.batch * size.outer;
}

static void check_if_present(const struct tensor *tensor, struct place size)
{
    if (tensor->address)
        check_tensor(tensor, size);
}

/* What a rows kernel writes to the workspace is not yet a result. */
static void count_output(const struct tensor *output, struct place size)
{
    check_tensor(output, size);
    if (output->address / SPACING < ROLE_LIMIT)
        seen.results_stored += elements_in(size);
}

/* `threads` of the block are in row groups, and each takes `elements` of a row. */
static void check_row_groups(const struct step *step, const struct register_rows_args *args,
                             uint32_t threads, uint64_t elements)
{
    const struct rows_args *rows = &args->rows;
    const struct place size = {rows->m, rows->n, rows->batch, rows->outer_batch};
    const struct tensor *inputs[] = {&rows->x, &rows->mask, &rows->gamma, &rows->bias};
    uint64_t subgroups = (uint64_t)args->cluster_blocks * threads / args->subgroup_lanes;

    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        check_if_present(inputs[i], size);
    check_if_present(&rows->mean, (struct place){size.row, 1, size.batch, size.outer});
    check_if_present(&rows->invvar, (struct place){size.row, 1, size.batch, size.outer});
    count_output(&rows->y, size);
    assert_int_equal(threads % rows->threads_per_row, 0);
    assert_int_equal(step->cluster_blocks, args->cluster_blocks);
    assert_int_equal(step->blocks, size.batch * size.outer * args->clusters * args->cluster_blocks);
    assert_in_range(rows->n, 1, elements * rows->threads_per_row * args->cluster_blocks);
    assert_in_range(args->partials_offset + 2 * subgroups * PARTIAL_BYTES, 1,
                    step->dynamic_shared_bytes);
    assert_true(!args->counter || (args->counter == COUNTERS && size.batch * size.outer == 1));
}

static void check_register_rows(const struct step *step, const struct register_rows_args *args)
{
    uint64_t bytes =
        (uint64_t)VECTOR_BYTES * (is_named(step, "_short") ? FEW_VECTORS : MANY_VECTORS);

    check_row_groups(step, args, step->threads, bytes / (is_named(step, "_f32") ? 4 : 2));
    assert_int_equal(args->work_count,
                     ceil_div(args->rows.m, step->threads / args->rows.threads_per_row));
    assert_in_range(args->mask_or_gamma_offset, step->threads * bytes, args->bias_offset);
    assert_in_range(args->bias_offset, 0, args->partials_offset);
}

/* A tile may start anywhere in its stage's first line of the cache. */
static void check_tiled_rows(const struct step *step, const struct tiled_args *args)
{
    const struct rows_args *rows = &args->base.rows;
    uint64_t bytes = type_bits(rows->x.type) / 8;
    uint64_t tile_bytes = args->tile_rows * ceil_div(rows->n, step->cluster_blocks) * bytes;

    check_row_groups(step, &args->base, TILED_CONSUMER_THREADS, args->slots);
    assert_int_equal(args->base.work_count, ceil_div(rows->m, args->tile_rows));
    assert_in_range(args->slots, MIN_SLOTS, SLOT_BYTES / bytes);
    assert_in_range(args->stages, 2, MAX_TILE_STAGES);
    assert_in_range(tile_bytes + CACHE_LINE_BYTES, 1, args->stage_bytes);
    assert_in_range(args->stages * args->stage_bytes, 1, args->base.partials_offset);
}

/* The pieces must cover the rows, if each thread takes so many elements. */
static void check_pieces(const struct pieces *pieces, struct place size, uint64_t elements)
{
    assert_int_equal(pieces->count, size.row * size.batch * size.outer * pieces->per_row);
    assert_in_range(size.col, 1, pieces->per_row * elements << pieces->group_shift);
}

static void check_amax(const struct amax_args *args)
{
    const struct rows_args *rows = &args->rows;
    const struct place size = {rows->m, rows->n, rows->batch, rows->outer_batch};

    check_tensor(&rows->x, size);
    count_output(&rows->y, (struct place){1, 1, 1, 1});
    check_pieces(&args->pieces, size, AMAX_VECTORS * VECTOR_BYTES * 8 / type_bits(rows->x.type));
    assert_int_equal(args->counters, COUNTERS);
}

static void check_transform(const struct step *step, const struct transform_kernel_args *args)
{
    const struct transform_args *t = &args->transform;
    const struct place size = {t->m, t->n, t->batch, t->outer_batch};
    bool gathers = is_named(step, "gathering") || is_named(step, "tall");
    uint64_t a_bytes = type_bits(t->a.type) / 8;

    check_if_present(&t->a, size);
    check_if_present(&t->b, size);
    count_output(&t->d, size);
    if (is_named(step, "straight")) {
        check_pieces(&args->pieces, size, THREAD_ELEMENTS);
        assert_int_equal(step->blocks,
                         ceil_div(args->pieces.count, step->threads >> args->pieces.group_shift));
        return;
    }
    assert_int_equal(args->tiles_down, ceil_div(t->m, args->tile_rows));
    assert_int_equal(args->tiles_across,
                     ceil_div(t->n, gathers ? SPAN_BYTES / a_bytes : TILE_COLS));
    assert_int_equal(step->blocks, size.batch * size.outer * args->tiles_down * args->tiles_across);
    assert_in_range(gathers ? GATHERED_BYTES(args->tile_rows, a_bytes) : (uint64_t)TILE_BYTES, 1,
                    step->dynamic_shared_bytes);
}

static void check_rows_kernel(const struct step *step)
{
    if (is_named(step, "tiled"))
        check_tiled_rows(step, (const struct tiled_args *)step->args);
    else if (is_named(step, "softmax") || is_named(step, "normalise"))
        check_register_rows(step, (const struct register_rows_args *)step->args);
    else if (is_named(step, "amax"))
        check_amax((const struct amax_args *)step->args);
    else
        check_transform(step, (const struct transform_kernel_args *)step->args);
}

/* A block finds its copy by dividing, so there must be neither more blocks nor fewer. */
static void check_pitched_copies(const struct step *step, const struct pitched_copies *all)
{
    assert_int_equal(step->blocks, all->count * all->blocks_each);
    for (const struct pitched_copy *copy = all->copies; copy < all->copies + all->count; copy++) {
        uint64_t line_bytes = (uint64_t)copy->line_units * PITCHED_COPY_UNIT;

        check_range(copy->from, (copy->lines - 1) * copy->from_pitch + line_bytes);
        check_range(copy->to, (copy->lines - 1) * copy->to_pitch + line_bytes);
        seen.results_stored += copy->lines * line_bytes;
    }
    seen.max_blocks = step->blocks;
}

/* The parts must be the whole, and the last is the largest. Returns its size. */
static uint64_t check_partition(struct partition partition, uint64_t parts, uint64_t whole)
{
    assert_in_range(partition.size, 1, whole);
    assert_in_range(partition.first_longer, 1, parts);
    assert_int_equal(parts * partition.size + parts - partition.first_longer, whole);
    return partition.size + (partition.first_longer < parts);
}

static void check_tokens_kernel(const struct step *step, const struct tokens_args *args)
{
    const struct matmul_args *matmul = &args->matmul;
    uint64_t line_tiles = step->blocks / args->splits / args->token_tiles;
    uint64_t lines = (args->up_line ? 2 : 1) *
                     check_partition(args->lines, line_tiles, matmul->n / LINE_STEP) * LINE_STEP;
    uint64_t tokens = check_partition(args->tokens, args->token_tiles, matmul->m);
    uint64_t read_lines =
        (uint64_t)(step->threads - TOKENS_PRODUCER_THREADS) / 128 * CONSUMER_LINES;
    uint64_t room = (args->factors_offset ? args->factors_offset : step->dynamic_shared_bytes) -
                    TOKENS_BARRIER_BYTES;

    check_partition(args->k_tiles, args->splits, ceil_div(matmul->k, args->k_tile_depth));
    assert_int_equal(args->token_tiles % (1 << args->multicast_shift), 0);
    assert_int_equal(args->weight_bytes, lines * K_TILE_BYTES);
    assert_int_equal(args->token_bytes, tokens * K_TILE_BYTES);
    assert_in_range(lines, 1, read_lines);
    assert_in_range(args->width, tokens, args->stage_bytes / K_TILE_BYTES - lines);
    assert_in_range(args->stages, 2, MAX_TOKENS_STAGES);
    assert_in_range((uint64_t)(args->stages - 1) * args->stage_bytes +
                        max_u64(args->stage_bytes, read_lines * K_TILE_BYTES),
                    1, room);
    assert_in_range((uint64_t)args->width * args->result_pitch, 1, room);
    count_results(matmul);
    seen.max_blocks = step->blocks;
    seen.decompositions |= args->splits > 1 ? DECOMPOSITION_SPLIT_K : 0;
}

static size_t index_in(const struct family *family, const struct kernel *kernel)
{
    return ((uintptr_t)kernel - (uintptr_t)family->kernels) / sizeof *kernel;
}

static bool is_of(const struct family *family, const struct kernel *kernel)
{
    return index_in(family, kernel) < family->kernel_count;
}

static void check_kernel(const struct step *step, const void *upload)
{
    assert_in_range(step->blocks, 1, INT32_MAX);
    assert_int_equal(step->blocks % step->cluster_blocks, 0);
    assert_in_range(step->threads, 1, step->kernel->threads);
    assert_in_range(step->dynamic_shared_bytes, 0, step->kernel->dynamic_shared_bytes);
    if (is_of(&hopper_matmul_family, step->kernel))
        check_matmul_kernel(step, index_in(&hopper_matmul_family, step->kernel));
    else if (is_named(step, "terms_pack"))
        check_terms_pack((const struct terms_pack_args *)step->args);
    else if (is_named(step, "terms"))
        check_terms(step, (const struct terms_args *)step->args);
    else if (is_of(&hopper_wide_family, step->kernel))
        check_wide_kernel(step, (const struct wide_args *)step->args);
    else if (is_of(&hopper_rows_family, step->kernel))
        check_rows_kernel(step);
    else if (is_of(&hopper_tokens_family, step->kernel))
        check_tokens_kernel(step, (const struct tokens_args *)step->args);
    else if (is_of(&hopper_scaled_family, step->kernel))
        check_scaled_kernel(step, upload);
    else if (is_of(&hopper_stack_family, step->kernel))
        check_pitched_copies(step, &((const struct stack_copy_args *)step->args)->copies);
    else if (strstr(step->kernel->name, "quantised"))
        check_quantised_kernel(step, (const struct quantised_args *)step->args);
    else if (step->map_count)
        check_tile_range(step, &((const struct narrow_args *)step->args)->matmul);
}

static void check_steps(struct steps *steps)
{
    seen.has_large_workspace = steps->uses_large_workspace;
    for (const struct step *step = steps->steps; step < steps->steps + steps->count; step++) {
        for (uint32_t i = 0; i < step->map_count; i++)
            check_map(&step->maps[i]);
        if (step->kind == STEP_KERNEL)
            check_kernel(step, steps->upload);
        else if (step->map_count && !seen.uploads_scaled_products)
            check_gemm(steps->upload);
    }
}

static struct target target_of(uint32_t units)
{
    return (struct target){units, .workspace = WORKSPACE, .counters = COUNTERS,
                           .large_workspace = LARGE_WORKSPACE};
}

/* As a plan sees a GPU of 132 units. */
static struct target capped_target(uint32_t max_blocks)
{
    struct target target = target_of(max_blocks);

    target.max_blocks = max_blocks;
    for (uint32_t size = 1; size <= MAX_CLUSTER_BLOCKS; size++)
        target.clusters_at_once[size] = (size > 2 ? 120 : 132) / size * max_blocks / 132;
    return target;
}

static const struct call *imagine(struct recipe *recipe)
{
    static struct call call;
    struct reason why;

    if (problem_check(&recipe->problem, &why) != GEMMD_OK)
        fail_msg("%s", why.text);
    call_for_ranking(&recipe->problem, &call);
    FOR_EACH_ROLE_IN(role, recipe->problem.op == GEMMD_OP_MATMUL ? 0 : recipe->optional_roles) {
        assert_int_equal(operand_shape(&call.problem, role, &call.operands[role], &why), GEMMD_OK);
        call.roles |= ROLE_BIT(role);
    }
    FOR_EACH_ROLE_IN(role, call.roles)
        call.operands[role].tensor.address =
            role * SPACING + (uint64_t)recipe->misplace[role] *
                                 ceil_div(type_bits(call.operands[role].tensor.type), 8);
    return current = &call;
}

static struct steps *begin_steps(void)
{
    static _Alignas(64) char upload[MAX_UPLOAD_BYTES];
    static struct tensor_map_spec maps[MAX_UPLOAD_MAPS];
    static struct steps steps = {upload, maps, check_steps};

    memset(&seen, 0, sizeof seen);
    steps.uses_large_workspace = false;
    return &steps;
}

static void lower_and_check(const struct solution *solution, const struct call *call,
                            const struct target *target)
{
    struct steps *steps = begin_steps();

    seen.uploads_scaled_products = strstr(solution->name, "_scaled_") != NULL;
    solution->lower(solution, call, target, steps);
    steps_drain(steps);
}

/* Returns whether it takes the call. */
static bool check_solution(const struct solution *solution, const struct call *call,
                           const struct target *target)
{
    const gemmd_problem *p = &call->problem;

    if (!solution->supports(solution, call))
        return false;

    double ns = solution->estimate_ns(solution, call, target);
    assert_true(ns > 0 && (isfinite(ns) || target->max_blocks));
    if (isinf(ns))
        return false;
    lower_and_check(solution, call, target);
    assert_int_equal(seen.results_stored, p->m * p->n * p->batch * p->outer_batch);
    assert_in_range(seen.max_blocks, call_has_alpha(call),
                    target->max_blocks ? target->max_blocks : INT32_MAX);
    assert_int_equal(solution->k_decompositions ? solution->k_decompositions(solution, call, target)
                                                : 0,
                     seen.decompositions);
    return true;
}

/* Returns how many solutions take it. */
static unsigned check_problem(struct recipe recipe, struct target target)
{
    const struct call *call = imagine(&recipe);
    unsigned taken = 0;

    for (size_t f = 0; f < COUNT_OF(families); f++)
        for (size_t i = 0; i < families[f]->solution_count; i++)
            taken += check_solution(&families[f]->solutions[i], call, &target);
    return taken;
}

static struct recipe draw_problem(uint64_t *random, unsigned number)
{
    static const gemmd_type types[] = {GEMMD_BF16, GEMMD_F16, GEMMD_E4M3, GEMMD_E2M1,
                                       GEMMD_I8,   GEMMD_F32, GEMMD_F64};
    static const uint64_t sizes[] = {1, 40, 300, 5000, 40000};
    gemmd_problem model = matmul_of(types[number % COUNT_OF(types)], 0, 0, 0);

    if (model.type == GEMMD_F32 && number % 3)
        model.compute_a = model.compute_b = GEMMD_F32_TERMS;
    model.m = sizes[below(random, COUNT_OF(sizes))];
    model.n = sizes[below(random, COUNT_OF(sizes))];
    model.k = sizes[below(random, COUNT_OF(sizes))];
    model.batch = 1 + 2 * below(random, 2);
    model.outer_batch = 1 + below(random, 2);
    return draw_matmul_like(random, &model);
}

TEST(launches_stay_within_their_memory_and_store_each_result_once)
{
    static const uint32_t units[] = {132, 114, 16};
    uint64_t random = 1;
    unsigned taken = 0, draws = 400;

    for (unsigned i = 0; i < draws; i++)
        taken += check_problem(draw_problem(&random, i), target_of(units[i % COUNT_OF(units)])) > 0;
    assert_in_range(taken, draws * 3 / 4, draws);
}

TEST(integer_weights_reach_the_tensor_cores_for_any_count_of_tokens)
{
    uint64_t random = 2;

    for (unsigned i = 0; i < 20; i++) {
        struct recipe recipe = draw_weights_by_tokens(&random, 5000, i % 2 ? 16 : 3000, 5000);
        struct operand_path path;

        assert_true(check_problem(recipe, target_of(132)) > 0);
        assert_true(operand_path_of(imagine(&recipe), &path));
        assert_int_equal(path.element_bytes, 2);
    }
}

TEST(launches_for_integer_weights_suit_any_count_of_lines_and_tokens)
{
    uint64_t random = 2;
    unsigned taken = 0, draws = 300;

    for (unsigned i = 0; i < draws; i++)
        taken += check_problem(
                     draw_weights_by_tokens(&random, i % 2 ? 40000 : 300, i % 3 ? 20 : 700, 20000),
                     i % 5 ? target_of(132) : capped_target(1 + i % 64)) > 0;
    assert_in_range(taken, draws / 2, draws);
}

TEST(a_cap_on_blocks_is_kept_and_leaves_the_tensor_cores_a_solution)
{
    static const uint32_t caps[] = {1, 2, 3, 7, 8, 17, 66, 131};
    uint64_t random = 3;

    for (unsigned i = 0; i < 600; i++) {
        struct recipe recipe = draw_problem(&random, i);
        struct target target = capped_target(caps[i % COUNT_OF(caps)]);
        struct operand_path path;

        target.forced_decompositions = i % 3 == 1 ? DECOMPOSITION_SPLIT_K : 0;
        target.forbidden_decompositions = i % 3 == 2 ? DECOMPOSITION_SPLIT_K : 0;
        if (!check_problem(recipe, target) && operand_path_of(imagine(&recipe), &path))
            assert_int_equal(check_problem(recipe, target_of(132)), 0);
    }
}

TEST(the_tokens_family_finds_tiles_for_any_layer)
{
    static const uint32_t units[] = {132, 114, 16};
    uint64_t random = 5;

    for (unsigned i = 0; i < 600; i++) {
        gemmd_problem problem =
            matmul_of(i % 4 ? GEMMD_BF16 : GEMMD_E4M3, 64 + 8 * below(&random, 2 << i % 13),
                      2 + below(&random, 2 << i % 11), 1024 + 16 * below(&random, 999));
        const struct target target = target_of(units[i % COUNT_OF(units)]);

        problem.trans_a = GEMMD_TRANS;
        problem.d.type = GEMMD_BF16;
        problem.activation = GEMMD_ACT_SWISH;
        problem.activation_mode = i % 5 ? 0 : GEMMD_GATED;

        struct recipe recipe = recipe_of(problem, FILL_ZEROS);
        for (size_t s = 0; s < hopper_tokens_family.solution_count; s++)
            assert_true(
                check_solution(&hopper_tokens_family.solutions[s], imagine(&recipe), &target));
    }
}

TEST(fp8_with_block_scales_of_any_size_and_under_any_cap)
{
    static const uint64_t sizes[] = {8, 40, 304, 5008, 40000};
    const struct family *family = &hopper_scaled_family;
    uint64_t random = 5;

    for (unsigned i = 0; i < 200; i++) {
        gemmd_problem p = matmul_of(GEMMD_E4M3, sizes[below(&random, 5)], sizes[below(&random, 5)],
                                    2 * sizes[below(&random, 5)]);
        const struct target target = i % 3 ? target_of(132) : capped_target(1 + i % 17);
        unsigned taken = 0;

        p.trans_a = GEMMD_TRANS;
        p.scale_a_mode = i & 1 ? GEMMD_SCALE_BLOCK_128 : GEMMD_SCALE_BLOCK_128X128;
        p.scale_b_mode = i & 2 ? GEMMD_SCALE_BLOCK_128 : GEMMD_SCALE_BLOCK_128X128;
        p.d = (gemmd_layout){.type = i % 5 ? GEMMD_BF16 : GEMMD_F32,
                             .order = i & 4 ? GEMMD_ROW_MAJOR : GEMMD_COL_MAJOR};
        p.batch = 1 + i % 7 / 5;
        p.d.batch_stride = p.m * p.n;

        struct recipe recipe = recipe_of(p, FILL_ZEROS);
        const struct call *call = imagine(&recipe);
        for (size_t s = 0; s < family->solution_count; s++)
            taken += check_solution(&family->solutions[s], call, &target);
        assert_true(taken > (target.max_blocks ? 0 : family->solution_count / 2));
    }
}

/* Each has solutions that choose their own split. */
static struct recipe choosing_problem(unsigned number, uint64_t side, uint64_t k)
{
    static const gemmd_type types[] = {GEMMD_F32, GEMMD_F64, GEMMD_C32, GEMMD_BF16};
    gemmd_problem problem = matmul_of(types[number], side, side, k);

    if (types[number] == GEMMD_BF16) {
        problem.a.type = GEMMD_E2M1;
        problem.trans_a = GEMMD_TRANS;
        problem.n = 8;
    }
    return recipe_of(problem, FILL_ZEROS);
}

#define CHOOSING_PROBLEMS 4

static bool chooses_its_split(const struct solution *solution)
{
    return strstr(solution->name, "narrow") ||
           (strstr(solution->name, "wide") && !strstr(solution->name, "resident") &&
            !strstr(solution->name, "stream"));
}

/* Those solutions must all cut k so, and there must be some. */
static void expect_decompositions(struct recipe recipe, const struct target *target,
                                  unsigned decompositions)
{
    const struct call *call = imagine(&recipe);
    unsigned taken = 0;

    for (size_t f = 0; f < COUNT_OF(families); f++) {
        for (size_t i = 0; i < families[f]->solution_count; i++) {
            const struct solution *solution = &families[f]->solutions[i];

            if (chooses_its_split(solution) && check_solution(solution, call, target)) {
                assert_int_equal(seen.decompositions, decompositions);
                taken++;
            }
        }
    }
    assert_true(taken > 0);
}

TEST(solutions_that_choose_a_split_obey_the_plan)
{
    struct target free = target_of(132), forced = free, forbidden = free;

    forced.forced_decompositions = forbidden.forbidden_decompositions = DECOMPOSITION_SPLIT_K;
    for (unsigned i = 0; i < CHOOSING_PROBLEMS; i++) {
        expect_decompositions(choosing_problem(i, 64, 16384), &free, DECOMPOSITION_SPLIT_K);
        expect_decompositions(choosing_problem(i, 64, 16384), &forbidden, 0);
        expect_decompositions(choosing_problem(i, 16896, 512), &free, 0);
        expect_decompositions(choosing_problem(i, 16896, 512), &forced, DECOMPOSITION_SPLIT_K);
    }
}

TEST(wide_and_narrow_products_run_one_block_at_a_time)
{
    const struct target target = capped_target(1);

    for (unsigned i = 0; i < CHOOSING_PROBLEMS; i++)
        expect_decompositions(choosing_problem(i, 1024, 1024), &target, 0);
}

TEST(an_operand_that_a_batch_shares_is_not_packed_for_each_matrix)
{
    gemmd_problem problem = matmul_of(GEMMD_BF16, 16385, 8, 8192);

    problem.batch = 4096;
    problem.b.batch_stride = problem.n * problem.k;
    problem.d.batch_stride = problem.m * problem.n;
    assert_true(check_problem(recipe_of(problem, FILL_ZEROS), target_of(132)) > 0);
}

static void expect_no_borrowing(const struct family *family, gemmd_problem problem)
{
    const struct target target = target_of(132);
    struct recipe recipe = recipe_of(problem, FILL_ZEROS);
    unsigned taken = 0;

    for (size_t i = 0; i < family->solution_count; i++) {
        if (check_solution(&family->solutions[i], imagine(&recipe), &target)) {
            assert_false(seen.has_large_workspace);
            taken++;
        }
    }
    assert_true(taken > 0);
}

TEST(small_products_leave_the_large_workspace_to_others)
{
    expect_no_borrowing(&hopper_matmul_family, matmul_of(GEMMD_BF16, 255, 127, 1001));
    expect_no_borrowing(&hopper_wide_family, matmul_of(GEMMD_F64, 384, 768, 640));
    expect_no_borrowing(&hopper_wide_family, matmul_of(GEMMD_F32, 512, 512, 384));
}

/* Counts in `taken` each solution of the rows family that takes the problem. */
static void check_rows_problem(struct recipe recipe, struct target target, unsigned *taken)
{
    const struct call *call = imagine(&recipe);
    const gemmd_problem *p = &call->problem;
    uint64_t elements = p->m * p->n * p->batch * p->outer_batch;

    for (size_t i = 0; elements && i < hopper_rows_family.solution_count; i++) {
        const struct solution *solution = &hopper_rows_family.solutions[i];

        if (solution->op != p->op || !solution->supports(solution, call))
            continue;

        double ns = solution->estimate_ns(solution, call, &target);
        assert_true(ns > 0 && isfinite(ns));
        lower_and_check(solution, call, &target);
        assert_int_equal(seen.results_stored, p->op == GEMMD_OP_AMAX ? 1 : elements);
        taken[i]++;
    }
}

/* With packed matrices, of sizes around the limits of each kind of kernel. */
static struct recipe draw_large_rows(uint64_t *random)
{
    static const gemmd_op ops[] = {GEMMD_OP_SOFTMAX, GEMMD_OP_LAYERNORM, GEMMD_OP_RMSNORM,
                                   GEMMD_OP_AMAX, GEMMD_OP_TRANSFORM};
    static const gemmd_type types[] = {GEMMD_BF16, GEMMD_F16, GEMMD_F32, GEMMD_E4M3};
    static const uint64_t sizes[] = {3, 128, 257, 512, 4096, 50257, 131072, 262136};
    gemmd_op op = ops[below(random, COUNT_OF(ops))];
    gemmd_problem p = rows_of(op, types[below(random, COUNT_OF(types))], 0, 0);

    p.m = sizes[below(random, COUNT_OF(sizes))] + below(random, 3) - 1;
    p.n = sizes[below(random, COUNT_OF(sizes))] + below(random, 3) - 1;
    (op == GEMMD_OP_TRANSFORM ? &p.a : &p.x)->order =
        below(random, 2) ? GEMMD_ROW_MAJOR : GEMMD_COL_MAJOR;
    if (op != GEMMD_OP_AMAX)
        (op == GEMMD_OP_TRANSFORM ? &p.d : &p.y)->order =
            below(random, 4) ? GEMMD_ROW_MAJOR : GEMMD_COL_MAJOR;

    struct recipe recipe = recipe_of(p, FILL_ZEROS);
    if ((op == GEMMD_OP_LAYERNORM || op == GEMMD_OP_RMSNORM) && below(random, 2))
        recipe.optional_roles = ROLE(GAMMA) | ROLE(BIAS) | ROLE(INVVAR);
    return recipe;
}

TEST(row_operations_and_transforms_stay_within_their_memory_and_cover_each_result)
{
    static const uint32_t units[] = {132, 114, 16};
    unsigned *taken = calloc(hopper_rows_family.solution_count, sizeof *taken);
    uint64_t random = 4;

    assert_non_null(taken);
    for (unsigned i = 0; i < 3000; i++) {
        struct target target = target_of(units[i % COUNT_OF(units)]);

        check_rows_problem(draw_rows(&random), target, taken);
        check_rows_problem(draw_larger_transform(&random), target, taken);
        check_rows_problem(draw_large_rows(&random), target, taken);
    }
    for (size_t i = 0; i < hopper_rows_family.solution_count; i++)
        if (taken[i] < 20)
            fail_msg("%s took only %u problems", hopper_rows_family.solutions[i].name, taken[i]);
    free(taken);
}

/* Each copy gathers its own columns of B into the workspace. */
TEST(the_copies_around_a_concatenated_product_are_all_launched)
{
    const uint32_t k = 4096, pitch = 2 * k, columns_each = 40;
    struct recipe recipe = recipe_of(
        matmul_of(GEMMD_BF16, 64, (uint64_t)columns_each * MAX_PITCHED_COPIES, k), FILL_ZEROS);
    const uint64_t b = imagine(&recipe)->operands[GEMMD_ROLE_B].tensor.address;
    const struct target target = target_of(132);
    struct pitched_copies all = {0};
    uint64_t bytes = 0;

    while (all.count < MAX_PITCHED_COPIES) {
        struct steps *steps = begin_steps();
        uint32_t lines = 1 + all.count % columns_each;

        all.copies[all.count++] = (struct pitched_copy){
            b + bytes, WORKSPACE + bytes, pitch, pitch, pitch / PITCHED_COPY_UNIT, lines};
        bytes += (uint64_t)lines * pitch;
        hopper_stack_family.copy_pitched(&all, &target, steps);
        steps_drain(steps);
        assert_int_equal(seen.results_stored, bytes);
        assert_in_range(seen.max_blocks, all.count, target.compute_units + all.count - 1);
    }
}

TEST(divisors_are_exact_below_two_to_the_31)
{
    uint64_t random = 2;

    for (int i = 0; i < 100000; i++) {
        uint64_t value = 1 + below(&random, UINT64_C(1) << (1 + i % 30));
        uint64_t number = INT32_MAX - (i % 2 ? below(&random, INT32_MAX) : INT32_MAX % value + 1);
        struct divisor divisor = divisor_of(value);

        assert_int_equal(number * divisor.multiplier >> divisor.shift, number / value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_stay_within_their_memory_and_store_each_result_once),
        cmocka_unit_test(integer_weights_reach_the_tensor_cores_for_any_count_of_tokens),
        cmocka_unit_test(launches_for_integer_weights_suit_any_count_of_lines_and_tokens),
        cmocka_unit_test(a_cap_on_blocks_is_kept_and_leaves_the_tensor_cores_a_solution),
        cmocka_unit_test(the_tokens_family_finds_tiles_for_any_layer),
        cmocka_unit_test(fp8_with_block_scales_of_any_size_and_under_any_cap),
        cmocka_unit_test(solutions_that_choose_a_split_obey_the_plan),
        cmocka_unit_test(wide_and_narrow_products_run_one_block_at_a_time),
        cmocka_unit_test(an_operand_that_a_batch_shares_is_not_packed_for_each_matrix),
        cmocka_unit_test(small_products_leave_the_large_workspace_to_others),
        cmocka_unit_test(
            row_operations_and_transforms_stay_within_their_memory_and_cover_each_result),
        cmocka_unit_test(the_copies_around_a_concatenated_product_are_all_launched),
        cmocka_unit_test(divisors_are_exact_below_two_to_the_31),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
