/* f32 products whose plans allow bf16 terms. They must err no more than plain f32, whatever the
 * inputs' range. Only Hopper has kernels for them, so other devices get small problems. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "tests/support/draw.h"
#include "tests/support/service.h"

#define TERMS_SOLUTION "hopper_wide_terms_128x128"

static uint64_t sized(uint64_t on_gpu)
{
    return service.kind == ON_GPU ? on_gpu : min_u64(on_gpu / 16 + 1, 40);
}

static gemmd_problem in_terms(uint64_t m, uint64_t n, uint64_t k)
{
    gemmd_problem problem = matmul_of(GEMMD_F32, sized(m), sized(n), sized(k));

    problem.compute_a = problem.compute_b = GEMMD_F32_TERMS;
    return problem;
}

/* Fetches the outputs into the sample. False if the plan's solution declines. */
static bool run(struct sample *sample, const gemmd_problem *problem,
                const gemmd_plan_options *options)
{
    struct placement placement;
    gemmd_ticket ticket;
    gemmd_queue queue;
    gemmd_plan plan;
    gemmd_status status = gemmd_plan_create(conn, problem, options, &plan);

    if (status == GEMMD_UNSUPPORTED)
        return false;
    assert_ok(status);
    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(placement_create(conn, sample, GEMMD_DEVICE_BUFFER, &placement));
    assert_ok(gemmd_submit(queue, plan, placement.args, placement.arg_count, &ticket));
    status = gemmd_wait(queue, ticket, GEMMD_FOREVER);
    assert_true(status == GEMMD_OK || status == GEMMD_UNSUPPORTED);
    assert_ok(placement_fetch(&placement, sample));
    placement_destroy(&placement);
    assert_ok(gemmd_queue_destroy(queue));
    assert_ok(gemmd_plan_destroy(plan));
    return status == GEMMD_OK;
}

/* Runs the sample with the cost model's choice, or with this solution, and never cuts k. The caller
 * frees the copy of D, which lies by columns. */
static float *multiply(struct sample *sample, gemmd_type compute, const char *solution)
{
    const gemmd_plan_options options = {sizeof options, 0, solution, GEMMD_FORBIDDEN,
                                        GEMMD_FORBIDDEN};
    const struct image *d = &sample->images[GEMMD_ROLE_D];
    gemmd_problem problem = sample->recipe.problem;
    float *results = malloc(problem.m * problem.n * sizeof *results);

    problem.compute_a = problem.compute_b = compute;
    assert_non_null(results);
    assert_true(run(sample, &problem, &options));
    memcpy(results, d->after + d->offset, problem.m * problem.n * sizeof *results);
    return results;
}

/* Elements with 24 random bits, times a power of two from this range. */
struct spread {
    int lowest, highest;
    enum {
        SIGNED,
        POSITIVE,
        BY_LINES /* each line has one power */
    } kind;
};

/* Returns the lines one after the other, as they are stored. The caller frees them. */
static float *fill(struct sample *sample, gemmd_role role, struct spread spread, uint64_t *random)
{
    const gemmd_problem *problem = &sample->recipe.problem;
    uint64_t lines = role == GEMMD_ROLE_A ? problem->m : problem->n;
    float *values = malloc(lines * problem->k * sizeof *values);
    int power = 0;

    assert_non_null(values);
    for (uint64_t i = 0; i < lines * problem->k; i++) {
        uint64_t line = i / problem->k, at = i % problem->k;
        float value = (float)((1 << 23) + below(random, 1 << 23));

        if (spread.kind != BY_LINES || at == 0)
            power =
                spread.lowest + (int)below(random, (uint64_t)(spread.highest - spread.lowest) + 1);
        values[i] =
            ldexpf(spread.kind != POSITIVE && below(random, 2) ? -value : value, power - 23);
        image_set(&sample->images[role],
                  role == GEMMD_ROLE_A ? (struct cell){line, at} : (struct cell){at, line},
                  values[i]);
    }
    return values;
}

/* Each error is a share of the sum of its products' magnitudes. */
struct errors {
    double squares, largest;
};

static void measure(const gemmd_problem *problem, const float *a, const float *b,
                    float *const results[2], struct errors errors[2])
{
    for (uint64_t i = 0; i < problem->m * problem->n; i += 7) {
        const float *row = a + i % problem->m * problem->k, *col = b + i / problem->m * problem->k;
        double sum = 0, magnitudes = 0;

        for (uint64_t at = 0; at < problem->k; at++) {
            sum += (double)row[at] * col[at];
            magnitudes += fabs((double)row[at] * col[at]);
        }
        for (int way = 0; way < 2; way++) {
            double error = fabs(results[way][i] - sum) / magnitudes;

            errors[way].squares += error * error;
            errors[way].largest = fmax(errors[way].largest, error);
        }
    }
}

