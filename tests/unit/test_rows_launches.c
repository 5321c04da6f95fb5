/* The steps of Hopper's row operations, transforms and copies, for problems of any size. */
#include <math.h>
#include <stdlib.h>

#include "kernels/hopper/rows/catalogue.h"
#include "kernels/hopper/stack/catalogue.h"
#include "tests/support/draw.h"
#include "tests/unit/launch_checks.h"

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

static void check_rows_step(const struct step *step, const void *upload)
{
    (void)upload;
    assert_int_equal(step->kind, STEP_KERNEL);
    if (is_named(step, "tiled"))
        check_tiled_rows(step, (const struct tiled_args *)step->args);
    else if (is_named(step, "softmax") || is_named(step, "normalise"))
        check_register_rows(step, (const struct register_rows_args *)step->args);
    else if (is_named(step, "amax"))
        check_amax((const struct amax_args *)step->args);
    else
        check_transform(step, (const struct transform_kernel_args *)step->args);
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
        lower_and_check(solution, call, &target, check_rows_step);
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

/* A block finds its copy by dividing, so there must be neither more blocks nor fewer. */
static void check_pitched_copies(const struct step *step, const void *upload)
{
    const struct pitched_copies *all = &((const struct stack_copy_args *)step->args)->copies;

    (void)upload;
    assert_int_equal(step->blocks, all->count * all->blocks_each);
    for (const struct pitched_copy *copy = all->copies; copy < all->copies + all->count; copy++) {
        uint64_t line_bytes = (uint64_t)copy->line_units * PITCHED_COPY_UNIT;

        check_range(copy->from, (copy->lines - 1) * copy->from_pitch + line_bytes);
        check_range(copy->to, (copy->lines - 1) * copy->to_pitch + line_bytes);
        seen.results_stored += copy->lines * line_bytes;
    }
    seen.max_blocks = step->blocks;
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
        struct steps *steps = begin_steps(check_pitched_copies);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            row_operations_and_transforms_stay_within_their_memory_and_cover_each_result),
        cmocka_unit_test(the_copies_around_a_concatenated_product_are_all_launched),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
