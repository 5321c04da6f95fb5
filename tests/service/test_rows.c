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

static void run_in_place(gemmd_problem problem, void *x, size_t bytes)
{
    gemmd_buffer buffer = make_buffer(conn, GEMMD_HOST_BUFFER, bytes);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_Y, buffer, 0)};

    assert_ok(gemmd_buffer_write(buffer, 0, x, bytes));
    assert_ok(gemmd_run(conn, &problem, args, COUNT_OF(args)));
    assert_ok(gemmd_buffer_read(buffer, 0, x, bytes));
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

/* Hopper's kernels must be among those that run it. */
static void check_streamed(struct recipe recipe)
{
    assert_true(check_recipe(recipe) >= (device_is_hopper() ? 2 : 1));
}

/* On Hopper these take parts of a warp, warps that straddle teams, blocks and clusters. */
static const uint64_t team_lengths[] = {256,  257,  768,   1024,  1030,   2100,  4096,
                                        8192, 8193, 20000, 50257, 131072, 262001};

static size_t team_length_count(void)
{
    return service.kind == ON_GPU ? COUNT_OF(team_lengths) : 3;
}

static uint64_t few_rows_of(uint64_t length)
{
    return length < 1000 ? 19 : (length < 10000 ? 5 : 2);
}

TEST(rows_for_every_size_of_team)
{
    for (size_t l = 0; l < team_length_count(); l++) {
        for (size_t i = 0; i < COUNT_OF(ops); i++) {
            struct recipe recipe = rows_recipe(ops[i], types[(l + i) % 3],
                                               few_rows_of(team_lengths[l]), team_lengths[l]);

            if (ops[i] == GEMMD_OP_RMSNORM)
                recipe.optional_roles = ROLE(GAMMA) | ROLE(INVVAR);
            check_streamed(recipe);
        }
    }
}

TEST(operands_of_other_types_and_alignments_than_x)
{
    for (unsigned i = 0; i < 36; i++) {
        struct recipe recipe = rows_recipe(ops[i % 2], types[i / 2 % 3], 3, 600);
        gemmd_problem *p = &recipe.problem;

        p->y.type = types[i / 6 % 3];
        if (p->op == GEMMD_OP_SOFTMAX) {
            recipe.optional_roles = ROLE(MASK);
            p->mask.type = types[(i / 6 + 1) % 3];
        } else {
            p->gamma.type = types[(i / 6 + 1) % 3];
            p->bias.type = types[(i / 6 + 2) % 3];
        }
        FOR_EACH_ROLE(role)
            recipe.misplace[role] = i < 18 ? 0 : (i + role) % 8;
        check_streamed(recipe);
    }
}

TEST(masks_on_rows_for_every_size_of_team)
{
    for (size_t l = 0; l < team_length_count(); l++) {
        uint64_t n = team_lengths[l];
        struct recipe recipe =
            rows_recipe(GEMMD_OP_SOFTMAX, types[l % 3], n < 600 ? 300 : few_rows_of(n), n);

        recipe.problem.masking = GEMMD_CAUSAL;
        recipe.optional_roles = l % 2 ? ROLE(MASK) : 0;
        recipe.alpha = -30;
        check_streamed(recipe);
    }
}

/* A row that is all hidden, one with a little at its end, and two that a single element spoils. */
static double hide_and_spoil(struct cell cell, double value)
{
    if (cell.row >= 2 && cell.col == 8500)
        return cell.row == 2 ? NAN : INFINITY;
    return cell.row == 0 || cell.col < 8900 ? -INFINITY : value;
}

TEST(what_one_block_of_a_long_row_sees_reaches_the_others)
{
    struct recipe extreme = rows_recipe(GEMMD_OP_RMSNORM, GEMMD_BF16, 2, 18000);

    extreme.epsilon = 0;
    check_altered(extreme, square_out_of_range);
    check_altered(rows_recipe(GEMMD_OP_SOFTMAX, GEMMD_F32, 4, 9000), hide_and_spoil);
    check_altered(rows_recipe(GEMMD_OP_SOFTMAX, GEMMD_F32, 2, 9000), spread_widely);
    check_altered(rows_recipe(GEMMD_OP_LAYERNORM, GEMMD_F32, 4, 9000), move_far_from_zero);
}

TEST(packed_batches_of_few_rows)
{
    for (unsigned i = 0; i < 8; i++) {
        uint64_t m = i / 2 % 2 ? 3 : 1, n = 300;
        struct recipe recipe = rows_recipe(ops[i % 2], GEMMD_BF16, m, n);
        gemmd_problem *p = &recipe.problem;

        p->batch = 5;
        p->outer_batch = 2;
        p->x = p->y = (gemmd_layout){.batch_stride = m * n, .outer_stride = 5 * m * n};
        if (p->op == GEMMD_OP_SOFTMAX) {
            p->masking = i < 4 ? 0 : GEMMD_CAUSAL;
        } else {
            p->mean = p->invvar = (gemmd_layout){.batch_stride = m, .outer_stride = 5 * m};
            p->bias.outer_stride = i < 4 ? 0 : n;
        }
        check_streamed(recipe);
    }
}

