#include <math.h>

#include "tests/support/service.h"

static const gemmd_type types[] = {GEMMD_F32, GEMMD_F16, GEMMD_BF16};

/* Leading dimensions that the fastest kernels can take. */
static void align_layouts(gemmd_problem *p)
{
    uint64_t ld = round_up(max_u64(max_u64(p->m, p->n), p->k), 8);

    p->a.ld = p->b.ld = p->d.ld = ld;
}

static void pack_batches(gemmd_problem *p, uint64_t roles)
{
    FOR_EACH_ROLE(role) {
        gemmd_layout *layout = problem_layout(p, role);

        if (roles & ROLE_BIT(role)) {
            layout->batch_stride = packed_batch_stride(p, role);
            layout->outer_stride = layout->batch_stride * p->batch;
        }
    }
}

#define MAIN_ROLES (ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) | ROLE_BIT(GEMMD_ROLE_D))
#define C_AND_BIAS (ROLE_BIT(GEMMD_ROLE_C) | ROLE_BIT(GEMMD_ROLE_BIAS))

/* Worked by hand, so it rests on neither the reference nor its idea of the layouts. */
TEST(column_order_gives_the_textbook_answer)
{
    struct {
        float a[6], b[6], c[4], bias[2], d[4];
    } v = {{1, 4, 2, 5, 3, 6}, {7, 9, 11, 8, 10, 12}, {1, 2, 3, 4}, {-200, 100}};
    const float expected[] = {0, 2 * 139 + 20 + 100, 0, 2 * 154 + 40 + 100};
    gemmd_problem problem = matmul_of(GEMMD_F32, 2, 2, 3);
    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, sizeof v);
    gemmd_arg args[] = {
        gemmd_operand_arg(GEMMD_ROLE_A, buffer, 0),  gemmd_operand_arg(GEMMD_ROLE_B, buffer, 24),
        gemmd_operand_arg(GEMMD_ROLE_C, buffer, 48), gemmd_operand_arg(GEMMD_ROLE_BIAS, buffer, 64),
        gemmd_operand_arg(GEMMD_ROLE_D, buffer, 72), gemmd_scalar_arg(GEMMD_SCALAR_ALPHA, 2),
        gemmd_scalar_arg(GEMMD_SCALAR_BETA, 10)};

    problem.activation = GEMMD_ACT_RELU;
    assert_ok(gemmd_buffer_write(buffer, 0, &v, sizeof v));
    assert_ok(gemmd_run(conn, &problem, args, COUNT_OF(args)));
    assert_ok(gemmd_buffer_read(buffer, 0, &v, sizeof v));
    assert_memory_equal(v.d, expected, sizeof expected);
}

TEST(every_transpose_and_order_is_exact_on_integers)
{
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (unsigned bits = 0; bits < 32; bits++) {
            gemmd_problem p = matmul_of(types[t], 70, 37, 75);

            p.trans_a = bits & 1;
            p.trans_b = bits >> 1 & 1;
            p.a.order = GEMMD_COL_MAJOR + (bits >> 2 & 1);
            p.b.order = GEMMD_COL_MAJOR + (bits >> 3 & 1);
            p.d.order = GEMMD_COL_MAJOR + (bits >> 4 & 1);
            align_layouts(&p);
            check_recipe(recipe_of(p, FILL_INTEGERS));
        }
    }
}

TEST(sizes_around_the_edges_of_tiles)
{
    static const uint64_t sizes[][3] = {
        {1, 1, 1},      {1, 9, 8},      {9, 1, 8},      {8, 8, 1},
        {1, 1, 300},    {63, 65, 17},   {64, 64, 64},   {65, 63, 129},
        {127, 129, 15}, {128, 128, 16}, {129, 257, 33}, {257, 127, 65},
        {255, 256, 9},  {16, 16, 1100}, {1030, 3, 5},   {3, 1030, 5}};

    for (size_t i = 0; i < 4 * COUNT_OF(sizes); i++) {
        const uint64_t *size = sizes[i / 4];
        gemmd_problem p = matmul_of(types[i % 3], size[0], size[1], size[2]);

        p.trans_a = i & 1;
        p.trans_b = i >> 1 & 1;
        check_recipe(recipe_of(p, FILL_INTEGERS));
        align_layouts(&p);
        check_recipe(recipe_of(p, FILL_UNIFORM));
    }
}

