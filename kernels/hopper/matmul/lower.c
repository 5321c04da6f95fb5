#include "kernels/hopper/matmul/lower.h"

#include "kernels/hopper/matmul/packing.h"
#include "kernels/hopper/wide/no_epilogue.h"
#include "proto/base/util.h"

/* Stream-K takes counters from the start. */
#define AMAX_COUNTER (COUNTER_COUNT - 1)

/* One thread's loads are in flight together up to this many. */
#define SLICES_PER_LANE 8u
#define MAX_LANE_SHIFT 3

struct lowering {
    const struct kernel_config *config;
    const struct operand_path *path;
    const struct target *target;
    struct steps *steps;
};

static const struct kernel *kernel_for_acc_type(const struct operand_path *path, enum kernel_id f32,
                                                enum kernel_id f64)
{
    return &matmul_kernels[path->acc_type == GEMMD_F32 ? f32 : f64];
}

static void sum_rows(struct steps *steps, const struct kernel *kernel, struct row_sum_args args)
{
    if (args.to.address)
        steps_add_kernel(
            steps, kernel,
            ceil_div(args.lines * args.batch * args.outer_batch, OPERAND_SUM_TILE_EDGE), &args,
            sizeof args);
}

static void sum_gradient(const struct lowering *l, const struct panel *panel, struct tensor results)
{
    const struct call *call = l->path->call;
    bool per_column = call->problem.bias_axis == GEMMD_PER_COLUMN;
    enum side side = per_column == d_lies_by_columns(call) ? SIDE_A : SIDE_B;
    struct row_sum_args args = {results,
                                tensor_of(call, GEMMD_ROLE_BIAS_GRADIENT, per_column),
                                lines_of(panel->size, side),
                                lines_of(panel->size, !side),
                                panel->size.batch,
                                panel->size.outer};

    if (side == SIDE_B)
        args.from = transposed(results);
    move_tensor(&args.to, (struct place){lines_of(panel->origin, side), 0, panel->origin.batch,
                                         panel->origin.outer});
    sum_rows(l->steps, kernel_for_acc_type(l->path, KERNEL_sum_rows_f32, KERNEL_sum_rows_f64),
             args);
}

static void finish(const struct lowering *l, const struct panel *panel, struct finish_args *args)
{
    uint64_t runs_per_row = ceil_div(panel->size.col, FINISH_RUN);

    args->keeps_results = call_has(l->path->call, GEMMD_ROLE_BIAS_GRADIENT);
    args->runs = (uint32_t)(runs_per_row * panel->size.row * panel->size.batch * panel->size.outer);
    while (args->lane_shift < MAX_LANE_SHIFT && args->k_slices > SLICES_PER_LANE
                                                                     << args->lane_shift)
        args->lane_shift++;
    args->runs_per_row = divisor_of(runs_per_row);
    args->rows = divisor_of(panel->size.row);
    args->batch = divisor_of(panel->size.batch);
    steps_add_kernel(l->steps, kernel_for_acc_type(l->path, KERNEL_finish_f32, KERNEL_finish_f64),
                     ceil_div(args->runs, FINISH_THREADS >> args->lane_shift), args, sizeof *args);
    sum_gradient(l, panel, args->acc);
}

static void launch_mainloop(const struct lowering *l, const struct launch_geometry *geometry,
                            const struct ready_product *product)
{
    if (l->config)
        launch_product(l->config, l->path, geometry, product, l->steps);
    else if (product->matmul.k)
        wide_no_epilogue_launch(&product->matmul, room_for_terms(l->path), l->target, l->steps);
}

/* Each half of a gate is then a product of its own. */
static void lower_unfused(const struct lowering *l, const struct panel *panel,
                          const struct launch_geometry *geometry, struct ready_product *product)
{
    struct finish_args args = {.acc = acc_tensor(l->path, panel->size),
                               .k_slices = geometry->k_slices,
                               .matmul = product->matmul};
    enum side gated = product->matmul.up_row ? SIDE_A : SIDE_B;
    struct place up = {product->up_lines[gated]};

    args.k_slice_stride = args.up_offset = args.acc.outer_stride * panel->size.outer;
    args.acc.address =
        args.k_slices > l->path->min_k_slices
            ? place_partials(args.k_slices * args.k_slice_stride * acc_bytes_of(l->path), l->target,
                             l->steps)
            : panel->workspace + panel->layout->acc;
    product->matmul.d = args.acc;
    product->matmul.epilogue.count = 0;
    product->matmul.up_row = product->matmul.up_col = product->up_lines[gated] = 0;
    launch_mainloop(l, geometry, product);
    if (up.row) {
        move_tensor(gated == SIDE_A ? &product->matmul.a : &product->matmul.b, up);
        move_tensor(&product->scales[gated], (struct place){panel->layout->scales[gated].up_lines});
        product->matmul.d.address += args.up_offset * acc_bytes_of(l->path);
        launch_mainloop(l, geometry, product);
    }
    finish(l, panel, &args);
}

