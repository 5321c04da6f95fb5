#include "kernels/hopper/matmul/launch.h"

#include <string.h>

#include "kernels/hopper/maps.h"
#include "kernels/hopper/matmul/fusion.h"
#include "kernels/hopper/matmul/panels.h"
#include "kernels/hopper/matmul/stages.h"
#include "kernels/hopper/partial_sums.h"

#define MAPS_PER_JOB 4

_Static_assert(sizeof(struct job_args) <= MAX_STEP_ARG_BYTES, "the arguments must fit a step");
_Static_assert(offsetof(struct job_args, ending) == sizeof(struct signal),
               "the device fills it in");
_Static_assert(sizeof(struct tensor_map) == TENSOR_MAP_BYTES, "the driver's size");
_Static_assert(GEMMD_MAX_GROUP * sizeof(struct job) <= MAX_UPLOAD_BYTES &&
                   GEMMD_MAX_GROUP * MAPS_PER_JOB <= MAX_UPLOAD_MAPS,
               "a group must fit one upload");

/* Where a job's tensor maps are described, and where the job lies in the step's data. */
struct map_list {
    struct tensor_map_spec *specs;
    uint32_t count, job_offset;
    bool is_scattered;
};

static void add_map(struct map_list *maps, size_t offset, const struct tensor *tensor,
                    struct place size, bool lies_across, uint32_t box_lines)
{
    struct tensor_map_spec *map = &maps->specs[maps->count++];
    uint16_t element_bytes = (uint16_t)(type_bits(tensor->type) / 8);

    *map = (struct tensor_map_spec){.offset = maps->job_offset + (uint32_t)offset,
                                    .element_bytes = element_bytes,
                                    .swizzle_bytes = LINE_BYTES,
                                    .box = {LINE_BYTES / element_bytes, box_lines},
                                    .has_gaps = maps->is_scattered};
    if (maps->is_scattered)
        size.batch = MOST_SCATTER_STRIDES;
    if (lies_across)
        lay_map_over(map, transposed(*tensor),
                     (struct place){size.col, size.row, size.batch, size.outer});
    else
        lay_map_over(map, *tensor, size);
}

static void feed_input(const struct ready_product *product, enum side side, struct feed *feed,
                       struct map_list *maps)
{
    const struct matmul_args *args = &product->matmul;
    const struct tensor *tensor = side_of(args, side);
    struct place size = whole_size(args);

    size.row = lines_of(size, side) + product->up_lines[side];
    size.col = args->k;
    /* The copy engine's coordinates wrap, so this may be a step back. */
    feed->up_by = (uint32_t)product->up_lines[side] - feed->first_up_box * feed->box_lines;
    feed->batch_mask = tensor->batch_stride ? ~0u : 0;
    feed->outer_mask = tensor->outer_stride ? ~0u : 0;
    add_map(maps, side == SIDE_A ? offsetof(struct job, a_map) : offsetof(struct job, b_map),
            tensor, size, feed->lies_across, feed->box_lines);
}

static void open_outlet(const struct arrangement *arrangement, const struct tensor *tensor,
                        enum outlet_index index, struct job *job, struct map_list *maps)
{
    uint64_t bytes = type_bits(tensor->type) / 8;
    struct place size = whole_size(&job->matmul);
    struct outlet *outlet = &job->outlets[index];
    bool has_strips = arrangement->crew.strips_per_warp > 0;

    *outlet =
        (struct outlet){tensor->address, tensor->row_stride * bytes, tensor->batch_stride * bytes,
                        tensor->outer_stride * bytes, tensor->type};

    uint64_t low_bits = outlet->address | outlet->row_bytes | outlet->batch_bytes |
                        outlet->outer_bytes | size.col * bytes;
    outlet->is_aligned = has_strips
                             ? low_bits % 16 == 0
                             : is_common_format(tensor->type) && (low_bits & (2 * bytes - 1)) == 0;
    outlet->is_mapped =
        has_strips && outlet->is_aligned && size.col * bytes >= LINE_BYTES && can_be_mapped(tensor);
    size.outer *= arrangement->slices;
    if (outlet->is_mapped)
        add_map(maps, offsetof(struct job, outlet_maps) + index * sizeof(struct tensor_map), tensor,
                size, false, STRIP_ROWS);
}

static struct step_scales step_scales_of(const struct tensor *scales)
{
    return (struct step_scales){scales->address, (uint32_t)scales->col_stride,
                                (uint32_t)scales->batch_stride, (uint32_t)scales->outer_stride};
}

