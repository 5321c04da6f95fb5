#include <math.h>

#include "tests/support/service.h"

static const gemmd_type types[] = {GEMMD_F32, GEMMD_F16, GEMMD_BF16};
static const gemmd_op ops[] = {GEMMD_OP_SOFTMAX, GEMMD_OP_LAYERNORM, GEMMD_OP_AMAX,
                               GEMMD_OP_RMSNORM};

#define LAYERNORM_EXTRAS                                                                  \
    (ROLE_BIT(GEMMD_ROLE_GAMMA) | ROLE_BIT(GEMMD_ROLE_BIAS) | ROLE_BIT(GEMMD_ROLE_MEAN) | \
     ROLE_BIT(GEMMD_ROLE_INVVAR))

static struct recipe rows_recipe(gemmd_op op, gemmd_type type, uint64_t m, uint64_t n)
{
    struct recipe recipe = recipe_of(rows_of(op, type, m, n), FILL_UNIFORM);

    if (op == GEMMD_OP_LAYERNORM)
        recipe.optional_roles = LAYERNORM_EXTRAS;
    return recipe;
}

static void check_altered(struct recipe recipe, double (*alter)(struct cell cell, double value))
{
    struct sample sample = make_sample(recipe);
    struct image *x = &sample.images[GEMMD_ROLE_X];
    struct cell cell = {0};

    do
        image_set(x, cell, alter(cell, image_get(x, cell)));
    while (cell_advance(&cell, x->counts));
    check_sample(&sample, GEMMD_DEVICE_BUFFER);
    sample_free(&sample);
}

static void run_on_floats(gemmd_op op, const float x[4], float y[4])
{
    gemmd_problem problem = rows_of(op, GEMMD_F32, 2, 2);
    gemmd_buffer buffer = make_buffer(conn, GEMMD_HOST_BUFFER, 32);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_Y, buffer, 16)};

    assert_ok(gemmd_buffer_write(buffer, 0, x, 16));
    assert_ok(gemmd_run(conn, &problem, args, COUNT_OF(args)));
    assert_ok(gemmd_buffer_read(buffer, 16, y, 16));
}

TEST(answers_worked_by_hand)
{
    const float x[] = {0, logf(3), -7, -7};
    float y[4];

    run_on_floats(GEMMD_OP_SOFTMAX, x, y);
    assert_true(fabsf(y[0] - 0.25f) < 1e-6 && fabsf(y[1] - 0.75f) < 1e-6 && y[2] == 0.5f);
    run_on_floats(GEMMD_OP_LAYERNORM, x, y);
    assert_true(fabsf(y[0] + 0.9999834f) < 1e-6 && fabsf(y[1] - 0.9999834f) < 1e-6 && y[3] == 0);
    run_on_floats(GEMMD_OP_RMSNORM, x, y);
    assert_true(y[0] == 0 && fabsf(y[1] - 1.4142018f) < 1e-6 && fabsf(y[3] + 1) < 1e-6);
    run_on_floats(GEMMD_OP_AMAX, x, y);
    assert_true(y[0] == 7 && y[1] == 0);
}

TEST(any_row_length_in_each_type)
{
    static const uint64_t shapes[][2] = {{1, 1},     {300, 1}, {700, 3},  {33, 17},
                                         {9, 255},   {5, 256}, {5, 1025}, {3, 4099},
                                         {2, 70001}, {0, 5},   {5, 0}};

    for (size_t s = 0; s < COUNT_OF(shapes); s++)
        for (size_t i = 0; i < 3 * COUNT_OF(ops); i++)
            check_recipe(rows_recipe(ops[i / 3], types[i % 3], shapes[s][0], shapes[s][1]));
}

TEST(a_row_of_millions)
{
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        check_recipe(
            rows_recipe(ops[i], GEMMD_F32, 1, service.kind == ON_HIPSIM ? 300007 : 3000017));
}

TEST(more_rows_than_a_gpu_has_blocks)
{
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        check_recipe(rows_recipe(ops[i], GEMMD_BF16, service.kind == ON_GPU ? 40000 : 600, 70));
}

TEST(leading_dimensions_batches_orders_and_offsets)
{
    for (unsigned i = 0; i < 18; i++) {
        struct recipe recipe = rows_recipe(ops[i % 3], types[i / 3 % 3], 13, 37);
        gemmd_problem *p = &recipe.problem;

        p->batch = 3;
        p->outer_batch = 2;
        p->x = (gemmd_layout){0, GEMMD_COL_MAJOR + i / 9, 41, 1600, i % 2 ? 0 : 5000};
        p->y.type = types[i / 2 % 3];
        if (p->op != GEMMD_OP_AMAX)
            p->y = (gemmd_layout){p->y.type, 0, 120, 40, 1600};
        if (p->op == GEMMD_OP_LAYERNORM) {
            p->mean = p->invvar = (gemmd_layout){.batch_stride = 13, .outer_stride = 40};
            p->gamma = (gemmd_layout){GEMMD_F32, .batch_stride = 37};
        }
        recipe.misplace[GEMMD_ROLE_X] = 1;
        recipe.misplace[GEMMD_ROLE_Y] = 3;
        check_recipe(recipe);
    }
}

