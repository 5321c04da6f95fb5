/* Every row of the type table, and the defaults. */
#include <math.h>

#include "kernels/reference/numbers.h"
#include "tests/support/service.h"

static const gemmd_type fp8[] = {GEMMD_E4M3, GEMMD_E5M2, GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ};
static const gemmd_type results[] = {GEMMD_F32,  GEMMD_F16,       GEMMD_BF16,     GEMMD_E4M3,
                                     GEMMD_E5M2, GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ};

static struct recipe mixed(gemmd_type a, gemmd_type b, gemmd_type d, enum fill fill)
{
    struct recipe recipe = recipe_of(matmul_of(d, 19, 13, 67), fill);

    recipe.problem.a.type = a;
    recipe.problem.b.type = b;
    recipe.optional_roles = ROLE(C);
    recipe.beta = 2;
    return recipe;
}

TEST(any_pair_of_fp8_types_in_any_transpose_at_an_odd_size)
{
    for (unsigned i = 0; i < 4 * 4 * 4; i++) {
        struct recipe recipe = mixed(fp8[i % 4], fp8[i / 4 % 4], results[i % 7], FILL_INTEGERS);

        recipe.problem.trans_a = i >> 4 & 1;
        recipe.problem.trans_b = i >> 5;
        recipe.optional_roles |= ROLE(BIAS);
        recipe.alpha = 8; /* so that many results saturate */
        check_recipe(recipe);
    }
}

TEST(fp8_beside_f16)
{
    for (unsigned i = 0; i < 4; i++) {
        check_recipe(mixed(fp8[i], GEMMD_F16, results[i], FILL_UNIFORM));
        check_recipe(mixed(GEMMD_F16, fp8[i], results[i], FILL_UNIFORM));
    }
}

TEST(c_and_d_may_differ_in_type)
{
    static const gemmd_type integer_results[] = {GEMMD_I8, GEMMD_I32, GEMMD_F32};

    for (unsigned i = 0; i < 7 * 7; i++) {
        struct recipe recipe = mixed(fp8[i % 4], fp8[i % 4], results[i % 7], FILL_INTEGERS);

        recipe.problem.c.type = results[i / 7];
        check_recipe(recipe);
    }
    for (unsigned i = 0; i < 3 * 3; i++) {
        struct recipe recipe = mixed(GEMMD_I8, GEMMD_I8, integer_results[i % 3], FILL_UNIFORM);

        recipe.problem.m = recipe.problem.n = recipe.problem.k = 80; /* enough for matrix cores */
        recipe.problem.c.type = integer_results[i / 3];
        recipe.alpha = 0x1p-9;
        check_recipe(recipe);
    }
}

TEST(a_compute_type_that_holds_every_value_rounds_nothing)
{
    static const gemmd_type cases[][3] = {
        /* A and B, D, the compute type */
        {GEMMD_I8, GEMMD_I32, GEMMD_I32},    {GEMMD_I8, GEMMD_I8, GEMMD_I8},
        {GEMMD_I8, GEMMD_F32, GEMMD_F32},    {GEMMD_E2M1, GEMMD_F32, GEMMD_E2M1},
        {GEMMD_E2M1, GEMMD_F16, GEMMD_E3M2}, {GEMMD_E2M3, GEMMD_F32, GEMMD_E2M3},
        {GEMMD_E4M3, GEMMD_F32, GEMMD_F32},  {GEMMD_F16, GEMMD_F16, GEMMD_F32},
        {GEMMD_F32, GEMMD_F32, GEMMD_F32},   {GEMMD_F64, GEMMD_F64, GEMMD_F64},
        {GEMMD_C32, GEMMD_C32, GEMMD_C32},   {GEMMD_C64, GEMMD_C64, GEMMD_F64}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct recipe recipe = mixed(cases[i][0], cases[i][0], cases[i][1], FILL_UNIFORM);

        recipe.problem.compute_a = recipe.problem.compute_b = cases[i][2];
        check_recipe(recipe);
    }
}