static void describe_job(const struct route *route, const struct arrangement *arrangement,
                         const struct ready_product *product, struct job *job,
                         struct map_list *maps)
{
    *job = (struct job){.schedule = arrangement->schedule,
                        .a = feed_with_edge(arrangement, SIDE_A, product->matmul.m),
                        .b = feed_with_edge(arrangement, SIDE_B, product->matmul.n),
                        .a_scales = step_scales_of(&product->scales[SIDE_A]),
                        .b_scales = step_scales_of(&product->scales[SIDE_B]),
                        .multiplier = route->multiplier,
                        .loaded_bytes = arrangement->loaded_bytes,
                        .matmul = product->matmul};
    feed_input(product, SIDE_A, &job->a, maps);
    feed_input(product, SIDE_B, &job->b, maps);
    open_outlet(arrangement, &job->matmul.d, OUTLET_D, job, maps);
    for (int i = 0; i < job->matmul.epilogue.count; i++)
        if (job->matmul.epilogue.kinds[i] == STAGE_STORE)
            open_outlet(arrangement, &job->matmul.epilogue.stages[i].tensor, OUTLET_AUX, job, maps);
    list_fused_ops(job);
}

static struct step *add_launch(enum kernel_id kernel, const struct arrangement *arrangement,
                               const void *args, size_t arg_bytes, struct steps *steps)
{
    uint32_t cluster_blocks = cluster_blocks_of(&arrangement->crew);
    struct step *step =
        steps_add_kernel(steps, &matmul_kernels[kernel],
                         (uint64_t)arrangement->clusters * cluster_blocks, args, arg_bytes);

    step->threads = THREADS_OF(kernel_shapes[kernel].registers, arrangement->crew.consumers);
    step->dynamic_shared_bytes = arrangement->shared_bytes;
    step->cluster_blocks = cluster_blocks;
    return step;
}

static void scatter_batch(const struct call *call, struct crew *crew)
{
    crew->is_scattered = true;
    crew->scatter = *call->scatter;
    if (d_lies_by_columns(call)) {
        memcpy(crew->scatter.a, call->scatter->b, sizeof crew->scatter.a);
        memcpy(crew->scatter.b, call->scatter->a, sizeof crew->scatter.b);
    }
}

void launch_product(const struct design *design, const struct route *route,
                    const struct arrangement *arrangement, const struct ready_product *product,
                    struct steps *steps)
{
    const struct job_list_args head = {.crew = arrangement->crew};
    struct step *step =
        add_launch(single_kernel_of(design), arrangement, &head, sizeof head, steps);
    struct map_list maps = {step->maps, 0, offsetof(struct job_args, job),
                            route->call->scatter != NULL};

    if (maps.is_scattered)
        scatter_batch(route->call, &((struct job_args *)step->args)->crew);
    describe_job(route, arrangement, product, &((struct job_args *)step->args)->job, &maps);
    step->map_count = maps.count;
}

bool joins_group_launch(const struct route *route)
{
    return !route->inputs[SIDE_A].is_packed && !route->inputs[SIDE_B].is_packed &&
           !route->is_scaled && route->fuses_in_registers && !has_later_outputs(route->call);
}

void launch_group(const struct design *design, const struct call *first,
                  const struct target *target, struct steps *steps)
{
    struct job_list_args list = {.address = target->workspace};
    struct map_list maps = {steps->upload_maps};
    struct arrangement arrangement;
    uint32_t tiles = 0;

    steps_drain(steps);
    for (const struct call *call = first; call; call = call->next) {
        struct route route;

        if (!route_of(call, &route) || !joins_group_launch(&route))
            continue;
        matmul_epilogue_along_d(call, 0, &route.matmul);
        const struct design settled = design_for(design, &route);
        arrange(&settled, &route, whole_size(&route.matmul), target, &arrangement);
        arrangement.schedule.first_tile = tiles;
        arrangement.schedule.end_tile = tiles += arrangement.tiles;
        maps.job_offset = (uint32_t)(list.count * sizeof(struct job));
        describe_job(&route, &arrangement,
                     &(struct ready_product){route.matmul, .up_lines = {0, route.matmul.up_col}},
                     (struct job *)steps->upload + list.count++, &maps);
    }
    if (!list.count)
        return;

    struct copy_args upload = {(uintptr_t)steps->upload, list.address,
                               list.count * sizeof(struct job)};
    steps_add(steps, STEP_UPLOAD, &upload, sizeof upload)->map_count = maps.count;
    list.crew = arrangement.crew;
    arrangement.clusters =
        min_u64(tiles, max_u64(1, clusters_at_once(design, cluster_blocks_of(&list.crew), target)));
    add_launch(design->kernel, &arrangement, &list, sizeof list, steps);
}
