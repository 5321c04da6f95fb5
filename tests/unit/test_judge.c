/* The judge must be able to fail. */
#include <math.h>

#include "kernels/reference/numbers.h"
#include "kernels/reference/sample.h"
#include "tests/support/test.h"

/* Judges a right 3 x 3 x 40 product with gaps in D, after one of its floats has been changed. */
static struct verdict judge_with(enum fill fill, int index, double (*change)(double))
{
    struct recipe recipe = {{.op = GEMMD_OP_MATMUL, GEMMD_F32, .m = 3, .n = 3, .k = 40, .d.ld = 4},
                            .alpha = 1,
                            .fill = fill};
    struct sample sample;
    struct image *images = sample.images, *d = &images[GEMMD_ROLE_D];
    struct verdict verdict;

    assert_int_equal(sample_create(&recipe, &sample, &verdict.first_fault), GEMMD_OK);
    memcpy(d->after, d->before, d->bytes);

    float *results = (float *)(d->after + d->offset);
    for (uint64_t i = 0; i < 9; i++) {
        float sum = 0;

        for (uint64_t k = 0; k < 40; k++)
            sum += (float)(image_get(&images[GEMMD_ROLE_A], (struct cell){i % 3, k}) *
                           image_get(&images[GEMMD_ROLE_B], (struct cell){k, i / 3}));
        results[i / 3 * 4 + i % 3] = sum;
    }
    if (change)
        results[index] = (float)change(results[index]);
    sample_judge(&sample, &verdict);
    sample_free(&sample);
    return verdict;
}

static double nudge(double value)
{
    return nextafterf((float)value, INFINITY);
}

static double round_to_f16(double value)
{
    return number_round(GEMMD_F16, value);
}

static double zero(double value)
{
    return value < 0 ? -0.0 : 0.0;
}

TEST(a_right_result_passes)
{
    assert_int_equal(judge_with(FILL_UNIFORM, 0, NULL).checked, 9);
    assert_int_equal(judge_with(FILL_UNIFORM, 0, NULL).wrong, 0);
    assert_int_equal(judge_with(FILL_UNIFORM, 5, nudge).wrong, 0);
    assert_int_equal(judge_with(FILL_INTEGERS, 0, NULL).wrong, 0);
}

TEST(one_wrong_element_fails)
{
    assert_contains(judge_with(FILL_INTEGERS, 6, nudge).first_fault.text, "d[2, 1]");
    assert_int_equal(judge_with(FILL_UNIFORM, 6, round_to_f16).wrong, 1);
}

TEST(a_write_to_a_gap_or_a_guard_fails)
{
    assert_contains(judge_with(FILL_UNIFORM, 3, zero).first_fault.text, "byte 12 from");
    assert_contains(judge_with(FILL_UNIFORM, -1, zero).first_fault.text, "byte -4 from");
    assert_contains(judge_with(FILL_UNIFORM, 11, zero).first_fault.text, "byte 44 from");
}

TEST(an_output_that_was_not_written_fails)
{
    for (gemmd_op op = GEMMD_OP_SOFTMAX; op <= GEMMD_OP_AMAX; op++) {
        struct recipe recipe = {{.op = op, GEMMD_BF16, .m = 2, .n = 5}, .alpha = 1};
        struct sample sample;
        struct image *y = &sample.images[GEMMD_ROLE_Y];
        struct verdict verdict;

        assert_int_equal(sample_create(&recipe, &sample, &verdict.first_fault), GEMMD_OK);
        memcpy(y->after, y->before, y->bytes);
        assert_false(sample_judge(&sample, &verdict));
        assert_int_equal(verdict.wrong, op == GEMMD_OP_AMAX ? 1 : 10);
        sample_free(&sample);
    }
}

/* Judges a layernorm of 10000 + i / 1000 whose mean has been rounded to this type. */
static uint64_t wrong_with_mean_in(gemmd_type type)
{
    struct recipe recipe = {{.op = GEMMD_OP_LAYERNORM, GEMMD_F32, .m = 1, .n = 16},
                            .epsilon = 1e-5};
    struct sample sample;
    struct image *x = &sample.images[GEMMD_ROLE_X], *y = &sample.images[GEMMD_ROLE_Y];
    struct verdict verdict;
    double values[16], mean = 0, variance = 0;

    assert_int_equal(sample_create(&recipe, &sample, &verdict.first_fault), GEMMD_OK);
    memcpy(y->after, y->before, y->bytes);
    for (uint64_t i = 0; i < 16; i++) {
        values[i] = number_round(GEMMD_F32, 10000 + (double)i / 1000);
        image_set(x, (struct cell){0, i}, values[i]);
        mean += values[i] / 16;
    }
    for (uint64_t i = 0; i < 16; i++)
        variance += pow(values[i] - mean, 2) / 16;
    for (uint64_t i = 0; i < 16; i++)
        number_store(GEMMD_F32, y->after + y->offset, i,
                     (values[i] - number_round(type, mean)) / sqrt(variance + recipe.epsilon));
    sample_judge(&sample, &verdict);
    sample_free(&sample);
    return verdict.wrong;
}

TEST(a_layernorm_that_rounds_its_mean_to_f32_fails)
{
    assert_int_equal(wrong_with_mean_in(GEMMD_F64), 0);
    assert_int_equal(wrong_with_mean_in(GEMMD_F32), 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_right_result_passes),
        cmocka_unit_test(one_wrong_element_fails),
        cmocka_unit_test(a_write_to_a_gap_or_a_guard_fails),
        cmocka_unit_test(an_output_that_was_not_written_fails),
        cmocka_unit_test(a_layernorm_that_rounds_its_mean_to_f32_fails),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
