/* Hopper's kernels for E4M3 with f32 scales for each 128 elements of k. */
#include <stdlib.h>

#include "tests/support/service.h"

#define PREFIX "hopper_scaled_"
#define MAX_MEMBERS 40

#define LINES GEMMD_SCALE_BLOCK_128
#define SQUARES GEMMD_SCALE_BLOCK_128X128

struct side {
    uint64_t lines;
    gemmd_scale_mode scales;
};

/* How many solutions of each kind took a request. */
struct takers {
    unsigned persistent, split;
};

static struct recipe product(struct side a, struct side b, uint64_t k, enum fill fill)
{
    gemmd_problem problem = matmul_of(GEMMD_E4M3, a.lines, b.lines, k);

    problem.trans_a = GEMMD_TRANS;
    problem.a.ld = problem.b.ld = round_up(k, 16);
    problem.d.type = GEMMD_BF16;
    problem.scale_a_mode = a.scales;
    problem.scale_b_mode = b.scales;
    return recipe_of(problem, fill);
}

struct request {
    struct sample samples[MAX_MEMBERS];
    struct placement placements[MAX_MEMBERS];
    gemmd_plan plans[MAX_MEMBERS];
    gemmd_arg args[MAX_MEMBERS * PLACEMENT_ARGS];
    size_t count, arg_count;
    unsigned char *judged[MAX_MEMBERS]; /* the D that each last had */
};

/* Solutions that do not split k agree to the bit, and judging is slow. */
static void judge_if_new(struct sample *sample, unsigned char **judged, const char *solution)
{
    const struct image *d = &sample->images[GEMMD_ROLE_D];

    if (*judged && memcmp(*judged, d->after, d->bytes) == 0)
        return;
    free(*judged);
    *judged = malloc(d->bytes);
    assert_non_null(*judged);
    memcpy(*judged, d->after, d->bytes);
    judge_or_fail(sample, solution);
}

/* False if the solution declines. */
static bool check_pinned(struct request *request, gemmd_queue queue,
                         const gemmd_plan_options *options)
{
    gemmd_ticket ticket;
    gemmd_plan pinned;
    gemmd_status status =
        gemmd_plan_create(conn, &request->samples->recipe.problem, options, &pinned);

    if (status == GEMMD_UNSUPPORTED)
        return false;
    assert_ok(status);
    assert_ok(gemmd_submit(queue, pinned, request->args, request->arg_count, &ticket));
    status = gemmd_wait(queue, ticket, GEMMD_FOREVER);
    assert_status(status, status ? GEMMD_UNSUPPORTED : GEMMD_OK, status ? "pinned" : "");
    for (size_t i = 0; i < request->count && status == GEMMD_OK; i++) {
        assert_ok(placement_fetch(&request->placements[i], &request->samples[i]));
        judge_if_new(&request->samples[i], &request->judged[i], options->solution);
        assert_ok(placement_reset(&request->placements[i], &request->samples[i]));
    }
    assert_ok(gemmd_plan_destroy(pinned));
    return status == GEMMD_OK;
}

/* Runs the products as one request, with each of the family's solutions. A cap on compute units
 * gives each block many tiles even of a small product. */
static struct takers check_group(const struct recipe *recipes, size_t count, uint32_t max_units)
{
    static struct request request;
    gemmd_plan_options options = {.struct_size = sizeof options, .compute_units = max_units};
    struct takers takers = {0};
    gemmd_queue queue;

    request.count = count;
    for (size_t i = 0; i < count; i++) {
        request.judged[i] = NULL;
        request.samples[i] = make_sample(recipes[i]);
        assert_ok(gemmd_plan_create(conn, &recipes[i].problem, NULL, &request.plans[i]));
        assert_ok(placement_create(conn, &request.samples[i], GEMMD_DEVICE_BUFFER,
                                   &request.placements[i]));
    }
    request.arg_count = placements_join(request.placements, request.plans, count, request.args);
    assert_ok(gemmd_queue_create(conn, &queue));
    for (size_t rank = 0;
         gemmd_plan_solution(request.plans[0], rank, &options.solution) == GEMMD_OK &&
         options.solution;
         rank++) {
        if (strncmp(options.solution, PREFIX, strlen(PREFIX)) == 0 &&
            check_pinned(&request, queue, &options))
            ++*(strstr(options.solution, "_split") ? &takers.split : &takers.persistent);
    }
    assert_ok(gemmd_queue_destroy(queue));
    for (size_t i = 0; i < count; i++) {
        assert_ok(gemmd_plan_destroy(request.plans[i]));
        placement_destroy(&request.placements[i]);
        free(request.judged[i]);
        sample_free(&request.samples[i]);
    }
    return takers;
}

static void check_both_kinds(struct recipe recipe, uint32_t max_units)
{
    struct takers takers = check_group(&recipe, 1, max_units);

    assert_true(takers.persistent > 0 && takers.split > 0);
}

