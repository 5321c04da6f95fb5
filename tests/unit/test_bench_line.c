/* A problem's bench line, read by bench's own parser, must give that problem again. */
#include <math.h>

#include "client-lib/gemmctl/bench/bench.h"
#include "kernels/ops/bench_line.h"
#include "tests/support/draw.h"
#include "tests/support/test.h"

#define DRAWS 2000

static struct recipe read_line(const char *line, struct problem_key *key)
{
    const struct bench_flags *flags;
    struct words words = {0};
    struct bench bench = {0};
    struct recipe recipe = {0};
    struct reason why;

    if (words_split(&words, line + strlen("gemmctl"), &why) ||
        bench_flags_read(&words, NULL, TO_RUN, &flags, &why) ||
        bench_from_flags(flags, &bench, &why) || bench_key(&bench, 0, key, &why))
        fail_msg("%s: %s", line, why.text);
    else
        recipe = bench.recipes[0];
    bench_free(&bench);
    words_free(&words);
    return recipe;
}

static void assert_round_trip(const struct problem_key *key)
{
    struct problem_text line, wanted, got;
    struct problem_key read;

    bench_line(key, NULL, &line);
    read_line(line.text, &read);
    key_to_text(key, &wanted);
    key_to_text(&read, &got);
    if (!keys_equal(key, &read))
        fail_msg("%s\n gives %s\n   not %s", line.text, got.text, wanted.text);
}

static void check_recipe_line(struct recipe recipe)
{
    uint64_t unaligned_roles = 0;
    struct problem_key key;
    struct reason why;

    FOR_EACH_ROLE_IN(role, required_roles(&recipe.problem) | recipe.optional_roles) {
        problem_layout(&recipe.problem, role)->type = image_of(&recipe.problem, role).type;
        unaligned_roles |= recipe.misplace[role] ? ROLE_BIT(role) : 0;
    }
    if (key_of_problem(&recipe.problem, unaligned_roles, &key, &why) != GEMMD_OK)
        fail_msg("%s", why.text);
    assert_round_trip(&key);
}

static struct problem_key key_of_text(const char *text)
{
    struct problem_key key;
    struct reason why;

    if (key_from_text(text, &key, &why) != GEMMD_OK)
        fail_msg("%s: %s", text, why.text);
    return key;
}

TEST(drawn_problems_come_back)
{
    static const gemmd_type families[] = {GEMMD_F64, GEMMD_I8, GEMMD_I4, GEMMD_C32, GEMMD_C64};
    uint64_t random = 1;

    for (unsigned i = 0; i < DRAWS; i++) {
        check_recipe_line(draw_matmul(&random, GEMMD_F32));
        check_recipe_line(draw_matmul(&random, families[i % COUNT_OF(families)]));
        check_recipe_line(draw_transform(&random));
        check_recipe_line(draw_rows(&random));
        check_recipe_line(draw_attention(&random));
        check_recipe_line(draw_rope(&random));
        check_recipe_line(draw_gather(&random));
        check_recipe_line(draw_argmax(&random));
        check_recipe_line(draw_elementwise(&random));
    }
}

TEST(flags_say_what_they_can_and_set_says_the_rest)
{
    static const char *const pairs[][2] = {
        {"matmul m=4096 n=16 k=512 type=bf16 trans_a=T a.ld=520 bias.type=f32",
         "-m 4096 -n 16 -k 512 -r bf16_r --transA T --lda 520 --bias_vector --bias_type f32_r"},
        {"matmul m=2 n=3 k=4 type=f32_c c.type=f32_c", "-m 2 -n 3 -k 4 -r f32_c --beta 1"},
        {"matmul m=2 n=3 k=4 type=f16 outer_batch=2 d.outer_stride=6 unaligned=b,d",
         "-m 2 -n 3 -k 4 -r f16_r --set 'outer_batch=2 d.outer_stride=6 unaligned=b,d'"},
        {"matmul m=2 n=3 k=4 type=f16 activation=relu sum_a.type=f32",
         "-m 2 -n 3 -k 4 -r f16_r --activation_type relu --set 'sum_a.type=f32'"},
        {"matmul m=2 n=3 k=4 type=f16 scale_a_mode=block128x128 scale_b_mode=block32",
         "-m 2 -n 3 -k 4 -r f16_r --scaleA block128x128 --scaleB 3"},
        {"amax m=2 n=3 type=f32 batch=2 x.batch_stride=6",
         "-f amax -m 2 -n 3 -r f32_r --batch_count 2 --any_stride --stride_a 6"},
        {"rmsnorm m=0 n=8 type=f32", "-f rmsnorm -m 0 -n 8 -r f32_r --no_gamma"},
    };
    struct problem_text line;

    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct problem_key key = key_of_text(pairs[i][0]);

        bench_line(&key, NULL, &line);
        assert_string_equal(line.text + strlen("gemmctl bench "), pairs[i][1]);
        assert_round_trip(&key);
    }
}

TEST(scalars_come_back_exactly_and_nan_as_the_default)
{
    struct problem_key key = key_of_text("matmul m=2 n=2 k=2 type=f32 activation=clamp c.type=f32");
    const double scalars[SCALAR_COUNT] = {[SCALAR_INDEX(GEMMD_SCALAR_ALPHA)] = -1.0 / 3,
                                          [SCALAR_INDEX(GEMMD_SCALAR_BETA)] = NAN,
                                          [SCALAR_INDEX(GEMMD_SCALAR_CLAMP_MIN)] = -INFINITY,
                                          [SCALAR_INDEX(GEMMD_SCALAR_CLAMP_MAX)] = 0.1};
    struct problem_text line;

    bench_line(&key, scalars, &line);

    struct recipe recipe = read_line(line.text, &key);
    assert_true(recipe.alpha == -1.0 / 3 && recipe.beta == 1);
    assert_true(recipe.clamp_min == -INFINITY && recipe.clamp_max == 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drawn_problems_come_back),
        cmocka_unit_test(flags_say_what_they_can_and_set_says_the_rest),
        cmocka_unit_test(scalars_come_back_exactly_and_nan_as_the_default),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
