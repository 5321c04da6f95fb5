/* Activations, their gradients and gates, scales and the side outputs, each on its own. */
#include <math.h>

#include "kernels/reference/numbers.h"
#include "tests/support/service.h"

static struct recipe product_with(gemmd_type type, uint64_t roles)
{
    struct recipe recipe = recipe_of(matmul_of(type, 72, 80, 24), FILL_UNIFORM);

    recipe.optional_roles = roles;
    recipe.alpha = 6; /* reaches into the activations' tails */
    recipe.beta = roles & ROLE(C) ? 0.75 : 0;
    return recipe;
}

TEST(each_activation_in_each_mode_along_either_axis)
{
    static const uint64_t roles[] = {[GEMMD_FORWARD] = ROLE(BIAS) | ROLE(AUX),
                                     [GEMMD_GRADIENT] = ROLE(BIAS_GRADIENT),
                                     [GEMMD_GATED] = ROLE(BIAS) | ROLE(AUX)};

    for (gemmd_activation activation = GEMMD_ACT_RELU; activation <= GEMMD_ACT_CLAMP;
         activation++) {
        for (unsigned i = 0; i < 6; i++) {
            struct recipe recipe = product_with(i % 2 ? GEMMD_F64 : GEMMD_F32, roles[i / 2]);

            recipe.problem.activation = activation;
            recipe.problem.activation_mode = i / 2;
            recipe.problem.bias_axis = (i + activation) % 2;
            check_recipe(recipe);
        }

        struct recipe plain = product_with(GEMMD_BF16, ROLE(BIAS));
        plain.problem.activation = activation;
        plain.problem.d.type = GEMMD_F32;
        check_recipe(plain);
    }
}

/* So that no setting is ignored unless another is there too. */
TEST(each_optional_operand_has_its_effect_alone)
{
    static const uint64_t sets[] = {ROLE(SCALE_A),
                                    ROLE(SCALE_B),
                                    ROLE(SCALE_D),
                                    ROLE(SCALE_C) | ROLE(C),
                                    ROLE(ALPHA),
                                    ROLE(ALPHA_VECTOR),
                                    ROLE(BETA) | ROLE(C),
                                    ROLE(AUX),
                                    ROLE(AUX) | ROLE(SCALE_AUX),
                                    ROLE(AMAX_D),
                                    ROLE(AMAX_D) | ROLE(SCALE_D),
                                    ROLE(SUM_A),
                                    ROLE(SUM_B),
                                    ROLE(BIAS_GRADIENT)};

    for (size_t i = 0; i < 2 * COUNT_OF(sets); i++) {
        struct recipe recipe = product_with(GEMMD_F16, sets[i / 2]);

        recipe.problem.order = GEMMD_COL_MAJOR + i % 2;
        recipe.problem.scale_a_mode = sets[i / 2] == ROLE(SCALE_A) ? i % 2 : 0;
        recipe.problem.scale_b_mode = sets[i / 2] == ROLE(SCALE_B) ? i % 2 : 0;
        check_recipe(recipe);
    }
}

static void shift_exponents(struct image *image, int by)
{
    struct cell cell = {0};

    do
        image_set(image, cell, ldexp(image_get(image, cell), by));
    while (cell_advance(&cell, image->counts));
}

/* The first two's product is in range, or too large or too small for an f32. The results never are.
 */
TEST(scales_whose_product_is_out_of_range_still_apply)
{
    static const int exponents[][4] = {{0, 3, -5, 1}, {-40, 70, 70, -60}, {40, -80, -80, 80}};
    static const gemmd_role roles[] = {GEMMD_ROLE_SCALE_A, GEMMD_ROLE_SCALE_B, GEMMD_ROLE_SCALE_D};

    for (size_t i = 0; i < COUNT_OF(exponents); i++) {
        struct recipe recipe =
            product_with(GEMMD_BF16, ROLE(SCALE_A) | ROLE(SCALE_B) | ROLE(SCALE_D));

        recipe.alpha = 1;

        struct sample sample = make_sample(recipe);
        shift_exponents(&sample.images[GEMMD_ROLE_A], exponents[i][0]);
        shift_exponents(&sample.images[GEMMD_ROLE_B], exponents[i][0]);
        for (size_t r = 0; r < COUNT_OF(roles); r++)
            shift_exponents(&sample.images[roles[r]], exponents[i][1 + r]);
        check_sample(&sample, GEMMD_DEVICE_BUFFER);
        sample_free(&sample);
    }
}

static void check_with(struct recipe recipe, uint64_t zeroed, uint64_t spoilt)
{
    struct sample sample = make_sample(recipe);

    FOR_EACH_ROLE(role) {
        if ((zeroed | spoilt) & ROLE_BIT(role))
            image_set(&sample.images[role], (struct cell){0}, zeroed & ROLE_BIT(role) ? 0 : NAN);
    }
    check_sample(&sample, GEMMD_HOST_BUFFER);
    sample_free(&sample);
}

TEST(a_zero_that_is_held_on_the_device_hides_nans_too)
{
    check_with(product_with(GEMMD_F16, ROLE(ALPHA) | ROLE(SCALE_A)), ROLE(ALPHA),
               ROLE(A) | ROLE(B) | ROLE(SCALE_A));
    check_with(product_with(GEMMD_F16, ROLE(ALPHA_VECTOR)), ROLE(ALPHA_VECTOR), ROLE(A));
    check_with(product_with(GEMMD_F16, ROLE(BETA) | ROLE(C)), ROLE(BETA), ROLE(C));
}

