#include "kernels/hopper/matmul/launch.h"

#include <string.h>

#include "kernels/hopper/matmul/panels.h"
#include "kernels/hopper/split_k.h"
#include "kernels/hopper/tma.h"

#define MAPS_PER_GEMM 4

_Static_assert(sizeof(struct gemm_args) <= MAX_STEP_ARG_BYTES, "the arguments must fit a step");
_Static_assert(offsetof(struct gemm_args, end_signal) == sizeof(struct signal),
               "the device fills it in");
_Static_assert(sizeof(struct tensor_map) == TENSOR_MAP_BYTES, "the driver's size");
_Static_assert(GEMMD_MAX_GROUP * sizeof(struct gemm_params) <= MAX_UPLOAD_BYTES &&
                   GEMMD_MAX_GROUP * MAPS_PER_GEMM <= MAX_UPLOAD_MAPS,
               "a group must fit one upload");

/* Where a GEMM's tensor maps are described, and where the GEMM lies in the step's data. */
struct map_list {
    struct tensor_map_spec *specs;
    uint32_t count, gemm_offset;
    bool is_pointer_batch;
};

static void add_map(struct map_list *maps, size_t offset, const struct tensor *tensor,
                    struct place size, bool is_mn_major, uint32_t box_lines)
{
    struct tensor_map_spec *map = &maps->specs[maps->count++];
    uint16_t element_bytes = (uint16_t)max_u64(1, type_bits(tensor->type) / 8);

    *map = (struct tensor_map_spec){.offset = maps->gemm_offset + (uint32_t)offset,
                                    .element_bytes = element_bytes,
                                    .swizzle_bytes = LINE_BYTES,
                                    .box = {LINE_BYTES / element_bytes, box_lines},
                                    .has_gaps = maps->is_pointer_batch};
    if (maps->is_pointer_batch)
        size.batch = MAX_BATCH_OFFSET;
    if (is_mn_major)
        describe_for_tma(map, transposed(*tensor),
                         (struct place){size.col, size.row, size.batch, size.outer});
    else
        describe_for_tma(map, *tensor, size);
}

static void describe_input(const struct ready_product *product, enum side side,
                           struct operand_load *load, struct map_list *maps)
{
    const struct matmul_args *args = &product->matmul;
    const struct tensor *tensor = side_of(args, side);
    struct place size = whole_size(args);

    size.row = lines_of(size, side) + product->up_lines[side];
    size.col = args->k;
    /* TMA's coordinates wrap, so this may be a step back. */
    load->up_by = (uint32_t)product->up_lines[side] - load->first_up_box * load->box_lines;
    load->batch_mask = tensor->batch_stride ? -1 : 0;
    load->outer_mask = tensor->outer_stride ? -1 : 0;
    add_map(maps,
            side == SIDE_A ? offsetof(struct gemm_params, a_map)
                           : offsetof(struct gemm_params, b_map),
            tensor, size, load->is_mn_major,
            load->depth_per_share ? load->depth_per_share : load->box_lines);
}

static void describe_output(const struct launch_geometry *geometry, const struct tensor *tensor,
                            enum output_index index, struct gemm_params *gemm,
                            struct map_list *maps)
{
    uint64_t bytes = type_bits(tensor->type) / 8;
    struct place size = whole_size(&gemm->matmul);
    struct output *output = &gemm->outputs[index];
    bool has_staging = geometry->launch.staging_buffers > 0;

    *output =
        (struct output){tensor->address, tensor->row_stride * bytes, tensor->batch_stride * bytes,
                        tensor->outer_stride * bytes, tensor->type};

    uint64_t low_bits = output->address | output->row_bytes | output->batch_bytes |
                        output->outer_bytes | size.col * bytes;
    output->is_aligned = has_staging
                             ? low_bits % 16 == 0
                             : is_common_format(tensor->type) && (low_bits & (2 * bytes - 1)) == 0;
    output->uses_tma =
        has_staging && output->is_aligned && size.col * bytes >= LINE_BYTES && suits_tma(tensor);
    size.outer *= geometry->k_slices;
    if (output->uses_tma)
        add_map(maps, offsetof(struct gemm_params, output_maps) + index * sizeof(struct tensor_map),
                tensor, size, false, WARP_TILE_ROWS);
}

