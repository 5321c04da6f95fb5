#include "tests/unit/product_checks.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/hopper/batched/catalogue.h"
#include "kernels/hopper/matmul/geometry.h"
#include "kernels/hopper/matmul/panels.h"
#include "kernels/hopper/narrow/quantised.h"
#include "kernels/hopper/scaled/catalogue.h"
#include "kernels/hopper/tokens/catalogue.h"
#include "kernels/hopper/wide/schedule.h"
#include "kernels/hopper/wide/terms_args.h"

#define PERSISTENT_DEPTH 32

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

/* Only the last tile is read at an offset, so only its loads may start further back. */
static void check_edge(const struct operand_load *load, uint32_t lines, uint32_t tile_lines)
{
    uint32_t last = (lines - 1) / tile_lines * tile_lines;

    assert_int_equal(load->last_start + load->edge_bytes / LINE_BYTES, last);
    assert_in_range(last - load->last_start, 0, tile_lines);
}

static void check_gemm(const struct gemm_params *gemm)
{
    check_edge(&gemm->a, gemm->rows, gemm->schedule.tile_rows);
    check_edge(&gemm->b, gemm->cols, gemm->schedule.tile_cols);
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

/* `lines` and `elements` are those of a matrix, and `tile_lines` of a block's part. Returns where
 * that part ends in shared memory. */
static uint32_t check_batched_operand(const struct step *step,
                                      const struct batched_operand *operand, uint64_t lines,
                                      uint64_t elements, uint32_t tile_lines)
{
    const struct batched_args *args = (const struct batched_args *)step->args;
    uint64_t outer_batch = step->blocks / args->matrix_tiles.value / args->batch.value;
    uint32_t end = operand->shared_offset + tile_lines * operand->shared_pitch, banks = 0;

    check_range(operand->address, (lines - 1) * operand->line_bytes + elements * sizeof(uint16_t) +
                                      (args->batch.value - 1) * operand->batch_bytes +
                                      (outer_batch - 1) * operand->outer_bytes);
    assert_in_range(operand->lines_at_once * operand->chunks.value, 1, step->threads);
    assert_in_range(end, 1, step->dynamic_shared_bytes);
    for (uint32_t line = 0; line < 8; line++) {
        uint32_t start = operand->shared_offset + line * operand->shared_pitch;
        uint32_t swizzled = start ^ (line * operand->swizzle_step & operand->swizzle_mask);

        assert_in_range(swizzled, start, start + operand->shared_pitch - 1);
        banks |= 1u << swizzled / BATCHED_CHUNK_BYTES % 8;
    }
    assert_int_equal(banks, 0xff);
    return end;
}

static uint32_t check_batched_input(const struct step *step, const struct batched_operand *input,
                                    bool is_mn_major, uint32_t side, uint32_t tile_side)
{
    const struct batched_args *args = (const struct batched_args *)step->args;

    assert_int_equal(input->chunks.value * BATCHED_CHUNK, is_mn_major ? tile_side : args->tile_k);
    return is_mn_major ? check_batched_operand(step, input, args->k, side, args->tile_k)
                       : check_batched_operand(step, input, side, args->k, tile_side);
}

static void check_batched_kernel(const struct step *step, const struct batched_args *args)
{
    assert_int_equal(args->matrix_tiles.value,
                     ceil_div(args->m, args->tile_rows) * ceil_div(args->n, args->tile_cols));
    assert_in_range(args->warps_in_a_row.value * ceil_div(args->tile_rows, BATCHED_WARP_SIDE), 1,
                    step->threads / 32);
    assert_int_equal(
        check_batched_input(step, &args->a, args->a_is_mn_major, args->m, args->tile_rows),
        args->b.shared_offset);
    check_batched_input(step, &args->b, args->b_is_mn_major, args->n, args->tile_cols);
    check_batched_operand(step, &args->d, args->m, args->n, args->tile_rows);
    seen.results_stored += (uint64_t)step->blocks / args->matrix_tiles.value * args->m * args->n;
    seen.max_blocks = step->blocks;
}

static size_t index_in(const struct family *family, const struct kernel *kernel)
{
    return ((uintptr_t)kernel - (uintptr_t)family->kernels) / sizeof *kernel;
}

static bool is_of(const struct family *family, const struct kernel *kernel)
{
    return index_in(family, kernel) < family->kernel_count;
}

static void check_step(const struct step *step, const void *upload)
{
    if (step->kind != STEP_KERNEL) {
        if (step->map_count)
            check_gemm(upload);
        return;
    }
    if (is_of(&hopper_matmul_family, step->kernel))
        check_matmul_kernel(step, index_in(&hopper_matmul_family, step->kernel));
    else if (is_named(step, "terms_pack"))
        check_terms_pack((const struct terms_pack_args *)step->args);
    else if (is_named(step, "terms"))
        check_terms(step, (const struct terms_args *)step->args);
    else if (is_of(&hopper_wide_family, step->kernel))
        check_wide_kernel(step, (const struct wide_args *)step->args);
    else if (is_of(&hopper_tokens_family, step->kernel))
        check_tokens_kernel(step, (const struct tokens_args *)step->args);
    else if (is_of(&hopper_batched_family, step->kernel))
        check_batched_kernel(step, (const struct batched_args *)step->args);
    else if (is_named(step, "quantised"))
        check_quantised_kernel(step, (const struct quantised_args *)step->args);
    else if (step->map_count)
        check_tile_range(step, &((const struct narrow_args *)step->args)->matmul);
}

/* This family uploads its own kind of product, which the check of its kernel reads. */
static void check_scaled_step(const struct step *step, const void *upload)
{
    if (step->kind == STEP_KERNEL)
        check_scaled_kernel(step, upload);
}

bool check_solution(const struct solution *solution, const struct call *call,
                    const struct target *target)
{
    const gemmd_problem *p = &call->problem;

    if (!solution->supports(solution, call))
        return false;

    double ns = solution->estimate_ns(solution, call, target);
    assert_true(ns > 0 && (isfinite(ns) || target->max_blocks));
    if (isinf(ns))
        return false;
    lower_and_check(solution, call, target,
                    strstr(solution->name, "_scaled_") ? check_scaled_step : check_step);
    assert_int_equal(seen.results_stored, p->m * p->n * p->batch * p->outer_batch);
    assert_in_range(seen.max_blocks, call_has_alpha(call),
                    target->max_blocks ? target->max_blocks : INT32_MAX);
    assert_int_equal(solution->k_decompositions ? solution->k_decompositions(solution, call, target)
                                                : 0,
                     seen.decompositions);
    return true;
}