struct range_case {
    const char *name;
    struct spread a, b;
    bool needs_fma; /* so the results are plain f32's */
};

static const struct range_case range_cases[] = {
    {"ordinary", {-4, 0}, {-4, 0}},
    {"positive", {-1, 0, POSITIVE}, {-1, 0, POSITIVE}},
    {"wide", {-20, 20}, {-20, 20}},
    {"very wide", {-50, 50}, {-50, 50}},
    {"down to subnormals", {-149, 0}, {-4, 0}},
    {"subnormal by huge", {-140, -127}, {100, 110}},
    {"the largest by tiny", {126, 127}, {-120, -110}},
    {"subnormal results", {-72, -68}, {-72, -68}},
    {"huge results", {50, 54}, {50, 54}},
    {"lines far apart", {-145, 55, BY_LINES}, {0, 55, BY_LINES}},
    {"too wide for a line", {-149, 110}, {-4, 0}, true},
    {"too wide for the products", {-90, 55}, {-90, 55}, true},
};

static void compare_errors(const struct range_case *range, gemmd_problem problem, uint64_t *random)
{
    struct sample sample = make_sample(recipe_of(problem, FILL_ZEROS));
    float *a = fill(&sample, GEMMD_ROLE_A, range->a, random);
    float *b = fill(&sample, GEMMD_ROLE_B, range->b, random);
    float *results[] = {multiply(&sample, 0, "hopper_wide_f32_128x256"),
                        multiply(&sample, GEMMD_F32_TERMS, TERMS_SOLUTION)};
    struct errors errors[2] = {0};

    measure(&problem, a, b, results, errors);
    print_message("%-26s k = %4d: of plain f32's error, %.2f in the mean square and %.2f at most\n",
                  range->name, (int)problem.k, sqrt(errors[1].squares / errors[0].squares),
                  errors[1].largest / errors[0].largest);
    assert_true(errors[1].squares <= errors[0].squares && errors[1].largest <= errors[0].largest);
    assert_int_equal(memcmp(results[0], results[1], problem.m * problem.n * sizeof(float)) == 0,
                     range->needs_fma);
    free(a);
    free(b);
    free(results[0]);
    free(results[1]);
    sample_free(&sample);
}

TEST(the_error_is_no_larger_than_plain_f32s_at_any_range)
{
    uint64_t random = 1;

    require_hopper();
    for (unsigned i = 0; i < 2 * COUNT_OF(range_cases); i++) {
        gemmd_problem problem = in_terms(250, 131 + i % 3 * 60, i % 2 ? 4096 : 515);

        problem.trans_a = i >> 1 & 1;
        problem.trans_b = i >> 2 & 1;
        compare_errors(&range_cases[i / 2], problem, &random);
    }
}

/* B's elements have terms of both signs and of zero, each of which could spoil an infinity. Every
 * special value is alone in its tile's lines, and one row of tiles has none. */
TEST(infinities_nans_and_overflows_are_those_of_plain_f32)
{
    const double specials[] = {INFINITY, -INFINITY, NAN, FLT_MAX};

    for (unsigned i = 0; i < COUNT_OF(specials); i++) {
        gemmd_problem problem = in_terms(640, 384, 600);
        struct sample sample = make_sample(recipe_of(problem, FILL_NORMAL));
        struct image *a = &sample.images[GEMMD_ROLE_A], *b = &sample.images[GEMMD_ROLE_B];
        uint64_t last = problem.k - 1, not_finite = 0;

        image_set(a, (struct cell){problem.m / 3, last}, specials[i]);
        image_set(b, (struct cell){1, problem.n - 1}, specials[i]);
        for (uint64_t col = 0; col < 4; col++)
            image_set(b, (struct cell){last, col}, (double[]){0, 1, 4, 0x1p-149}[col]);

        float *plain = multiply(&sample, 0, NULL);
        float *terms =
            multiply(&sample, GEMMD_F32_TERMS, device_is_hopper() ? TERMS_SOLUTION : NULL);
        for (uint64_t at = 0; at < problem.m * problem.n; at++) {
            not_finite += !isfinite(plain[at]);
            if (isfinite(plain[at]))
                assert_true(fabsf(terms[at] - plain[at]) <= 1e-3f + 1e-5f * fabsf(plain[at]));
            else
                assert_true(isnan(plain[at]) ? isnan(terms[at]) : terms[at] == plain[at]);
        }
        assert_in_range(not_finite, 1, problem.m + problem.n);
        free(plain);
        free(terms);
        sample_free(&sample);
    }
}