TEST(any_count_of_tokens_on_either_side)
{
    static const uint64_t counts[] = {1, 7, 32, 47, 64, 70, 129, 200, 300};
    static const gemmd_type results[] = {GEMMD_BF16, GEMMD_F32, GEMMD_F16};

    require_hopper();
    for (unsigned i = 0; i < 2 * COUNT_OF(counts); i++) {
        struct side weights = {120 + 8 * i, SQUARES}, tokens = {counts[i / 2], LINES};
        uint64_t k = 100 + 35 * i;
        struct recipe recipe = i % 2 ? product(weights, tokens, k, FILL_INTEGERS)
                                     : product(tokens, weights, k, FILL_UNIFORM);

        recipe.problem.d.type = results[i % 3];
        recipe.problem.d.order = i % 2 ? GEMMD_COL_MAJOR : GEMMD_ROW_MAJOR;
        check_both_kinds(recipe, 0);
    }
}

TEST(every_pair_of_modes_with_scales_that_lie_either_way)
{
    static const gemmd_type results[] = {GEMMD_BF16, GEMMD_F32, GEMMD_F16};

    require_hopper();
    for (unsigned i = 0; i < 12; i++) {
        struct recipe recipe =
            product((struct side){264 + 8 * i, i & 1 ? LINES : SQUARES},
                    (struct side){41 + 20 * i, i & 2 ? LINES : SQUARES}, 530, FILL_UNIFORM);

        recipe.problem.d.type = results[i / 4];
        recipe.problem.scale_a.order = i % 3 ? GEMMD_ROW_MAJOR : GEMMD_COL_MAJOR;
        recipe.problem.scale_b.order = i % 5 < 2 ? GEMMD_ROW_MAJOR : GEMMD_COL_MAJOR;
        recipe.misplace[GEMMD_ROLE_SCALE_A] = recipe.misplace[GEMMD_ROLE_SCALE_B] = i % 4;
        check_both_kinds(recipe, i % 3 * 2);
    }
}

TEST(epilogues_through_batches)
{
    require_hopper();
    for (unsigned i = 0; i < 8; i++) {
        struct side weights = {136, SQUARES}, tokens = {i % 4 ? 88 : 144, LINES};
        struct recipe recipe = i % 2 ? product(weights, tokens, 272, FILL_UNIFORM)
                                     : product(tokens, weights, 272, FILL_UNIFORM);
        gemmd_problem *p = &recipe.problem;

        p->d.type = i % 3 ? GEMMD_BF16 : GEMMD_F32;
        p->activation = i % 7;
        p->bias_axis = i & 2 ? GEMMD_PER_COLUMN : GEMMD_PER_ROW;
        batch_across_scales(p);
        recipe.optional_roles = ROLE(C) | ROLE(BIAS) | (i & 4 ? ROLE(SCALE_D) : ROLE(ALPHA_VECTOR));
        recipe.alpha = 0.25;
        recipe.beta = -2;
        check_both_kinds(recipe, i & 4);
    }
}

/* One block has all of k, and goes round both rings of stages several times. */
TEST(deep_sums)
{
    require_hopper();
    check_both_kinds(
        product((struct side){136, SQUARES}, (struct side){5, LINES}, 9000, FILL_UNIFORM), 1);
    check_both_kinds(
        product((struct side){136, SQUARES}, (struct side){200, LINES}, 3000, FILL_UNIFORM), 2);
    check_both_kinds(
        product((struct side){72, SQUARES}, (struct side){20, LINES}, 20000, FILL_UNIFORM), 0);
}

/* There are more members than the lanes that search them. */
TEST(experts_with_few_and_many_tokens)
{
    static const uint64_t tokens[] = {8, 136, 1, 300, 72, 16, 256, 128, 200, 0, 33};
    struct recipe recipes[MAX_MEMBERS];

    require_hopper();
    for (unsigned round = 0; round < 3; round++) {
        for (size_t i = 0; i < MAX_MEMBERS; i++) {
            uint64_t count = tokens[i % COUNT_OF(tokens)];

            recipes[i] = product((struct side){8 + 128 * (i % 3), i % 7 == 6 ? LINES : SQUARES},
                                 (struct side){round == 2 ? count % 41 : count, LINES},
                                 48 + 160 * (i % 5), FILL_UNIFORM);
            recipes[i].problem.d.type = i % 4 == 3 ? GEMMD_F32 : GEMMD_BF16;
            recipes[i].optional_roles = i % 3 == round ? ROLE(BIAS) : 0;
        }
        assert_true(check_group(recipes, MAX_MEMBERS, round == 1 ? 6 : 0).persistent > 0);
    }
}

/* TMA would write past the end of such a row. */
TEST(rows_of_results_that_end_inside_16_bytes)
{
    struct recipe recipe =
        product((struct side){131, SQUARES}, (struct side){40, LINES}, 256, FILL_UNIFORM);

    require_hopper();
    recipe.problem.d.ld = 136;

    struct takers takers = check_group(&recipe, 1, 0);
    assert_true(takers.persistent == 0 && takers.split > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(any_count_of_tokens_on_either_side),
        SERVICE_TEST(every_pair_of_modes_with_scales_that_lie_either_way),
        SERVICE_TEST(epilogues_through_batches),
        SERVICE_TEST(deep_sums),
        SERVICE_TEST(experts_with_few_and_many_tokens),
        SERVICE_TEST(rows_of_results_that_end_inside_16_bytes),
    };

    return RUN_SERVICE_TESTS(tests, "tuning: manual\n");
}