TEST(each_epilogue_in_each_output_type)
{
    for (unsigned i = 0; i < 3 * 3 * 2 * 2; i++) {
        struct recipe recipe = recipe_of(matmul_of(types[i % 3], 40, 72, 48), FILL_UNIFORM);

        recipe.problem.activation = i / 3 % 3;
        recipe.problem.bias_axis = i / 9 % 2;
        recipe.problem.d.type = i / 18 ? GEMMD_F32 : 0;
        recipe.problem.bias.type = types[i / 2 % 3];
        recipe.optional_roles = C_AND_BIAS;
        recipe.alpha = 1.7;
        recipe.beta = -0.6;
        check_recipe(recipe);
    }
}

TEST(the_result_may_replace_c)
{
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        struct recipe recipe = recipe_of(matmul_of(types[t], 72, 136, 40), FILL_INTEGERS);

        recipe.optional_roles = ROLE_BIT(GEMMD_ROLE_C);
        recipe.in_place = true;
        recipe.beta = 2;
        check_recipe(recipe);
    }
}

static void check_with_nans_in(struct recipe recipe, uint64_t roles)
{
    recipe.optional_roles = C_AND_BIAS;

    struct sample sample = make_sample(recipe);
    FOR_EACH_ROLE(role) {
        if (roles & ROLE_BIT(role))
            image_set(&sample.images[role], (struct cell){.row = 3, .col = 5}, NAN);
    }
    check_sample(&sample, GEMMD_DEVICE_BUFFER);
    sample_free(&sample);
}

TEST(a_zero_scalar_keeps_its_operands_unread)
{
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        struct recipe recipe = recipe_of(matmul_of(types[t], 24, 16, 32), FILL_INTEGERS);

        check_with_nans_in(recipe, ROLE_BIT(GEMMD_ROLE_C));
        recipe.alpha = 0;
        recipe.beta = 3;
        check_with_nans_in(recipe, ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B));
    }
}

TEST(a_nan_spoils_only_its_row_and_column)
{
    for (size_t t = 0; t < COUNT_OF(types); t++)
        check_with_nans_in(recipe_of(matmul_of(types[t], 24, 16, 32), FILL_INTEGERS),
                           ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B));
}

TEST(f16_results_overflow_to_infinity)
{
    struct recipe recipe = recipe_of(matmul_of(GEMMD_F16, 32, 32, 64), FILL_INTEGERS);

    recipe.alpha = 2048;
    check_recipe(recipe);
}

TEST(an_empty_sum_still_has_its_epilogue_and_an_empty_result_succeeds)
{
    static const uint64_t sizes[][3] = {{20, 30, 0}, {0, 30, 8}, {20, 0, 8}, {0, 0, 0}};

    for (size_t i = 0; i < 3 * COUNT_OF(sizes); i++) {
        const uint64_t *size = sizes[i / 3];
        struct recipe recipe =
            recipe_of(matmul_of(types[i % 3], size[0], size[1], size[2]), FILL_INTEGERS);

        recipe.optional_roles = C_AND_BIAS;
        recipe.beta = 2;
        recipe.problem.activation = GEMMD_ACT_RELU;
        check_recipe(recipe);
    }
}

/* Q, K and the context are [sentence][token][head][depth], so the heads of an output interleave. */
TEST(attention_over_sentences_and_heads_is_one_request)
{
    const uint64_t sentences = 3, heads = 4, tokens = 21, depth = 32, width = heads * depth;
    const gemmd_layout by_token = {
        .ld = width, .batch_stride = depth, .outer_stride = tokens * width};
    const gemmd_layout by_head = {
        .ld = 24, .batch_stride = tokens * 24, .outer_stride = heads * tokens * 24};

    for (size_t t = 0; t < COUNT_OF(types); t++) {
        gemmd_problem p = matmul_of(types[t], tokens, tokens, depth);

        p.order = GEMMD_ROW_MAJOR;
        p.batch = heads;
        p.outer_batch = sentences;
        p.trans_b = GEMMD_TRANS;
        p.a = p.b = by_token;
        p.d = by_head;
        check_recipe(recipe_of(p, FILL_INTEGERS));

        p.n = depth;
        p.k = tokens;
        p.trans_b = GEMMD_NO_TRANS;
        p.a = by_head;
        p.d = by_token;
        check_recipe(recipe_of(p, FILL_INTEGERS));
    }
}

