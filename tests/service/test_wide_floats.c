/* f32, f64 and complex products, at the sizes and alignments that tell tuned kernels' paths apart.
 */
#include <math.h>

#include "tests/support/service.h"

static const gemmd_type types[] = {GEMMD_F32, GEMMD_F64};

/* Only a real GPU has the large tiles, and the simulator is slow. */
static uint64_t sized(uint64_t on_gpu)
{
    return service.kind == ON_GPU ? on_gpu : on_gpu / 8 + 1;
}

/* The low bits of `variant` choose the type and the transposes. */
static struct recipe product(unsigned variant, uint64_t m, uint64_t n, uint64_t k, enum fill fill)
{
    gemmd_problem problem = matmul_of(types[variant % 2], sized(m), sized(n), sized(k));

    problem.trans_a = variant >> 1 & 1;
    problem.trans_b = variant >> 2 & 1;
    return recipe_of(problem, fill);
}

TEST(whole_and_ragged_tiles_in_every_transpose)
{
    for (unsigned i = 0; i < 8; i++) {
        check_recipe(product(i, 256, 128, 128, FILL_UNIFORM));
        check_recipe(product(i, 292, 140, 204, FILL_INTEGERS));
        check_recipe(product(i, 259, 131, 67, FILL_UNIFORM));
    }
}

TEST(operands_off_their_alignment_or_with_gaps)
{
    for (unsigned i = 0; i < 16; i++) {
        struct recipe recipe = product(i, 260, 132, 136, FILL_INTEGERS);

        recipe.problem.a.ld = recipe.problem.b.ld = recipe.problem.d.ld = i < 8 ? 264 : 263;
        recipe.problem.order = i % 3 ? 0 : GEMMD_ROW_MAJOR;
        recipe.misplace[i % 3 ? GEMMD_ROLE_A : GEMMD_ROLE_B] = 1;
        recipe.misplace[GEMMD_ROLE_D] = i % 2;
        check_recipe(recipe);
    }
}

/* Few tiles make a cluster share out k, and many make each block go round its ring of stages. */
TEST(deep_sums)
{
    for (unsigned i = 0; i < 8; i++) {
        check_recipe(product(i, 70, 33, 1501 + 300 * i, FILL_INTEGERS));
        check_recipe(product(i, i < 4 ? 1 : 300, i < 4 ? 300 : 1, 700, FILL_UNIFORM));
    }
    for (unsigned i = 0; i < 2; i++) {
        struct recipe recipe = product(i + 2, 10, 5, 900, FILL_INTEGERS);

        recipe.problem.batch = sized(140);
        recipe.problem.a.batch_stride = packed_batch_stride(&recipe.problem, GEMMD_ROLE_A);
        recipe.problem.d.batch_stride = packed_batch_stride(&recipe.problem, GEMMD_ROLE_D);
        check_recipe(recipe);
    }
}

/* Stream-K, over a part of a wave, over a wave and a part, and after whole waves. */
TEST(tiles_that_leave_a_ragged_wave)
{
    static const uint64_t batches[] = {5, 37, 71};

    for (unsigned i = 0; i < 6; i++) {
        struct recipe recipe = product(i, 260, 140, i < 2 ? 1100 : 170, FILL_INTEGERS);
        gemmd_problem *p = &recipe.problem;

        p->batch = sized(batches[i / 2]);
        p->a.batch_stride = packed_batch_stride(p, GEMMD_ROLE_A);
        p->c.batch_stride = p->d.batch_stride = packed_batch_stride(p, GEMMD_ROLE_D);
        recipe.optional_roles = ROLE(C);
        recipe.in_place = i % 3 == 0;
        recipe.beta = 2;
        check_recipe(recipe);
    }
}

TEST(more_rows_than_a_band_of_tiles)
{
    for (unsigned i = 0; i < 2; i++)
        check_recipe(product(i, 260, 1100, 1, FILL_INTEGERS));
}

