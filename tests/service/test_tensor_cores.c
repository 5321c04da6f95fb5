/* Products large enough for every tile, cluster and way of cutting k. They are of small integers,
 * so each solution's sums must be exact. Other devices than a GPU get a few small ones. */
#include <stdlib.h>

#include "tests/support/draw.h"
#include "tests/support/service.h"

#define TYPES(a_type, b_type) .type = GEMMD_##a_type, .b.type = GEMMD_##b_type

static const gemmd_problem pairs[] = {
    {TYPES(BF16, BF16)},      {TYPES(F16, F16)},
    {TYPES(E4M3, E4M3)},      {TYPES(F32, F32), .compute_a = GEMMD_TF32, .compute_b = GEMMD_TF32},
    {TYPES(BF16, BF16)},      {TYPES(I8, I8)},
    {TYPES(E5M2, E4M3)},      {TYPES(F16, F16)},
    {TYPES(E2M1, BF16)},      {TYPES(E4M3, E5M2)},
    {TYPES(E4M3_FNUZ, E3M2)}, {TYPES(E5M2, E5M2)},
    {TYPES(F16, BF16)},       {TYPES(F32, F32), .compute_a = GEMMD_BF16, .compute_b = GEMMD_E4M3},
};

/* Draws `count` problems, with each pair of types in turn. */
static void check_like(gemmd_problem sizes, unsigned count)
{
    static uint64_t random, turn;
    uint64_t most = service.kind == ON_GPU ? UINT64_MAX : 70;

    for (unsigned i = 0; i < (service.kind == ON_GPU ? count : 3); i++) {
        gemmd_problem model = pairs[turn++ % COUNT_OF(pairs)];

        model.m = min_u64(sizes.m, most);
        model.n = min_u64(sizes.n, most);
        model.k = min_u64(sizes.k, most);
        model.batch = min_u64(sizes.batch, most);
        model.outer_batch = sizes.outer_batch;
        check_recipe(draw_matmul_like(&random, &model));
    }
}

TEST(a_few_tiles_of_every_size)
{
    check_like((gemmd_problem){.m = 560, .n = 560, .k = 300}, 28);
}

TEST(f32_and_f64_with_any_epilogue)
{
    static const gemmd_problem wide[] = {{TYPES(F32, F32)}, {TYPES(F64, F64)}, {TYPES(F32, BF16)}};
    uint64_t random = 3, side = service.kind == ON_GPU ? 300 : 40;

    for (unsigned i = 0; i < (service.kind == ON_GPU ? 36 : 3); i++) {
        gemmd_problem model = wide[i % COUNT_OF(wide)];

        model.m = model.n = model.k = side;
        check_recipe(draw_matmul_like(&random, &model));
    }
}

TEST(few_lines_on_one_side)
{
    check_like((gemmd_problem){.m = 900, .n = 1, .k = 2000}, 7);
    check_like((gemmd_problem){.m = 900, .n = 40, .k = 1100}, 14);
    check_like((gemmd_problem){.m = 20, .n = 700, .k = 700, .batch = 2}, 7);
}

TEST(a_long_k_is_cut_within_and_between_clusters)
{
    check_like((gemmd_problem){.m = 250, .n = 250, .k = 5000}, 14);
    check_like((gemmd_problem){.m = 60, .n = 60, .k = 9000, .batch = 2, .outer_batch = 2}, 7);
}

TEST(many_small_matrices)
{
    check_like((gemmd_problem){.m = 32, .n = 32, .k = 32, .batch = 300, .outer_batch = 3}, 7);
    check_like((gemmd_problem){.m = 140, .n = 140, .k = 64, .batch = 70}, 7);
}

TEST(several_waves_of_tiles_with_a_ragged_last_one)
{
    check_like((gemmd_problem){.m = 3400, .n = 3400, .k = 1100}, 3);
}

