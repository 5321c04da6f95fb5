#include "kernels/hopper/matmul/lower.h"

#include "kernels/hopper/matmul/packing.h"
#include "kernels/hopper/wide/bare.h"
#include "proto/util.h"

/* Stream-K takes counters from the start. */
#define AMAX_COUNTER (COUNTER_COUNT - 1)

/* One thread's loads are in flight together up to this many. */
#define SLICES_PER_HELPER 8u
#define MOST_HELPER_SHIFT 3

struct lowering {
    const struct design *design;
    const struct route *route;
    const struct target *target;
    struct steps *steps;
};

static const struct kernel *for_real(const struct route *route, enum kernel_id f32,
                                     enum kernel_id f64)
{
    return &matmul_kernels[route->sum_type == GEMMD_F32 ? f32 : f64];
}

static void sum_lines(struct steps *steps, const struct kernel *kernel, struct line_sum_args args)
{
    if (args.to.address)
        steps_add_kernel(steps, kernel,
                         ceil_div(args.lines * args.batch * args.outer_batch, LINE_SUM_SIDE), &args,
                         sizeof args);
}

static void sum_gradient(const struct lowering *l, const struct panel *panel, struct tensor results)
{
    const struct call *call = l->route->call;
    bool per_column = call->problem.bias_axis == GEMMD_PER_COLUMN;
    enum side side = per_column == d_lies_by_columns(call) ? SIDE_A : SIDE_B;
    struct line_sum_args args = {results,
                                 tensor_of(call, GEMMD_ROLE_BIAS_GRADIENT, per_column),
                                 lines_of(panel->size, side),
                                 lines_of(panel->size, !side),
                                 panel->size.batch,
                                 panel->size.outer};

    if (side == SIDE_B)
        args.from = transposed(results);
    move_tensor(&args.to, (struct place){lines_of(panel->origin, side), 0, panel->origin.batch,
                                         panel->origin.outer});
    sum_lines(l->steps, for_real(l->route, KERNEL_sum_lines_f32, KERNEL_sum_lines_f64), args);
}

static void finish(const struct lowering *l, const struct panel *panel, struct finish_args *args)
{
    uint64_t runs_per_row = ceil_div(panel->size.col, FINISH_RUN);

    args->keeps_results = call_has(l->route->call, GEMMD_ROLE_BIAS_GRADIENT);
    args->runs = (uint32_t)(runs_per_row * panel->size.row * panel->size.batch * panel->size.outer);
    while (args->helper_shift < MOST_HELPER_SHIFT && args->slices > SLICES_PER_HELPER
                                                                        << args->helper_shift)
        args->helper_shift++;
    args->runs_per_row = divisor_of(runs_per_row);
    args->rows = divisor_of(panel->size.row);
    args->batch = divisor_of(panel->size.batch);
    steps_add_kernel(l->steps, for_real(l->route, KERNEL_finish_f32, KERNEL_finish_f64),
                     ceil_div(args->runs, FINISH_THREADS >> args->helper_shift), args,
                     sizeof *args);
    sum_gradient(l, panel, args->sums);
}

static void launch_sums(const struct lowering *l, const struct arrangement *arrangement,
                        const struct ready_product *product)
{
    if (l->design)
        launch_product(l->design, l->route, arrangement, product, l->steps);
    else if (product->matmul.k)
        wide_launch_bare(&product->matmul, l->target, l->steps);
}

/* Each half of a gate is then a product of its own. */
static void sum_then_finish(const struct lowering *l, const struct panel *panel,
                            const struct arrangement *arrangement, struct ready_product *product)
{
    struct finish_args args = {.sums = sums_tensor(l->route, panel->size),
                               .slices = arrangement->slices,
                               .matmul = product->matmul};
    enum side gated = product->matmul.up_row ? SIDE_A : SIDE_B;
    struct place up = {product->up_lines[gated]};

    args.slice_stride = args.up_offset = args.sums.outer_stride * panel->size.outer;
    args.sums.address =
        args.slices > l->route->least_slices
            ? place_partial_sums(args.slices * args.slice_stride * sum_bytes_of(l->route),
                                 l->target, l->steps)
            : panel->workspace + panel->layout->sums;
    product->matmul.d = args.sums;
    product->matmul.epilogue.count = 0;
    product->matmul.up_row = product->matmul.up_col = product->up_lines[gated] = 0;
    launch_sums(l, arrangement, product);
    if (up.row) {
        move_tensor(gated == SIDE_A ? &product->matmul.a : &product->matmul.b, up);
        move_tensor(&product->scales[gated], (struct place){panel->layout->scales[gated].up_lines});
        product->matmul.d.address += args.up_offset * sum_bytes_of(l->route);
        launch_sums(l, arrangement, product);
    }
    finish(l, panel, &args);
}

static void lower_panel(const struct lowering *l, const struct panel *panel)
{
    struct ready_product product = {l->route->matmul};
    struct matmul_args *args = &product.matmul;
    struct arrangement arrangement = {.slices = args->k > 0};

    args->m = panel->size.row;
    args->n = panel->size.col;
    args->batch = panel->size.batch;
    args->outer_batch = panel->size.outer;
    move_tensor(&args->d, panel->origin);
    for (int i = 0; i < args->epilogue.count; i++)
        move_tensor(&args->epilogue.stages[i].tensor, panel->origin);
    pack_panel(panel, &product, l->steps);
    if (l->design)
        arrange(l->design, l->route, panel->size, l->target, &arrangement);
    if (arrangement.schedule.streamed_steps)
        arrangement.schedule.partial_sums =
            place_partial_sums(streamed_sums_bytes(l->design, &arrangement), l->target, l->steps);
    if (design_fuses(l->design, l->route) && arrangement.slices == 1)
        launch_product(l->design, l->route, &arrangement, &product, l->steps);
    else
        sum_then_finish(l, panel, &arrangement, &product);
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
    const struct call *call = l->route->call;

    if (call_has(call, sums))
        sum_lines(l->steps, for_real(l->route, KERNEL_sum_lines_f32, KERNEL_sum_lines_f64),
                  (struct line_sum_args){tensor_of(call, input, input == GEMMD_ROLE_B),
                                         tensor_of(call, sums, false),
                                         dimension_size(&call->problem, lines), call->problem.k,
                                         call->problem.batch, call->problem.outer_batch});
}

void lower_product(const struct design *design, struct route *route, const struct target *target,
                   struct steps *steps)
{
    const struct lowering l = {design, route, target, steps};
    const struct amax_args amax = {target->counters + AMAX_COUNTER * sizeof(uint32_t),
                                   tensor_of(route->call, GEMMD_ROLE_AMAX_D, false),
                                   route->call->continues_amax};
    const struct place whole = whole_size(&route->matmul);
    struct panel_layout layout;
    struct panel panel = {route, &layout};

    matmul_epilogue_along_d(route->call, amax.word, &route->matmul);
    lay_out_panels(route, design_fuses(design, route), &layout);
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