TEST(mx_blocks_over_any_pair_with_no_limit_on_size_batch_or_epilogue)
{
    static const gemmd_type types[] = {GEMMD_E4M3, GEMMD_E5M2, GEMMD_E2M3, GEMMD_E3M2, GEMMD_E2M1};

    for (unsigned i = 0; i < 25; i++) {
        struct recipe recipe = mixed(types[i % 5], types[i / 5], results[i % 3], FILL_UNIFORM);
        gemmd_problem *p = &recipe.problem;

        p->trans_a = i & 1;
        p->scale_a_mode = p->scale_b_mode = GEMMD_SCALE_BLOCK_32;
        p->activation = GEMMD_ACT_SWISH;
        p->batch = 2;
        p->a.batch_stride = packed_batch_stride(p, GEMMD_ROLE_A);
        p->d.batch_stride = packed_batch_stride(p, GEMMD_ROLE_D);
        p->scale_a.batch_stride = packed_batch_stride(p, GEMMD_ROLE_SCALE_A);
        check_recipe(recipe);
    }
}

TEST(deepseek_blocks)
{
    struct recipe recipe = recipe_of(matmul_of(GEMMD_E4M3, 270, 20, 300), FILL_UNIFORM);

    recipe.problem.trans_a = GEMMD_TRANS;
    recipe.problem.d.type = GEMMD_F32;
    recipe.problem.scale_a_mode = GEMMD_SCALE_BLOCK_128X128;
    recipe.problem.scale_b_mode = GEMMD_SCALE_BLOCK_128;
    check_recipe(recipe);
}

TEST(fast_modes_round_the_inputs_after_their_scales)
{
    static const gemmd_type modes[] = {GEMMD_TF32, GEMMD_F16, GEMMD_BF16, GEMMD_E4M3_FNUZ,
                                       GEMMD_E5M2};

    for (unsigned i = 0; i < 10; i++) {
        gemmd_type stored = i % 2 ? GEMMD_F16 : GEMMD_F32;
        struct recipe recipe = mixed(stored, stored, GEMMD_F32, FILL_UNIFORM);

        recipe.problem.compute_a = recipe.problem.compute_b = modes[i / 2];
        recipe.optional_roles |= ROLE(SCALE_A) | ROLE(SCALE_B);
        check_recipe(recipe);
    }
}

TEST(f64_integers_and_complex_in_every_transpose)
{
    static const gemmd_type pairs[][2] = {{GEMMD_F64, GEMMD_F64}, {GEMMD_I8, GEMMD_I32},
                                          {GEMMD_I8, GEMMD_I8},   {GEMMD_I8, GEMMD_F32},
                                          {GEMMD_C32, GEMMD_C32}, {GEMMD_C64, GEMMD_C64}};

    for (unsigned i = 0; i < 9 * COUNT_OF(pairs); i++) {
        struct recipe recipe = mixed(pairs[i / 9][0], pairs[i / 9][0], pairs[i / 9][1],
                                     i % 2 ? FILL_UNIFORM : FILL_INTEGERS);

        recipe.problem.trans_a = i % 3;
        recipe.problem.trans_b = i / 3 % 3;
        recipe.in_place = i % 4 == 0;
        check_recipe(recipe);
    }
}

/* Beyond one of the CPU's blocks in every direction. */
TEST(large_problems_of_the_rarer_types)
{
    static const gemmd_type types[] = {GEMMD_F64, GEMMD_I8, GEMMD_E4M3};
    const uint64_t side = service.kind == ON_HIPSIM ? 150 : 1040;

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct recipe recipe =
            recipe_of(matmul_of(types[i], side, side + 3, side + 5), FILL_UNIFORM);

        recipe.problem.d.type = types[i] == GEMMD_I8 ? GEMMD_I32 : 0;
        recipe.problem.activation = GEMMD_ACT_RELU;
        recipe.problem.activation_mode = i % 2 ? GEMMD_GATED : GEMMD_GRADIENT;
        recipe.optional_roles = ROLE(BIAS_GRADIENT) | ROLE(AMAX_D) | ROLE(SUM_B);
        check_recipe(recipe);
    }
    check_recipe(recipe_of(matmul_of(GEMMD_C32, side / 2, 2, side / 2), FILL_UNIFORM));
    check_recipe(recipe_of(matmul_of(GEMMD_C64, 2, side / 2, 9), FILL_UNIFORM));
}