/* Every block then has an epilogue's operands to fetch for a second tile. */
TEST(several_waves_with_an_epilogue)
{
    uint64_t side = service.kind == ON_GPU ? 2600 : 40;
    struct recipe recipe =
        recipe_of(matmul_of(GEMMD_BF16, side, side, 512 * side / 2600), FILL_INTEGERS);

    recipe.problem.activation = GEMMD_ACT_RELU;
    recipe.optional_roles = ROLE(BIAS) | ROLE(SCALE_A);
    check_recipe(recipe);
}

/* A and B together are more than a workspace holds once they have been widened. */
TEST(operands_that_are_packed_a_panel_at_a_time)
{
    gemmd_problem problem = matmul_of(GEMMD_F16, 520, 260, service.kind == ON_GPU ? 54000 : 9);
    struct recipe recipe;

    problem.b.type = GEMMD_BF16;
    problem.d.type = GEMMD_F32;
    problem.trans_a = GEMMD_TRANS;
    recipe = recipe_of(problem, FILL_INTEGERS);
    recipe.optional_roles = ROLE(BIAS) | ROLE(AMAX_D);
    check_recipe(recipe);
}

/* Each is packed into more than a lane's own workspace, and leaves most of the device free. */
TEST(queues_take_turns_with_the_large_workspace)
{
    gemmd_problem problem = matmul_of(GEMMD_F16, 130, 70, service.kind == ON_GPU ? 40001 : 9);
    struct {
        struct sample sample;
        struct placement placement;
        gemmd_queue queue;
        gemmd_ticket ticket;
    } jobs[4], *end = jobs + COUNT_OF(jobs), *job;
    gemmd_plan plan;

    problem.d.type = GEMMD_F32;
    problem.trans_a = GEMMD_TRANS;
    assert_ok(gemmd_plan_create(conn, &problem, NULL, &plan));
    for (job = jobs; job < end; job++) {
        job->sample = make_sample(recipe_of(problem, FILL_INTEGERS));
        assert_ok(placement_create(conn, &job->sample, GEMMD_DEVICE_BUFFER, &job->placement));
        assert_ok(gemmd_queue_create(conn, &job->queue));
    }
    for (int round = 0; round < 20; round++)
        for (job = jobs; job < end; job++)
            assert_ok(gemmd_submit(job->queue, plan, job->placement.args, job->placement.arg_count,
                                   &job->ticket));
    for (job = jobs; job < end; job++) {
        assert_ok(gemmd_wait(job->queue, job->ticket, GEMMD_FOREVER));
        assert_ok(placement_fetch(&job->placement, &job->sample));
        judge_or_fail(&job->sample, "the first choice");
        sample_free(&job->sample);
    }
}

/* The general kernel is the only portable one for these, so on Hopper there must be another. */
static void check_tuned(struct sample *sample)
{
    assert_true(check_sample(sample, GEMMD_DEVICE_BUFFER) > device_is_hopper());
    sample_free(sample);
}

/* The first line of each is all -128, so their sum passes 2^31 before alpha brings it back. */
TEST(integer_sums_may_outgrow_32_bits)
{
    bool is_gpu = service.kind == ON_GPU;

    for (unsigned i = 0; i < (is_gpu ? 3 : 1); i++) {
        gemmd_problem problem = matmul_of(GEMMD_I8, is_gpu ? 40 + 100 * i : 2, is_gpu ? 33 : 2,
                                          (uint64_t[]){131072, 270001, 140000}[i]);

        problem.d.type = GEMMD_I32;
        problem.trans_a = i < 2;

        struct recipe recipe = recipe_of(problem, FILL_INTEGERS);
        recipe.alpha = 0.25;

        struct sample sample = make_sample(recipe);
        for (uint64_t k = 0; k < problem.k; k++) {
            image_set(&sample.images[GEMMD_ROLE_A], (struct cell){0, k}, -128);
            image_set(&sample.images[GEMMD_ROLE_B], (struct cell){k, 0}, -128);
        }
        check_tuned(&sample);
    }
}