TEST(the_result_may_replace_the_input)
{
    for (size_t i = 0; i < 6; i++) {
        struct recipe recipe = rows_recipe(ops[i % 2], types[i / 2], 7, 2500);

        recipe.in_place = true;
        check_recipe(recipe);
    }
}

TEST(each_of_layernorms_extras_is_optional)
{
    FOR_EACH_ROLE(role) {
        struct recipe recipe = rows_recipe(GEMMD_OP_LAYERNORM, GEMMD_F16, 6, 100);

        recipe.optional_roles &= ROLE_BIT(role);
        recipe.epsilon = 0.25;
        check_recipe(recipe);
    }
}

static double spread_widely(struct cell cell, double value)
{
    return value * 200 + (cell.row % 2 ? 3000 : -3000);
}

static double move_far_from_zero(struct cell cell, double value)
{
    return value + 1000 * (double)cell.row;
}

static double square_out_of_range(struct cell cell, double value)
{
    return value * (cell.row % 2 ? 1e25 : 1e-25);
}

TEST(large_values_neither_overflow_nor_cancel)
{
    struct recipe extreme = rows_recipe(GEMMD_OP_LAYERNORM, GEMMD_F32, 2, 40);

    extreme.epsilon = 0;
    check_altered(extreme, square_out_of_range);
    check_altered(rows_recipe(GEMMD_OP_SOFTMAX, GEMMD_F32, 4, 500), spread_widely);
    check_altered(rows_recipe(GEMMD_OP_LAYERNORM, GEMMD_F32, 4, 500), move_far_from_zero);
}

static double mask(struct cell cell, double value)
{
    return cell.row == 0 || cell.col > 50 * cell.row ? -INFINITY : value;
}

static double plant_nan(struct cell cell, double value)
{
    return cell.row == 1 && cell.col == 77 ? NAN : value;
}

static double plant_infinity(struct cell cell, double value)
{
    return cell.row == 2 && cell.col == 299 ? INFINITY : value;
}

TEST(infinities_and_nans)
{
    for (size_t i = 0; i < 3 * COUNT_OF(ops); i++) {
        check_altered(rows_recipe(ops[i / 3], types[i % 3], 4, 300), plant_nan);
        check_altered(rows_recipe(ops[i / 3], types[i % 3], 4, 300), plant_infinity);
    }
    check_altered(rows_recipe(GEMMD_OP_SOFTMAX, GEMMD_F32, 4, 300), mask);
}

/* With more rows than columns, the first rows of a causal mask see nothing. */
TEST(masks_hide_nans_and_a_row_that_is_all_hidden_gives_zeros)
{
    for (uint64_t n = 3; n <= 9; n += 3) {
        struct recipe recipe = rows_recipe(GEMMD_OP_SOFTMAX, GEMMD_F32, 6, n);

        recipe.problem.masking = GEMMD_CAUSAL;
        recipe.problem.mask.ld = GEMMD_BROADCAST;
        recipe.optional_roles = ROLE(MASK);
        recipe.alpha = 0.125;

        struct sample sample = make_sample(recipe);
        image_set(&sample.images[GEMMD_ROLE_MASK], (struct cell){0}, -INFINITY);
        image_set(&sample.images[GEMMD_ROLE_X], (struct cell){5, 0}, NAN);
        image_set(&sample.images[GEMMD_ROLE_X], (struct cell){4, n - 1}, NAN);
        image_set(&sample.images[GEMMD_ROLE_X], (struct cell){3, 1},
                  NAN); /* visible unless n is 3 */
        check_sample(&sample, GEMMD_DEVICE_BUFFER);
        sample_free(&sample);
    }
}

static double plant_last(struct cell cell, double value)
{
    return cell.row == 400 && cell.col == 1002 ? -9.5 : value;
}

TEST(amax_reaches_the_last_element)
{
    struct recipe recipe = rows_recipe(GEMMD_OP_AMAX, GEMMD_F16, 401, 1003);

    check_altered(recipe, plant_last);
    recipe.problem.x.ld = 1010;
    check_altered(recipe, plant_last);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(answers_worked_by_hand),
        SERVICE_TEST(any_row_length_in_each_type),
        SERVICE_TEST(a_row_of_millions),
        SERVICE_TEST(more_rows_than_a_gpu_has_blocks),
        SERVICE_TEST(leading_dimensions_batches_orders_and_offsets),
        SERVICE_TEST(the_result_may_replace_the_input),
        SERVICE_TEST(each_of_layernorms_extras_is_optional),
        SERVICE_TEST(large_values_neither_overflow_nor_cancel),
        SERVICE_TEST(infinities_and_nans),
        SERVICE_TEST(masks_hide_nans_and_a_row_that_is_all_hidden_gives_zeros),
        SERVICE_TEST(amax_reaches_the_last_element),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