TEST(epilogues_through_batches)
{
    static const gemmd_type f32_results[] = {GEMMD_F32, GEMMD_F16, GEMMD_BF16};

    for (unsigned i = 0; i < 14; i++) {
        struct recipe recipe = product(i, 75, 41, i < 7 ? 50 : 600, FILL_UNIFORM);
        gemmd_problem *p = &recipe.problem;

        p->batch = p->outer_batch = 2;
        p->d.type = p->type == GEMMD_F32 ? f32_results[i % 3] : 0;
        p->bias.type = i % 3 ? 0 : GEMMD_F32;
        p->activation = i / 2;
        p->bias_axis = i % 3 ? GEMMD_PER_COLUMN : GEMMD_PER_ROW;
        p->scale_a_mode = GEMMD_SCALE_VECTOR;
        p->a.batch_stride = packed_batch_stride(p, GEMMD_ROLE_A);
        p->b.outer_stride = packed_batch_stride(p, GEMMD_ROLE_B);
        p->c.batch_stride = p->d.batch_stride = packed_batch_stride(p, GEMMD_ROLE_D);
        p->c.outer_stride = p->d.outer_stride = 2 * p->d.batch_stride;
        recipe.optional_roles = ROLE(C) | ROLE(BIAS) | ROLE(SCALE_B) | ROLE(SCALE_D) | ROLE(ALPHA) |
                                ROLE(BETA) | ROLE(ALPHA_VECTOR);
        recipe.alpha = 1.5;
        recipe.beta = -2;
        recipe.in_place = i % 4 < 2;
        check_recipe(recipe);
    }
}

/* These alone, on aligned lines, are stored in whole vectors. */
TEST(alpha_and_beta_or_a_bias)
{
    static const uint64_t roles[] = {0, ROLE(C), ROLE(C) | ROLE(ALPHA) | ROLE(BETA), ROLE(BIAS)};

    for (unsigned i = 0; i < 16; i++) {
        struct recipe recipe = product(i, 156, 141, i % 3 ? 40 : 500, FILL_UNIFORM);

        recipe.problem.d.type = i == 0 ? GEMMD_BF16 : i == 6 ? GEMMD_F16 : 0;
        recipe.optional_roles = roles[i / 2 % 4];
        recipe.in_place = i / 2 == 1;
        recipe.alpha = i < 8 ? -0.75 : 1;
        recipe.beta = recipe.optional_roles & ROLE(C) ? 3 : 0;
        check_recipe(recipe);
    }
}

TEST(complex_products_in_every_transpose_and_conjugate)
{
    for (unsigned i = 0; i < 18; i++) {
        struct recipe recipe = i % 5 ? product(0, 66 + i / 4, 65, 35, FILL_UNIFORM)
                                     : product(0, 5, 9, 1500, FILL_UNIFORM);

        recipe.problem.type = i % 2 ? GEMMD_C32 : GEMMD_C64;
        recipe.problem.trans_a = i / 2 % 3;
        recipe.problem.trans_b = i / 6;
        recipe.problem.d.order = i % 7 ? 0 : GEMMD_ROW_MAJOR;
        recipe.optional_roles = ROLE(C) | (i % 3 ? 0 : ROLE(ALPHA) | ROLE(BETA));
        recipe.alpha_imag = 0.5;
        recipe.beta_imag = -2;
        check_recipe(recipe);
    }
}

TEST(infinities_and_nans_stay_in_their_lines)
{
    for (unsigned i = 0; i < 8; i++) {
        struct sample sample = make_sample(product(i, 70, 35, 99, FILL_UNIFORM));
        const gemmd_problem *p = &sample.recipe.problem;

        image_set(&sample.images[GEMMD_ROLE_A], (struct cell){p->m - 1, p->k - 1}, INFINITY);
        image_set(&sample.images[GEMMD_ROLE_B], (struct cell){0, 1}, NAN);
        check_sample(&sample, GEMMD_DEVICE_BUFFER);
        sample_free(&sample);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(whole_and_ragged_tiles_in_every_transpose),
        SERVICE_TEST(operands_off_their_alignment_or_with_gaps),
        SERVICE_TEST(deep_sums),
        SERVICE_TEST(tiles_that_leave_a_ragged_wave),
        SERVICE_TEST(more_rows_than_a_band_of_tiles),
        SERVICE_TEST(epilogues_through_batches),
        SERVICE_TEST(alpha_and_beta_or_a_bias),
        SERVICE_TEST(complex_products_in_every_transpose_and_conjugate),
        SERVICE_TEST(infinities_and_nans_stay_in_their_lines),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