TEST(i8_and_f64_with_block_scales_or_a_bias_gradient)
{
    uint64_t side = service.kind == ON_GPU ? 270 : 35;

    for (unsigned i = 0; i < 8; i++) {
        gemmd_problem problem = matmul_of(i % 2 ? GEMMD_F64 : GEMMD_I8, side, side - i, side + i);

        problem.d.type = i % 2 ? GEMMD_F64 : GEMMD_I32;
        problem.bias_gradient.type = i < 4 ? 0 : GEMMD_F32;
        problem.trans_a = i / 2 % 2;
        problem.scale_a_mode = i < 6 ? GEMMD_SCALE_BLOCK_32 + i / 2 : 0;
        problem.scale_b_mode = i < 4 ? GEMMD_SCALE_BLOCK_128 : 0;

        struct recipe recipe = recipe_of(problem, FILL_UNIFORM);
        recipe.optional_roles = i < 4 ? 0 : ROLE(BIAS_GRADIENT);

        struct sample sample = make_sample(recipe);
        check_tuned(&sample);
    }
}

static void fetch_after_a_run(gemmd_queue queue, gemmd_plan plan, const struct placement *placement,
                              struct sample *sample)
{
    gemmd_ticket ticket;

    assert_ok(gemmd_submit(queue, plan, placement->args, placement->arg_count, &ticket));
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    assert_ok(placement_fetch(placement, sample));
}

/* The other queue's kernels hold some of the multiprocessors, and shuffle the order of arrival. */
TEST(a_cut_k_gives_the_same_bits_beside_other_work)
{
    bool is_gpu = service.kind == ON_GPU;
    gemmd_problem problem =
        matmul_of(GEMMD_BF16, is_gpu ? 264 : 24, is_gpu ? 200 : 16, is_gpu ? 6000 : 600);
    gemmd_plan_options options = {.struct_size = sizeof options};
    struct placement mine, theirs;
    gemmd_queue queue, other;
    gemmd_plan ranking, plan;

    problem.d.type = GEMMD_F32;

    struct sample sample = make_sample(recipe_of(problem, FILL_UNIFORM));
    const struct image *d = &sample.images[GEMMD_ROLE_D];
    unsigned char *first = malloc(d->bytes);
    assert_non_null(first);
    assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &mine));
    assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &theirs));
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(gemmd_queue_create(conn, &other));
    assert_ok(gemmd_plan_create(conn, &problem, NULL, &ranking));
    for (size_t rank = 0;
         gemmd_plan_solution(ranking, rank, &options.solution) == GEMMD_OK && options.solution;
         rank++) {
        assert_ok(gemmd_plan_create(conn, &problem, &options, &plan));
        fetch_after_a_run(queue, plan, &mine, &sample);
        memcpy(first, d->after, d->bytes);
        for (int round = 1; round <= 3; round++) {
            for (int i = 0; i < (is_gpu ? 8 * round : 1); i++)
                assert_ok(gemmd_submit(other, plan, theirs.args, theirs.arg_count, NULL));
            fetch_after_a_run(queue, plan, &mine, &sample);
            if (memcmp(first, d->after, d->bytes) != 0)
                fail_msg("%s gave other bits", options.solution);
        }
        if (rank == 0)
            judge_or_fail(&sample, options.solution);
    }
    free(first);
    sample_free(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(a_few_tiles_of_every_size),
        SERVICE_TEST(f32_and_f64_with_any_epilogue),
        SERVICE_TEST(few_lines_on_one_side),
        SERVICE_TEST(a_long_k_is_cut_within_and_between_clusters),
        SERVICE_TEST(many_small_matrices),
        SERVICE_TEST(several_waves_of_tiles_with_a_ragged_last_one),
        SERVICE_TEST(several_waves_with_an_epilogue),
        SERVICE_TEST(operands_that_are_packed_a_panel_at_a_time),
        SERVICE_TEST(queues_take_turns_with_the_large_workspace),
        SERVICE_TEST(a_cut_k_gives_the_same_bits_beside_other_work),
        SERVICE_TEST(integer_sums_may_outgrow_32_bits),
        SERVICE_TEST(i8_and_f64_with_block_scales_or_a_bias_gradient),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