static void lower_panel(const struct lowering *l, const struct panel *panel)
{
    struct ready_product product = {l->path->matmul};
    struct matmul_args *args = &product.matmul;
    struct launch_geometry geometry = {.k_slices = args->k > 0};

    args->m = panel->size.row;
    args->n = panel->size.col;
    args->batch = panel->size.batch;
    args->outer_batch = panel->size.outer;
    move_tensor(&args->d, panel->origin);
    for (int i = 0; i < args->epilogue.count; i++)
        move_tensor(&args->epilogue.stages[i].tensor, panel->origin);
    pack_panel(panel, &product, l->steps);
    if (l->config)
        compute_geometry(l->config, l->path, panel->size, l->target, &geometry);
    if (geometry.schedule.streamed_k_tiles)
        geometry.schedule.partials =
            place_partials(stream_k_partials_bytes(l->config, &geometry), l->target, l->steps);
    if (config_fuses(l->config, l->path) && geometry.k_slices == 1)
        launch_product(l->config, l->path, &geometry, &product, l->steps);
    else
        lower_unfused(l, panel, &geometry, &product);
}

static bool next_panel(struct place whole, struct panel *panel)
{
    struct place step = panel->layout->size, *at = &panel->origin;

    panel->is_ready[SIDE_A] = step.row == whole.row;
    panel->is_ready[SIDE_B] = advance(&at->row, step.row, whole.row);
    if (panel->is_ready[SIDE_B] || advance(&at->col, step.col, whole.col))
        return true;
    panel->is_ready[SIDE_A] = false;
    return advance(&at->batch, step.batch, whole.batch) ||
           advance(&at->outer, step.outer, whole.outer);
}

static void sum_stored_lines(const struct lowering *l, gemmd_role input, gemmd_role sums,
                             enum dimension lines)
{
    const struct call *call = l->path->call;

    if (call_has(call, sums))
        sum_rows(l->steps, kernel_for_acc_type(l->path, KERNEL_sum_rows_f32, KERNEL_sum_rows_f64),
                 (struct row_sum_args){tensor_of(call, input, input == GEMMD_ROLE_B),
                                       tensor_of(call, sums, false),
                                       dimension_size(&call->problem, lines), call->problem.k,
                                       call->problem.batch, call->problem.outer_batch});
}

void lower_product(const struct kernel_config *config, struct operand_path *path,
                   const struct target *target, struct steps *steps)
{
    const struct lowering l = {config, path, target, steps};
    const struct move_amax_args amax = {target->counters + AMAX_COUNTER * sizeof(uint32_t),
                                        tensor_of(path->call, GEMMD_ROLE_AMAX_D, false),
                                        path->call->continues_amax};
    const struct place whole = whole_size(&path->matmul);
    struct panel_layout layout;
    struct panel panel = {path, &layout};

    matmul_epilogue_along_d(path->call, amax.scratch_address, &path->matmul);
    lay_out_panels(path, config_fuses(config, path), &layout);
    panel.workspace = place_panels(&layout, target, steps);
    do {
        panel.size = part_at(whole, layout.size, panel.origin);
        lower_panel(&l, &panel);
    } while (next_panel(whole, &panel));
    sum_stored_lines(&l, GEMMD_ROLE_A, GEMMD_ROLE_SUM_A, DIM_FULL_M);
    sum_stored_lines(&l, GEMMD_ROLE_B, GEMMD_ROLE_SUM_B, DIM_FULL_N);
    if (amax.to.address)
        steps_add_kernel(steps, &matmul_kernels[KERNEL_move_amax], 1, &amax, sizeof amax);
}