static void run_on_bytes(gemmd_problem problem, void *data, const gemmd_role *roles, size_t count)
{
    gemmd_buffer buffer = make_buffer(conn, GEMMD_DEVICE_BUFFER, 16 * count);
    gemmd_arg args[8];

    for (size_t i = 0; i < count; i++)
        args[i] = gemmd_operand_arg(roles[i], buffer, 16 * i);
    assert_ok(gemmd_buffer_write(buffer, 0, data, 16 * count));
    assert_ok(gemmd_run(conn, &problem, args, count));
    assert_ok(gemmd_buffer_read(buffer, 0, data, 16 * count));
}

TEST(packed_types_and_conjugates_worked_by_hand)
{
    static const gemmd_role roles[] = {GEMMD_ROLE_A, GEMMD_ROLE_B, GEMMD_ROLE_D,
                                       GEMMD_ROLE_SCALE_A};
    /* FP4 1, -6, 0.5; FP6 E2M3 1, 7.5, -2; a scale of 4. */
    struct {
        uint8_t a[16], b[16];
        float d[4];
        uint8_t scale[16];
    } packed = {{0xf2, 0x01}, {0xc8, 0x07, 0x03}, {0}, {129}};
    double complex_values[] = {1, 2, 3, 4, 0, 0};
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 3);

    problem.a.type = GEMMD_E2M1;
    problem.b.type = GEMMD_E2M3;
    problem.scale_a_mode = GEMMD_SCALE_BLOCK_32;
    run_on_bytes(problem, &packed, roles, 4);
    assert_true(packed.d[0] == 4 * (1 - 45 - 1));

    /* A type that is no narrower changes nothing, however far the scale is beyond its range. */
    problem.compute_a = GEMMD_E4M3;
    packed.scale[0] = 127 + 12;
    run_on_bytes(problem, &packed, roles, 4);
    assert_true(packed.d[0] == 4096 * (1 - 45 - 1));

    problem = matmul_of(GEMMD_C64, 1, 1, 1);
    problem.trans_a = GEMMD_CONJ_TRANS;
    run_on_bytes(problem, complex_values, roles, 3);
    assert_true(complex_values[4] == 11 && complex_values[5] == -2);
}

TEST(the_bias_has_hipblaslts_default_type)
{
    static const gemmd_role roles[] = {GEMMD_ROLE_BIAS, GEMMD_ROLE_D, GEMMD_ROLE_A, GEMMD_ROLE_B};
    static const gemmd_type cases[][3] = {
        /* A and B, D, the bias */
        {GEMMD_F16, GEMMD_F32, GEMMD_F32},   {GEMMD_BF16, GEMMD_BF16, GEMMD_BF16},
        {GEMMD_I8, GEMMD_I8, GEMMD_I32},     {GEMMD_E4M3, GEMMD_F32, GEMMD_BF16},
        {GEMMD_E5M2, GEMMD_E4M3, GEMMD_F16}, {GEMMD_F64, GEMMD_F64, GEMMD_F64}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemmd_problem problem = matmul_of(cases[i][0], 1, 1, 1);
        uint64_t data[8] = {0};

        problem.d.type = cases[i][1];
        number_store(cases[i][2], data, 0, -5);
        run_on_bytes(problem, data, roles, 4);
        assert_true(number_load(cases[i][1], data + 2, 0) == -5);
    }
}

TEST(operands_with_no_elements_may_be_left_out)
{
    static const gemmd_role roles[] = {GEMMD_ROLE_D, GEMMD_ROLE_BIAS, GEMMD_ROLE_SUM_A};
    gemmd_problem problem = matmul_of(GEMMD_F32, 2, 2, 0);
    float data[3][4] = {{9, 9, 9, 9}, {-1, 5}, {9, 9}};

    problem.activation = GEMMD_ACT_RELU;
    problem.scale_b_mode = GEMMD_SCALE_BLOCK_32;
    run_on_bytes(problem, data, roles, 3);
    assert_memory_equal(data, ((float[3][4]){{0, 5, 0, 5}, {-1, 5}, {0, 0}}), sizeof data);

    problem = matmul_of(GEMMD_F32, 0, 0, 4);
    run_on_bytes(problem, data[1], (gemmd_role[]){GEMMD_ROLE_AMAX_D}, 1);
    assert_true(data[1][0] == 0);
}