/* It is not marked as aligned, so it is stored by one fused op. */
static struct output transposed_output(const struct tensor *d)
{
    uint64_t bytes = type_bits(d->type) / 8;

    return (struct output){
        d->address, d->col_stride * bytes, d->batch_stride * bytes, d->outer_stride * bytes,
        d->type,    .is_transposed = true};
}

static struct k_tile_scales k_tile_scales_of(const struct tensor *scales)
{
    return (struct k_tile_scales){scales->address, (uint32_t)scales->col_stride,
                                  (uint32_t)scales->batch_stride, (uint32_t)scales->outer_stride};
}

static void add_op(struct gemm_params *gemm, struct fused_op op)
{
    gemm->ops[gemm->op_count++] = op;
}

static bool has_aligned_pairs(const struct tensor *tensor)
{
    uint64_t element = tensor->address / (tensor->type == GEMMD_F32 ? 4 : 2);

    return tensor->col_stride == 1 &&
           (element | tensor->row_stride | tensor->batch_stride | tensor->outer_stride) % 2 == 0;
}

static enum fused_kind kind_for(enum stage_kind kind, const struct tensor *tensor)
{
    if (kind == STAGE_STORE || kind == STAGE_AMAX)
        return kind == STAGE_STORE ? FUSED_STORE : FUSED_AMAX;
    if (kind != STAGE_MULTIPLY && kind != STAGE_ADD && kind != STAGE_SCALE)
        return FUSED_BY_PIECES;
    if (kind == STAGE_MULTIPLY && tensor->type == GEMMD_F32 &&
        !(tensor->col_stride | tensor->row_stride))
        return FUSED_SCALE;
    if (!tensor->col_stride || !tensor->row_stride)
        return tensor->col_stride ? FUSED_BY_COLUMN : FUSED_BY_ROW;
    return kind == STAGE_ADD && has_aligned_pairs(tensor) ? FUSED_ADD_PAIRS : FUSED_BY_PIECES;
}

/* Where the activation comes last, the left half of the tile leaves while the right half is worked
 * out. Returns the columns that have then been stored. */
static uint32_t add_activation(struct gemm_params *gemm, bool is_last)
{
    const struct output *d = &gemm->outputs[OUTPUT_D];
    uint32_t buffer_cols = 8 * LINE_BYTES / type_bits(d->type);
    uint32_t early = gemm->schedule.tile_cols / 2 / buffer_cols * buffer_cols;

    if (!is_last || !d->is_aligned || gemm->matmul.up_col)
        early = 0;
    add_op(gemm, (struct fused_op){FUSED_ACTIVATE_LEFT});
    if (early)
        add_op(gemm, (struct fused_op){FUSED_STORE, .output = OUTPUT_D, .end_col = early});
    add_op(gemm, (struct fused_op){gemm->matmul.up_col ? FUSED_GATE : FUSED_ACTIVATE_RIGHT});
    return early;
}

/* The limit is on the kernel's width. That is `tile_cols` except for a gate, and choose_fusion()
 * brings no gate here unless is_quick_activation() holds. */
static bool activates_quickly(const struct gemm_params *gemm)
{
    gemmd_activation activation = gemm->matmul.epilogue.activation;

    return is_quick_activation(activation) ||
           (activation == GEMMD_ACT_GELU_ERF && gemm->schedule.tile_cols <= MAX_QUICK_ERF_COLS);
}

/* Turns the GEMM's epilogue into its fused ops. Its schedule and outputs must be set. */
static void list_fused_ops(struct gemm_params *gemm)
{
    const struct epilogue *epilogue = &gemm->matmul.epilogue;
    uint32_t stored = 0, cols = gemm->schedule.tile_cols;

    for (uint32_t i = 0; i < epilogue->count; i++) {
        if (epilogue->kinds[i] == STAGE_ACTIVATE && activates_quickly(gemm))
            stored = add_activation(gemm, i + 1 == epilogue->count);
        else
            add_op(gemm,
                   (struct fused_op){kind_for(epilogue->kinds[i], &epilogue->stages[i].tensor), i,
                                     OUTPUT_AUX, 0, cols});
    }
    add_op(gemm, (struct fused_op){FUSED_STORE, .output = OUTPUT_D, .first_col = stored,
                                   .end_col = cols});
}