/* Enough that Hopper's teams take several rows, and so use their barriers again. They are dealt
 * those of a batch, and draw the others from a counter: ahead of time, except for the full teams of
 * the last case. */
TEST(each_team_goes_through_several_rows)
{
    struct recipe recipes[] = {rows_recipe(GEMMD_OP_SOFTMAX, GEMMD_BF16, 50001, 3),
                               rows_recipe(GEMMD_OP_SOFTMAX, GEMMD_F32, 50001, 3),
                               rows_recipe(GEMMD_OP_LAYERNORM, GEMMD_F16, 50001, 3),
                               rows_recipe(GEMMD_OP_RMSNORM, GEMMD_F32, 451, 8193),
                               rows_recipe(GEMMD_OP_LAYERNORM, GEMMD_BF16, 901, 8193),
                               rows_recipe(GEMMD_OP_RMSNORM, GEMMD_F32, 17001, 256)};

    recipes[0].problem.batch = 2;
    recipes[0].problem.x.batch_stride = recipes[0].problem.y.batch_stride = 150010;
    for (size_t i = 0; i < COUNT_OF(recipes) && service.kind == ON_GPU; i++) {
        recipes[i].in_place = true;
        check_streamed(recipes[i]);
    }
}

static struct recipe with_weights(gemmd_op op, gemmd_type type, uint64_t m, uint64_t n)
{
    struct recipe recipe = rows_recipe(op, type, m, n);

    if (op == GEMMD_OP_RMSNORM)
        recipe.optional_roles = ROLE(GAMMA);
    return recipe;
}

/* Hopper's tiled kernels have code for four counts of a thread's elements, in half a warp and in
 * whole ones. A tile ends anywhere in a vector, and the last is short. */
TEST(packed_rows_for_every_count_of_slots)
{
    static const uint64_t lengths[] = {257,  321,  447,  511,  513,  767,   769,   1023,  1025,
                                       1279, 2561, 2817, 6655, 7167, 15359, 16383, 24577, 131071};

    for (size_t l = 0; l < (service.kind == ON_GPU ? COUNT_OF(lengths) : 2); l++) {
        for (size_t i = 0; i < 3; i++) {
            struct recipe recipe = with_weights(ops[i + i / 2], types[(l + i) % 3],
                                                2 + 20000 / lengths[l], lengths[l]);

            recipe.problem.mean.type = recipe.optional_roles & ROLE(MEAN) ? types[l / 3 % 3] : 0;
            recipe.alpha = i == 0 && l % 2 ? -3 : 1;
            check_streamed(recipe);
        }
    }
}

/* Enough that each block of Hopper's tiled kernels goes round its ring. */
TEST(each_block_goes_through_many_tiles)
{
    struct recipe recipes[] = {with_weights(GEMMD_OP_SOFTMAX, GEMMD_F32, 30001, 257),
                               with_weights(GEMMD_OP_RMSNORM, GEMMD_F32, 71, 131071)};

    for (size_t i = 0; i < COUNT_OF(recipes) && service.kind == ON_GPU; i++) {
        recipes[i].in_place = true;
        check_streamed(recipes[i]);
    }
}

TEST(amax_sees_both_ends_of_unaligned_rows_and_nothing_between_them)
{
    for (unsigned i = 0; i < 24; i++) {
        struct recipe recipe = rows_recipe(GEMMD_OP_AMAX, types[i % 3], 5, i % 2 ? 77 : 2049);

        recipe.problem.x.ld = recipe.problem.n + 3;
        recipe.misplace[GEMMD_ROLE_X] = i % 8;

        struct sample sample = make_sample(recipe);
        image_set(&sample.images[GEMMD_ROLE_X],
                  (struct cell){i % 5, i < 12 ? 0 : recipe.problem.n - 1}, -2);
        check_sample(&sample, GEMMD_DEVICE_BUFFER);
        sample_free(&sample);
    }
}

static const gemmd_type with_fp8[] = {GEMMD_E4M3, GEMMD_BF16, GEMMD_E5M2, GEMMD_F32, GEMMD_F16};