TEST(inputs_broadcast_along_either_batch)
{
    struct recipe recipe = recipe_of(matmul_of(GEMMD_BF16, 16, 24, 40), FILL_INTEGERS);

    recipe.problem.batch = 3;
    recipe.problem.outer_batch = 2;
    recipe.optional_roles = C_AND_BIAS;
    recipe.beta = 1;
    pack_batches(&recipe.problem, MAIN_ROLES | C_AND_BIAS);
    recipe.problem.a.batch_stride = 0;
    recipe.problem.b.outer_stride = 0;
    recipe.problem.c.batch_stride = recipe.problem.c.outer_stride = 0;
    check_recipe(recipe);
}

TEST(host_buffers_serve_as_operands)
{
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        struct recipe recipe = recipe_of(matmul_of(types[t], 136, 72, 80), FILL_UNIFORM);
        recipe.optional_roles = C_AND_BIAS;
        recipe.beta = 0.5;

        struct sample sample = make_sample(recipe);
        check_sample(&sample, GEMMD_HOST_BUFFER);
        sample_free(&sample);
    }
}

static void run_smaller(gemmd_queue queue, gemmd_plan plan, struct recipe recipe)
{
    const gemmd_problem *p = &recipe.problem;
    struct placement placement;
    struct sample sample = make_sample(recipe);
    gemmd_ticket ticket;

    assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
    placement.args[placement.arg_count++] = gemmd_size_arg(GEMMD_SIZE_M, p->m);
    placement.args[placement.arg_count++] = gemmd_size_arg(GEMMD_SIZE_N, p->n);
    placement.args[placement.arg_count++] = gemmd_size_arg(GEMMD_SIZE_K, p->k);
    assert_ok(gemmd_submit(queue, plan, placement.args, placement.arg_count, &ticket));
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    assert_ok(placement_fetch(&placement, &sample));
    judge_or_fail(&sample, "a larger plan");
    placement_destroy(&placement);
    sample_free(&sample);
}

/* Each call falls into another class than the last, and then into one that was seen before. */
TEST(one_plan_serves_smaller_sizes_and_any_alignment)
{
    static const uint64_t sizes[][3] = {
        {128, 96, 64}, {64, 1, 64}, {7, 96, 13}, {8, 0, 8}, {8, 8, 0}};
    gemmd_problem bound = matmul_of(GEMMD_BF16, 128, 96, 64);
    gemmd_queue queue;
    gemmd_plan plan;

    assert_ok(gemmd_plan_create(conn, &bound, NULL, &plan));
    assert_ok(gemmd_queue_create(conn, &queue));
    for (size_t i = 0; i < 4 * COUNT_OF(sizes); i++) {
        const uint64_t *size = sizes[i / 4];
        struct recipe recipe =
            recipe_of(matmul_of(GEMMD_BF16, size[0], size[1], size[2]), FILL_INTEGERS);

        recipe.misplace[GEMMD_ROLE_A] = i % 2;
        run_smaller(queue, plan, recipe);
    }
}

/* Large enough for several of the CPU's blocks, and for a GPU's blocks to take several tiles. */
TEST(large_problems)
{
    if (service.kind == ON_HIPSIM)
        skip();
    for (unsigned i = 0; i < (service.kind == ON_GPU ? 6u : 3u); i++) {
        uint64_t scale = service.kind == ON_GPU ? 2 : 1;
        struct recipe recipe = recipe_of(matmul_of(types[i % 3], 1128 * scale, 1064 * scale, 1080),
                                         i % 2 ? FILL_UNIFORM : FILL_INTEGERS);

        recipe.problem.trans_a = i >> 1 & 1;
        recipe.problem.trans_b = i & 1;
        recipe.problem.activation = (i + 1) % 3;
        recipe.optional_roles = C_AND_BIAS;
        recipe.beta = 1;
        check_recipe(recipe);
    }
}

TEST(hopper_runs_aligned_16_bit_products_on_its_own_kernels)
{
    gemmd_problem problem = matmul_of(GEMMD_BF16, 512, 512, 512);

    require_hopper();

    const char *best = first_choice(problem);
    assert_contains(best, "hopper");

    uint64_t before = daemon_count(&service, best);
    check_recipe(recipe_of(problem, FILL_UNIFORM));
    assert_int_equal(daemon_count(&service, best), before + 1);
}

/* Each product moves the last one's rows down by one, and overwrites what that one read. So none
 * may start its work before the one before it has ended. */