TEST(a_nan_wins_amax_and_is_clamped_to_the_least)
{
    struct recipe recipe = product_with(GEMMD_F32, ROLE(AMAX_D));

    check_with(recipe, 0, ROLE(A));
    recipe.problem.activation = GEMMD_ACT_CLAMP;
    check_with(recipe, 0, ROLE(A));
}

TEST(infinities_and_large_values_are_stored_as_each_type_has_it)
{
    static const double specials[] = {INFINITY, -INFINITY, NAN, 1e6, -1e6};
    static const gemmd_type types[] = {GEMMD_E4M3, GEMMD_E5M2, GEMMD_F16, GEMMD_BF16};

    for (size_t t = 0; t < COUNT_OF(types); t++) {
        struct recipe recipe = recipe_of(matmul_of(GEMMD_BF16, 144, 72, 264), FILL_INTEGERS);

        recipe.problem.d.type = types[t];
        recipe.problem.bias.type = GEMMD_F32;
        recipe.optional_roles = ROLE(BIAS);

        struct sample sample = make_sample(recipe);
        for (size_t i = 0; i < COUNT_OF(specials); i++)
            image_set(&sample.images[GEMMD_ROLE_BIAS], (struct cell){33 * i}, specials[i]);
        check_sample(&sample, GEMMD_DEVICE_BUFFER);
        sample_free(&sample);
    }
}

TEST(side_outputs_survive_a_zero_alpha_and_empty_sizes)
{
    for (gemmd_size empty = GEMMD_SIZE_M; empty <= GEMMD_SIZE_BATCH; empty++) {
        struct recipe recipe = product_with(GEMMD_BF16, ROLE(SUM_A) | ROLE(SUM_B) | ROLE(AMAX_D) |
                                                            ROLE(BIAS_GRADIENT) | ROLE(BIAS));

        if (empty == GEMMD_SIZE_BATCH)
            recipe.alpha = 0;
        else
            *problem_size(&recipe.problem, empty) = 0;
        check_recipe(recipe);
    }
}

TEST(c_broadcasts_one_column_or_one_row)
{
    for (gemmd_order order = GEMMD_COL_MAJOR; order <= GEMMD_ROW_MAJOR; order++) {
        struct recipe recipe = product_with(GEMMD_BF16, ROLE(C));

        recipe.problem.c = (gemmd_layout){.order = order, .ld = GEMMD_BROADCAST};
        check_recipe(recipe);
    }
}

/* The first half is the gate: swish(2) * 5. */
TEST(swiglu_worked_by_hand)
{
    float v[] = {2, 5, 1, 0};
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1);
    gemmd_buffer buffer = make_buffer(conn, GEMMD_HOST_BUFFER, sizeof v);
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_A, buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_B, buffer, 8),
                        gemmd_operand_arg(GEMMD_ROLE_D, buffer, 12)};

    problem.activation = GEMMD_ACT_SWISH;
    problem.activation_mode = GEMMD_GATED;
    assert_ok(gemmd_buffer_write(buffer, 0, v, sizeof v));
    assert_ok(gemmd_run(conn, &problem, args, COUNT_OF(args)));
    assert_ok(gemmd_buffer_read(buffer, 0, v, sizeof v));
    assert_true(fabsf(v[3] - 8.807971f) < 1e-5);
}

/* The same bytes are another bias in another type, so a plan that is cached must not serve both. */
TEST(one_shot_calls_tell_problems_apart_by_every_member)
{
    const uint16_t data[] = {0, 0x4000, 0};
    const gemmd_type types[] = {GEMMD_F16, GEMMD_E5M2, GEMMD_BF16};
    gemmd_buffer buffer = make_buffer(conn, GEMMD_HOST_BUFFER, 16);
    gemmd_arg args[] = {gemmd_scalar_arg(GEMMD_SCALAR_ALPHA, 0),
                        gemmd_operand_arg(GEMMD_ROLE_BIAS, buffer, 2),
                        gemmd_operand_arg(GEMMD_ROLE_D, buffer, 8)};
    gemmd_problem problem = matmul_of(GEMMD_F32, 1, 1, 1);
    float result;

    assert_ok(gemmd_buffer_write(buffer, 0, data, sizeof data));
    assert_ok(gemmd_buffer_write(buffer, 2, "\x3c", 1));
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        problem.bias.type = types[i];
        assert_ok(gemmd_run(conn, &problem, args, COUNT_OF(args)));
        assert_ok(gemmd_buffer_read(buffer, 8, &result, sizeof result));
        assert_true(result == number_load(types[i], &(uint16_t){0x403c}, 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(each_activation_in_each_mode_along_either_axis),
        SERVICE_TEST(each_optional_operand_has_its_effect_alone),
        SERVICE_TEST(scales_whose_product_is_out_of_range_still_apply),
        SERVICE_TEST(a_zero_that_is_held_on_the_device_hides_nans_too),
        SERVICE_TEST(a_nan_wins_amax_and_is_clamped_to_the_least),
        SERVICE_TEST(infinities_and_large_values_are_stored_as_each_type_has_it),
        SERVICE_TEST(side_outputs_survive_a_zero_alpha_and_empty_sizes),
        SERVICE_TEST(c_broadcasts_one_column_or_one_row),
        SERVICE_TEST(swiglu_worked_by_hand),
        SERVICE_TEST(one_shot_calls_tell_problems_apart_by_every_member),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