/* The reference reads what gemmd_quantise() wrote into a sample, and judges a product of it. */
TEST(quantised_weights_are_near_their_floats_and_multiply)
{
    enum {
        LINES = 5,
        DEPTH = 75
    };
    static const gemmd_type types[] = {GEMMD_I4, GEMMD_I4_BIASED, GEMMD_I8};
    float floats[LINES * DEPTH];
    uint64_t random = 1;

    for (size_t i = 0; i < COUNT_OF(floats); i++)
        floats[i] = (float)below(&random, 1000) / 100 - 3;
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        gemmd_quantisation how = {sizeof how,           GEMMD_F32,      types[t],  GEMMD_F16,
                                  GEMMD_SCALE_BLOCK_32, .lines = LINES, .k = DEPTH};
        struct recipe recipe = recipe_of(matmul_of(GEMMD_F16, LINES, 3, DEPTH), FILL_UNIFORM);

        recipe.problem.trans_a = GEMMD_TRANS;
        recipe.problem.a.type = how.type;
        recipe.problem.scale_a_mode = how.scale_mode;
        recipe.optional_roles = ROLE(ZERO_A);

        struct sample sample = make_sample(recipe);
        const struct image *q = &sample.images[GEMMD_ROLE_A],
                           *scales = &sample.images[GEMMD_ROLE_SCALE_A],
                           *zeros = &sample.images[GEMMD_ROLE_ZERO_A];
        assert_ok(gemmd_quantise(&how, floats, q->before + q->offset,
                                 scales->before + scales->offset, zeros->before + zeros->offset));
        for (uint64_t i = 0; i < COUNT_OF(floats); i++) {
            struct cell at = {i / DEPTH, i % DEPTH}, block = {at.row, at.col / 32};
            double steps = floats[i] / image_get(scales, block) + image_get(zeros, block);

            assert_true(fabs(steps - image_get(q, at)) <= 0.5001);
        }
        check_sample(&sample, GEMMD_DEVICE_BUFFER);
        sample_free(&sample);
    }
}

TEST(quantising_names_mistakes)
{
    gemmd_quantisation how = {sizeof how, GEMMD_F32, GEMMD_I4, GEMMD_F16, .lines = 1, .k = 1};

    assert_status(gemmd_quantise(&how, NULL, NULL, NULL, NULL), GEMMD_INVALID, "scale_mode is 0");
    how.scale_mode = GEMMD_SCALE_BLOCK_64;
    assert_status(gemmd_quantise(&how, NULL, NULL, NULL, NULL), GEMMD_INVALID,
                  "source must not be NULL");
    how.lines = how.k = UINT64_C(1) << 32;
    assert_status(gemmd_quantise(&how, NULL, NULL, NULL, NULL), GEMMD_INVALID, "overflow");
    how.scale_type = GEMMD_UE8M0;
    assert_status(gemmd_quantise(&how, NULL, NULL, NULL, NULL), GEMMD_INVALID, "scale_type 17");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(quantised_weights_are_near_their_floats_and_multiply),
        SERVICE_TEST(quantising_names_mistakes),
        SERVICE_TEST(any_pair_of_fp8_types_in_any_transpose_at_an_odd_size),
        SERVICE_TEST(fp8_beside_f16),
        SERVICE_TEST(c_and_d_may_differ_in_type),
        SERVICE_TEST(a_compute_type_that_holds_every_value_rounds_nothing),
        SERVICE_TEST(mx_blocks_over_any_pair_with_no_limit_on_size_batch_or_epilogue),
        SERVICE_TEST(deepseek_blocks),
        SERVICE_TEST(fast_modes_round_the_inputs_after_their_scales),
        SERVICE_TEST(f64_integers_and_complex_in_every_transpose),
        SERVICE_TEST(large_problems_of_the_rarer_types),
        SERVICE_TEST(packed_types_and_conjugates_worked_by_hand),
        SERVICE_TEST(the_bias_has_hipblaslts_default_type),
        SERVICE_TEST(operands_with_no_elements_may_be_left_out),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