TEST(queued_products_each_see_the_last_ones_result)
{
    enum {
        SIDE = 128,
        COUNT = SIDE * SIDE
    };
    static uint16_t shift[COUNT], start[COUNT], end[COUNT];
    const uint64_t steps = service.kind == ON_HIPSIM ? 10 : 1000;
    gemmd_problem problem = matmul_of(GEMMD_BF16, SIDE, SIDE, SIDE);
    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, 3 * sizeof shift);
    gemmd_ticket ticket;
    gemmd_queue queue;
    gemmd_plan plan;

    for (size_t i = 0; i < COUNT; i++) {
        shift[i] = i % SIDE == (i / SIDE + 1) % SIDE ? 0x3f80 : 0;
        start[i] = (uint16_t)(0x2000 + i);
    }
    assert_ok(gemmd_buffer_write(buffer, 0, start, sizeof start));
    assert_ok(gemmd_buffer_write(buffer, 2 * sizeof shift, shift, sizeof shift));
    assert_ok(gemmd_plan_create(conn, &problem, NULL, &plan));
    assert_ok(gemmd_queue_create(conn, &queue));
    for (uint64_t i = 0; i < steps; i++) {
        gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, buffer, 2 * sizeof shift),
                            gemmd_operand_arg(GEMMD_ROLE_B, buffer, i % 2 * sizeof shift),
                            gemmd_operand_arg(GEMMD_ROLE_D, buffer, (i + 1) % 2 * sizeof shift)};

        assert_ok(gemmd_submit(queue, plan, args, COUNT_OF(args), &ticket));
    }
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    assert_ok(gemmd_buffer_read(buffer, 0, end, sizeof end));
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(end[i / SIDE * SIDE + (i + steps) % SIDE], start[i]);
}

/* A kernel that reads past an operand here runs off the end of the mapping. */
TEST(operands_may_end_where_their_allocation_does)
{
    const uint64_t bytes = 2 << 20, m = 5, n = 8, k = 24;
    gemmd_problem problem = matmul_of(GEMMD_F16, m, n, k);
    gemmd_buffer a = make_buffer(conn, GEMMD_DEVICE_BUFFER, bytes);
    gemmd_buffer d = make_buffer(conn, GEMMD_DEVICE_BUFFER, bytes);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, a, bytes - 2 * m * k),
                        gemmd_operand_arg(GEMMD_ROLE_B, a, bytes - 2 * k * n),
                        gemmd_operand_arg(GEMMD_ROLE_D, d, bytes - 2 * m * n)};
    uint16_t values[8 * 24];

    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = 0x3c00; /* 1 */
    problem.order = GEMMD_ROW_MAJOR;
    assert_ok(gemmd_buffer_write(a, bytes - sizeof values, values, sizeof values));
    assert_ok(gemmd_run(conn, &problem, args, COUNT_OF(args)));
    assert_ok(gemmd_buffer_read(d, bytes - 2 * m * n, values, 2 * m * n));
    for (size_t i = 0; i < m * n; i++)
        assert_int_equal(values[i], 0x4e00); /* 24 */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(column_order_gives_the_textbook_answer),
        SERVICE_TEST(every_transpose_and_order_is_exact_on_integers),
        SERVICE_TEST(sizes_around_the_edges_of_tiles),
        SERVICE_TEST(each_epilogue_in_each_output_type),
        SERVICE_TEST(the_result_may_replace_c),
        SERVICE_TEST(a_zero_scalar_keeps_its_operands_unread),
        SERVICE_TEST(a_nan_spoils_only_its_row_and_column),
        SERVICE_TEST(f16_results_overflow_to_infinity),
        SERVICE_TEST(an_empty_sum_still_has_its_epilogue_and_an_empty_result_succeeds),
        SERVICE_TEST(attention_over_sentences_and_heads_is_one_request),
        SERVICE_TEST(inputs_broadcast_along_either_batch),
        SERVICE_TEST(host_buffers_serve_as_operands),
        SERVICE_TEST(one_plan_serves_smaller_sizes_and_any_alignment),
        SERVICE_TEST(large_problems),
        SERVICE_TEST(hopper_runs_aligned_16_bit_products_on_its_own_kernels),
        SERVICE_TEST(queued_products_each_see_the_last_ones_result),
        SERVICE_TEST(operands_may_end_where_their_allocation_does),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