TEST(fp8_rows_results_and_weights)
{
    for (unsigned i = 0; i < 40; i++) {
        struct recipe recipe = rows_recipe(ops[i % 4], with_fp8[i % 5], 5, i < 20 ? 1024 : 601);
        gemmd_problem *p = &recipe.problem;

        p->y.type = p->op == GEMMD_OP_AMAX ? GEMMD_F32 : with_fp8[i / 4 % 3];
        if (p->op == GEMMD_OP_SOFTMAX) {
            recipe.optional_roles = ROLE(MASK);
            p->mask.type = with_fp8[i / 8];
            p->masking = i / 4 % 2 ? GEMMD_CAUSAL : 0;
        } else if (p->op == GEMMD_OP_LAYERNORM) {
            p->gamma.type = with_fp8[i / 8];
        }
        recipe.misplace[GEMMD_ROLE_X] = i % 7 / 4;
        check_streamed(recipe);
    }
    for (unsigned i = 0; i < 2 * COUNT_OF(ops); i++) {
        check_altered(rows_recipe(ops[i / 2], with_fp8[i % 2 * 2], 4, 300), plant_nan);
        check_altered(rows_recipe(ops[i / 2], with_fp8[i % 2 * 2], 4, 300), plant_infinity);
    }
}

static struct recipe by_columns(gemmd_op op, gemmd_type type, uint64_t m, uint64_t n,
                                unsigned which)
{
    struct recipe recipe = rows_recipe(op, type, m, n);
    gemmd_problem *p = &recipe.problem;

    p->x.order = which & 1 ? GEMMD_COL_MAJOR : GEMMD_ROW_MAJOR;
    p->y.order = which & 2 ? GEMMD_COL_MAJOR : GEMMD_ROW_MAJOR;
    if (op == GEMMD_OP_SOFTMAX) {
        recipe.optional_roles = ROLE(MASK);
        p->mask.order = which & 4 ? GEMMD_COL_MAJOR : GEMMD_ROW_MAJOR;
    }
    return recipe;
}

TEST(matrices_that_lie_by_columns)
{
    for (unsigned i = 0; i < 28; i++) {
        gemmd_op op = i % 2 && i % 7 != 3 ? GEMMD_OP_LAYERNORM : GEMMD_OP_SOFTMAX;
        struct recipe recipe = by_columns(op, with_fp8[i % 5], i < 14 ? 40 : 37, 139, 1 + i % 7);
        gemmd_problem *p = &recipe.problem;

        if (op == GEMMD_OP_SOFTMAX) {
            p->masking = i % 3 ? 0 : GEMMD_CAUSAL;
            p->batch = 2;
            p->x.batch_stride = p->y.batch_stride = p->m * p->n;
        }
        recipe.in_place = p->x.order == p->y.order;
        check_streamed(recipe);
    }
    /* More than a workspace holds. */
    if (service.kind == ON_GPU) {
        struct recipe causal = by_columns(GEMMD_OP_SOFTMAX, GEMMD_F32, 4200, 4100, 7);

        causal.problem.masking = GEMMD_CAUSAL;
        check_streamed(causal);
        check_streamed(by_columns(GEMMD_OP_LAYERNORM, GEMMD_F32, 6200, 4100, 3));
    }
}

/* Neighbouring codes, whose variance is a hundred-thousandth of their mean's square. */
static double crowd_together(struct cell cell, double value)
{
    return ldexp(254 + (value > 0), 20 * (int)cell.row - 60);
}

TEST(bf16_rows_far_from_zero_keep_their_variance)
{
    for (uint64_t n = 300; n < 20000; n *= 7) {
        struct recipe recipe = rows_recipe(GEMMD_OP_LAYERNORM, GEMMD_BF16, 8, n + 1);

        recipe.epsilon = 0;
        check_altered(recipe, crowd_together);
    }
}

/* The exact answer for these f32 values starts with -1.3313. A mean in one f32 gives -1.4201. */
TEST(a_layernorm_far_from_zero_worked_by_hand)
{
    gemmd_problem problem = rows_of(GEMMD_OP_LAYERNORM, GEMMD_F32, 1, 16);
    float x[16];

    for (int i = 0; i < 16; i++)
        x[i] = (float)(10000 + i / 1000.0);
    run_in_place(problem, x, sizeof x);
    assert_true(fabsf(x[0] + 1.3313f) < 1e-4 && fabsf(x[15] - 1.3313f) < 1e-4);
}

/* The type whose neighbouring codes crowd_far_from_zero() uses, as its bits of fraction. */
static int fraction_bits;

/* A few neighbouring codes, which in row 1 lie on both sides of a power of two. Row 2 is constant
 * but for one element, and row 3 wholly so. Rows 4 and 5 start with an outlier, and 6 and 7 with
 * what is not finite. */
static double crowd_far_from_zero(struct cell cell, double value)
{
    static const double firsts[] = {[4] = 0x1p-12, -60000, INFINITY, NAN};
    double spacing = ldexp(8192, -fraction_bits);

    if (cell.col == 0 && cell.row >= 4)
        return firsts[cell.row];
    if (cell.row == 2 || cell.row == 3)
        return -13312 + (cell.row == 2 && cell.col == 5 ? spacing : 0);
    return (cell.row == 1 ? 8192 : 9984) + rint(16 * value) * spacing;
}