TEST(only_a_plan_that_asks_gets_terms_and_asking_loses_no_kernel)
{
    for (unsigned i = 0; i < 4; i++) {
        gemmd_problem plain =
            matmul_of(i == 3 ? GEMMD_BF16 : GEMMD_F32, 4096, 4096, i == 2 ? 64 : 4096);
        gemmd_problem asking = plain;

        asking.compute_a = GEMMD_F32_TERMS;
        asking.compute_b = i == 1 ? 0 : GEMMD_F32_TERMS;
        assert_null(strstr(first_choice(plain), "terms"));
        assert_string_equal(first_choice(asking),
                            i == 0 && device_is_hopper() ? TERMS_SOLUTION : first_choice(plain));
    }
}

TEST(asking_changes_nothing_for_other_types)
{
    static const gemmd_type types[][3] = {{GEMMD_F64, GEMMD_F64, GEMMD_F64},
                                          {GEMMD_C32, GEMMD_C32, GEMMD_C32},
                                          {GEMMD_I8, GEMMD_I8, GEMMD_I32},
                                          {GEMMD_I4, GEMMD_F16, GEMMD_F16}};

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        gemmd_problem problem = matmul_of(types[i][2], 5, 3, 8);

        problem.a.type = types[i][0];
        problem.b.type = types[i][1];
        problem.compute_a = problem.compute_b = GEMMD_F32_TERMS;
        assert_in_range(check_recipe(recipe_of(problem, FILL_UNIFORM)), 1, UINT32_MAX);
    }
}

/* On Hopper it runs only the solutions that may use terms, and returns how many took the recipe. */
static unsigned check_in_terms(struct recipe recipe)
{
    static const char *const solutions[] = {TERMS_SOLUTION, "hopper_wide_unfused"};
    unsigned ran = 0;

    if (!device_is_hopper())
        return check_recipe(recipe);

    struct sample sample = make_sample(recipe);
    for (size_t i = 0; i < COUNT_OF(solutions); i++) {
        const gemmd_plan_options options = {sizeof options, .solution = solutions[i]};

        if (run(&sample, &recipe.problem, &options)) {
            judge_or_fail(&sample, solutions[i]);
            ran++;
        }
    }
    sample_free(&sample);
    return ran;
}

TEST(every_layout_batch_and_epilogue)
{
    unsigned taken_by_both = 0;
    uint64_t random = 5;

    for (unsigned i = 0; i < (service.kind == ON_GPU ? 28 : 4); i++) {
        gemmd_problem model = i % 4 ? in_terms(260, 200, 1100) : in_terms(600, 500, 1100);

        model.b.type = GEMMD_F32;
        model.batch = i % 4 ? 1 + i % 3 : 1;
        model.outer_batch = 1 + (i % 5 == 1);

        struct recipe recipe = draw_matmul_like(&random, &model);
        recipe.fill = i % 2 ? FILL_UNIFORM : FILL_INTEGERS;
        taken_by_both += check_in_terms(recipe) > 1;
    }
    if (device_is_hopper())
        assert_in_range(taken_by_both, 3, UINT32_MAX);
}

/* The terms of A and B together are more than the workspace holds. */
TEST(a_long_k_is_cut_into_panels_and_among_a_cluster)
{
    struct recipe recipe = recipe_of(in_terms(130, 260, 57001), FILL_INTEGERS);

    recipe.problem.trans_a = GEMMD_TRANS;
    recipe.beta = 2;
    recipe.optional_roles = ROLE(C) | ROLE(BIAS);
    assert_in_range(check_in_terms(recipe), device_is_hopper() ? 2 : 1, UINT32_MAX);
}

/* An argument is a pattern for the tests to run. */
int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(the_error_is_no_larger_than_plain_f32s_at_any_range),
        SERVICE_TEST(infinities_nans_and_overflows_are_those_of_plain_f32),
        SERVICE_TEST(only_a_plan_that_asks_gets_terms_and_asking_loses_no_kernel),
        SERVICE_TEST(asking_changes_nothing_for_other_types),
        SERVICE_TEST(every_layout_batch_and_epilogue),
        SERVICE_TEST(a_long_k_is_cut_into_panels_and_among_a_cluster),
    };

    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return RUN_SERVICE_TESTS(tests, "");
}