/* A split has no staging buffers, and stores pairs instead of by TMA. */
static bool is_bare_store(const struct launch_geometry *geometry, const struct gemm_params *gemm)
{
    const struct output *d = &gemm->outputs[OUTPUT_D];

    return gemm->matmul.epilogue.count == 0 && !is_gated(&gemm->matmul) &&
           is_common_format(d->type) &&
           (geometry->launch.staging_buffers ? d->uses_tma : d->is_aligned);
}

static void describe_gemm(const struct operand_path *path, const struct launch_geometry *geometry,
                          const struct ready_product *product, struct gemm_params *gemm,
                          struct map_list *maps)
{
    *gemm = (struct gemm_params){.schedule = geometry->schedule,
                                 .a = operand_load_with_edge(geometry, SIDE_A, product->matmul.m),
                                 .b = operand_load_with_edge(geometry, SIDE_B, product->matmul.n),
                                 .a_scales = k_tile_scales_of(&product->scales[SIDE_A]),
                                 .b_scales = k_tile_scales_of(&product->scales[SIDE_B]),
                                 .wgmma_kind = path->wgmma_kind,
                                 .loaded_bytes = geometry->loaded_bytes,
                                 .is_scaled = path->is_scaled,
                                 .rows = (uint32_t)product->matmul.m,
                                 .cols = (uint32_t)product->matmul.n,
                                 .outer_batch = (uint32_t)product->matmul.outer_batch,
                                 .matmul = product->matmul};
    describe_input(product, SIDE_A, &gemm->a, maps);
    describe_input(product, SIDE_B, &gemm->b, maps);
    if (path->is_swapped)
        gemm->outputs[OUTPUT_D] = transposed_output(&gemm->matmul.d);
    else
        describe_output(geometry, &gemm->matmul.d, OUTPUT_D, gemm, maps);
    for (int i = 0; i < gemm->matmul.epilogue.count; i++)
        if (gemm->matmul.epilogue.kinds[i] == STAGE_STORE)
            describe_output(geometry, &gemm->matmul.epilogue.stages[i].tensor, OUTPUT_AUX, gemm,
                            maps);
    list_fused_ops(gemm);
    if (is_bare_store(geometry, gemm))
        gemm->bare_store_type = gemm->matmul.d.type;
}

static struct step *add_launch(enum kernel_id kernel, const struct launch_geometry *geometry,
                               const void *args, size_t arg_bytes, struct steps *steps)
{
    uint32_t cluster_blocks = cluster_blocks_of(&geometry->launch);
    struct step *step =
        steps_add_kernel(steps, &matmul_kernels[kernel],
                         (uint64_t)geometry->clusters * cluster_blocks, args, arg_bytes);

    step->threads = THREADS_OF(kernel_shapes[kernel].registers, geometry->launch.consumers);
    step->dynamic_shared_bytes = geometry->shared_bytes;
    step->cluster_blocks = cluster_blocks;
    return step;
}

static void set_batch_offsets(const struct call *call, struct launch_config *launch)
{
    launch->is_pointer_batch = true;
    launch->batch_offsets = *call->batch_offsets;
    if (d_lies_by_columns(call)) {
        memcpy(launch->batch_offsets.a, call->batch_offsets->b, sizeof launch->batch_offsets.a);
        memcpy(launch->batch_offsets.b, call->batch_offsets->a, sizeof launch->batch_offsets.b);
    }
}

/* The first load waits for every stage's barriers to be initialised. */
static void drop_unused_stages(const struct launch_geometry *geometry, struct launch_config *launch)
{
    const struct tile_schedule *schedule = &geometry->schedule;
    uint32_t used =
        (uint32_t)max_u64(2, schedule->range_k_tiles + (schedule->longer_range_count > 0));

    if (geometry->clusters == schedule->end_tile && !schedule->streamed_k_tiles &&
        used < launch->stages.value)
        launch->stages = divisor_of(used);
}

static struct first_unit_load first_unit_load_of(const struct operand_load *load,
                                                 uint32_t tile_lines)
{
    return (struct first_unit_load){tile_lines, load->last_start, load->boxes, load->is_mn_major,
                                    (uint32_t)(load->cache_policy >> 32)};
}

