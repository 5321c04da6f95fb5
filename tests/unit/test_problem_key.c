/* Keys and their texts, which the tuning store keeps, so that they must never change. */
#include "kernels/ops/problem_text.h"
#include "tests/support/draw.h"
#include "tests/support/test.h"

static struct reason why;

static struct problem_key key_of(const char *text)
{
    struct problem_key key;

    if (key_from_text(text, &key, &why) != GEMMD_OK)
        fail_msg("%s: %s", text, why.text);
    return key;
}

TEST(every_spelling_of_a_problem_gets_the_same_text)
{
    static const char *const cases[][2] = {
        {"copy n=5", "copy n=5"},
        {" matmul\tk=3 n=2 m=4 a.type=F16 b.type=f16 d.type=f16 order=column batch=1 ",
         "matmul m=4 n=2 k=3 type=f16"},
        {"matmul m=4 n=2 k=3 type=f16 a.ld=4 b.ld=8 d.batch_stride=99",
         "matmul m=4 n=2 k=3 type=f16 b.ld=8"},
        {"matmul m=4 n=1 k=3 type=f32 a.type=f8 b.type=f8 b.ld=77 trans_a=T",
         "matmul m=4 n=1 k=3 type=f8 trans_a=T d.type=f32"},
        {"matmul m=4 n=2 k=3 type=bf16 a.order=row b.order=row c.ld=broadcast unaligned=d,a",
         "matmul m=4 n=2 k=3 type=bf16 order=row c.type=bf16 c.order=column c.ld=broadcast "
         "d.order=column unaligned=a,d"},
        {"layernorm m=4 n=8 batch=2 type=f16 x.batch_stride=32 y.batch_stride=32 gamma.type=f32",
         "layernorm m=4 n=8 batch=2 type=f16 x.batch_stride=32 y.batch_stride=32 gamma.type=f32"},
    };
    struct problem_text text;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct problem_key key = key_of(cases[i][0]), again = key_of(cases[i][1]);

        key_to_text(&key, &text);
        assert_string_equal(text.text, cases[i][1]);
        assert_true(keys_equal(&key, &again) && key_hash(&key) == key_hash(&again));
    }
}

TEST(a_drawn_problems_text_gives_back_the_same_operands)
{
    static const gemmd_type families[] = {GEMMD_F32, GEMMD_F64, GEMMD_I8, GEMMD_I4, GEMMD_C64};
    struct problem_key key;
    struct problem_text text;
    struct call drawn, read;
    uint64_t random = 1;

    for (unsigned i = 0; i < 3000; i++) {
        struct recipe recipe = i % 7 < 5    ? draw_matmul(&random, families[i % 7])
                               : i % 7 == 5 ? draw_rows(&random)
                                            : draw_transform(&random);

        FOR_EACH_ROLE_IN(role, recipe.optional_roles)
            problem_layout(&recipe.problem, role)->type = image_of(&recipe.problem, role).type;
        assert_int_equal(problem_check(&recipe.problem, &why), GEMMD_OK);
        call_for_ranking(&recipe.problem, &drawn);
        assert_true(key_of_call(&drawn, &key));
        key_to_text(&key, &text);

        struct problem_key again = key_of(text.text);
        assert_true(keys_equal(&key, &again));
        assert_int_equal(key_call(&again, NULL, &read, &why), GEMMD_OK);
        assert_int_equal(read.roles, drawn.roles);
        FOR_EACH_ROLE_IN(role, drawn.roles)
            assert_memory_equal(&read.operands[role], &drawn.operands[role],
                                offsetof(struct operand, in_host_buffer));
    }
}

TEST(kin_differ_only_in_sizes_and_strides)
{
    struct problem_key key = key_of("matmul m=4 n=2 k=3 type=f16");
    struct problem_key larger = key_of("matmul m=40 n=20 k=30 type=f16 a.ld=48");
    struct problem_key turned = key_of("matmul m=4 n=2 k=3 type=f16 trans_a=T");
    struct problem_key biased = key_of("matmul m=4 n=2 k=3 type=f16 bias.type=f16");

    assert_int_equal(key_hash_without_sizes(&key), key_hash_without_sizes(&larger));
    assert_int_not_equal(key_hash(&key), key_hash(&larger));
    assert_int_not_equal(key_hash_without_sizes(&key), key_hash_without_sizes(&turned));
    assert_int_not_equal(key_hash_without_sizes(&key), key_hash_without_sizes(&biased));
}

TEST(a_mistake_is_named)
{
    static const char *const cases[][2] = {
        {"", "first word is \"\""},
        {"matmul m", "name=value"},
        {"matmul m=-1", "a whole number"},
        {"matmul m=99999999999999999999", "a whole number"},
        {"matmul size=1", "is \"size\" but must be m, n, k"},
        {"matmul e.ld=1", "an operand is \"e\""},
        {"matmul a.pitch=1", "type, order, ld"},
        {"matmul type=float", "type is \"float\""},
        {"matmul m=4 n=4 k=4 type=f32 a.ld=2", "a.ld is 2"},
        {"matmul m=4 n=4 k=4 type=f32 unaligned=bias", "lacks"},
    };
    struct problem_key key;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(key_from_text(cases[i][0], &key, &why), GEMMD_INVALID);
        assert_contains(why.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_problem_gets_the_same_text),
        cmocka_unit_test(a_drawn_problems_text_gives_back_the_same_operands),
        cmocka_unit_test(kin_differ_only_in_sizes_and_strides),
        cmocka_unit_test(a_mistake_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