TEST(rows_far_from_zero_lose_nothing)
{
    static const struct {
        gemmd_type type;
        int fraction_bits;
    } formats[] = {{GEMMD_F32, 23}, {GEMMD_F64, 52}, {GEMMD_F16, 10}, {GEMMD_BF16, 7}};
    static const uint64_t lengths[] = {16, 300, 1027, 4096, 8193, 50257, 131071, 262001, 300007};

    for (size_t l = 0; l < (service.kind == ON_GPU ? COUNT_OF(lengths) : 3); l++) {
        for (size_t f = 0; f < COUNT_OF(formats); f++) {
            struct recipe recipe = rows_recipe(GEMMD_OP_LAYERNORM, formats[f].type, 8, lengths[l]);

            recipe.epsilon = l % 2 ? 1e-5 : 1e-30;
            fraction_bits = formats[f].fraction_bits;
            check_altered(recipe, crowd_far_from_zero);
        }
    }
}

TEST(f64_answers_worked_by_hand)
{
    double softmax[] = {1e9, 1e9 + 1}, layernorm[] = {1e15, 1e15 + 0.125}, rms[] = {3e200, 4e200};

    run_in_place(rows_of(GEMMD_OP_SOFTMAX, GEMMD_F64, 1, 2), softmax, sizeof softmax);
    assert_true(fabs(softmax[0] - 0.2689414213699951) < 1e-15);
    assert_true(fabs(softmax[1] - 0.7310585786300049) < 1e-15);
    run_in_place(rows_of(GEMMD_OP_LAYERNORM, GEMMD_F64, 1, 2), layernorm, sizeof layernorm);
    assert_true(fabs(layernorm[1] - 0.0625 / sqrt(0.00390625 + 1e-5)) < 1e-15);
    assert_true(layernorm[0] == -layernorm[1]);
    run_in_place(rows_of(GEMMD_OP_RMSNORM, GEMMD_F64, 1, 2), rms, sizeof rms);
    assert_true(fabs(rms[0] - 0.6 * M_SQRT2) < 1e-15 && fabs(rms[1] - 0.8 * M_SQRT2) < 1e-15);
}

/* The squares of these leave the range of f64. The last row is constant. */
static double square_out_of_f64(struct cell cell, double value)
{
    static const double scales[] = {1e300, 1e160, 1e-160, 1e-300};

    return cell.row < COUNT_OF(scales) ? value * scales[cell.row] : 1.1e300;
}

TEST(rows_of_f64_are_computed_in_f64)
{
    static const uint64_t shapes[][2] = {{1, 1}, {300, 3}, {9, 255}, {3, 4099}, {0, 5}, {5, 0}};

    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        struct recipe recipe = rows_recipe(ops[i], GEMMD_F64, 5, 300);

        for (size_t s = 0; s < COUNT_OF(shapes); s++)
            check_recipe(rows_recipe(ops[i], GEMMD_F64, shapes[s][0], shapes[s][1]));
        check_recipe(rows_recipe(ops[i], GEMMD_F64, 1, service.kind == ON_HIPSIM ? 20011 : 300007));
        check_altered(recipe, plant_nan);
        check_altered(recipe, plant_infinity);
        check_altered(recipe, square_out_of_f64);
        recipe.alpha = ops[i] == GEMMD_OP_SOFTMAX ? 0.1 : 1; /* which f32 does not hold */
        recipe.epsilon = 0;
        check_altered(recipe, ops[i] == GEMMD_OP_SOFTMAX ? mask : square_out_of_f64);
    }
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
        SERVICE_TEST(rows_for_every_size_of_team),
        SERVICE_TEST(operands_of_other_types_and_alignments_than_x),
        SERVICE_TEST(masks_on_rows_for_every_size_of_team),
        SERVICE_TEST(what_one_block_of_a_long_row_sees_reaches_the_others),
        SERVICE_TEST(packed_batches_of_few_rows),
        SERVICE_TEST(each_team_goes_through_several_rows),
        SERVICE_TEST(packed_rows_for_every_count_of_slots),
        SERVICE_TEST(each_block_goes_through_many_tiles),
        SERVICE_TEST(amax_sees_both_ends_of_unaligned_rows_and_nothing_between_them),
        SERVICE_TEST(fp8_rows_results_and_weights),
        SERVICE_TEST(matrices_that_lie_by_columns),
        SERVICE_TEST(bf16_rows_far_from_zero_keep_their_variance),
        SERVICE_TEST(a_layernorm_far_from_zero_worked_by_hand),
        SERVICE_TEST(rows_far_from_zero_lose_nothing),
        SERVICE_TEST(f64_answers_worked_by_hand),
        SERVICE_TEST(rows_of_f64_are_computed_in_f64),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