/* Every block must be alone, begin with a whole tile of the first raster group, and load its boxes
 * in even rows. */
static struct first_unit first_unit_of(const struct launch_geometry *geometry,
                                       const struct gemm_args *args)
{
    const struct gemm_params *gemm = &args->gemm;
    const struct tile_schedule *schedule = &gemm->schedule;

    if (args->launch.is_in_cluster || args->launch.is_pointer_batch || gemm->is_scaled ||
        gemm->b.first_up_box < gemm->b.boxes || geometry->k_slices > 1 ||
        geometry->clusters > min_u64(schedule->end_tile, schedule->tiles_per_raster_group.value))
        return (struct first_unit){0};
    return (struct first_unit){schedule->k_tiles.value,
                               schedule->tile_k,
                               gemm->loaded_bytes,
                               schedule->raster_group_rows,
                               first_unit_load_of(&gemm->a, schedule->tile_rows),
                               first_unit_load_of(&gemm->b, schedule->tile_cols)};
}

_Static_assert(offsetof(struct gemm_args, launch) == offsetof(struct grouped_gemm_args, launch),
               "both kinds of arguments begin alike");

/* The arguments are large, so only the beginning that they share with a group's is copied into the
 * step, and the rest is filled in there. */
void launch_product(const struct kernel_config *config, const struct operand_path *path,
                    const struct launch_geometry *geometry, const struct ready_product *product,
                    struct steps *steps)
{
    const struct grouped_gemm_args common_prefix = {.launch = geometry->launch};
    struct step *step =
        add_launch(single_kernel_of(config), geometry, &common_prefix, sizeof common_prefix, steps);
    struct gemm_args *args = (struct gemm_args *)step->args;
    struct map_list maps = {step->maps, 0, offsetof(struct gemm_args, gemm),
                            path->call->batch_offsets != NULL};

    if (maps.is_pointer_batch)
        set_batch_offsets(path->call, &args->launch);
    describe_gemm(path, geometry, product, &args->gemm, &maps);
    drop_unused_stages(geometry, &args->launch);
    args->first_unit = first_unit_of(geometry, args);
    step->map_count = maps.count;
}

bool joins_group_launch(const struct operand_path *path)
{
    return !path->inputs[SIDE_A].is_packed && !path->inputs[SIDE_B].is_packed && !path->is_scaled &&
           path->fuses_in_registers && !has_later_outputs(path->call);
}

void launch_group(const struct kernel_config *config, const struct call *first,
                  const struct target *target, struct steps *steps)
{
    struct grouped_gemm_args list = {.address = target->workspace};
    struct map_list maps = {steps->upload_maps};
    struct launch_geometry geometry;
    uint32_t tiles = 0;

    steps_drain(steps);
    for (const struct call *call = first; call; call = call->next) {
        struct operand_path path;

        if (!operand_path_of(call, &path) || !joins_group_launch(&path))
            continue;
        matmul_epilogue_along_d(call, 0, &path.matmul);
        const struct kernel_config resolved_config = config_for(config, &path);
        compute_geometry(&resolved_config, &path, whole_size(&path.matmul), target, &geometry);
        geometry.schedule.first_tile = tiles;
        geometry.schedule.end_tile = tiles += geometry.tiles;
        maps.gemm_offset = (uint32_t)(list.count * sizeof(struct gemm_params));
        describe_gemm(&path, &geometry,
                      &(struct ready_product){path.matmul, .up_lines = {0, path.matmul.up_col}},
                      (struct gemm_params *)steps->upload + list.count++, &maps);
    }
    if (!list.count)
        return;

    struct copy_args upload = {(uintptr_t)steps->upload, list.address,
                               list.count * sizeof(struct gemm_params)};
    steps_add(steps, STEP_UPLOAD, &upload, sizeof upload)->map_count = maps.count;
    list.launch = geometry.launch;
    geometry.clusters = min_u64(
        tiles, max_u64(1, clusters_at_once(config, cluster_blocks_of(&list.launch), target)));
    add_launch(config->kernel, &geometry, &list, sizeof list, steps);
}
