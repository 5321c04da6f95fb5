/* Binding a call with its plan's shapes, against binding it without them. */
#include "kernels/ops/call.h"
#include "tests/support/draw.h"
#include "tests/support/test.h"

#define DRAWS 200
#define SPACING (UINT64_C(1) << 32)

static struct {
    unsigned bound, refused, with_more_operands;
} seen;

static void compare(const gemmd_problem *problem, const struct arguments *given)
{
    static struct call plain, quick;
    struct reason plain_why, quick_why;
    struct planned_shapes shapes;
    uint64_t expected = problem_expected_roles(problem);
    gemmd_status status = call_bind(problem, expected, given, &plain, &plain_why);

    planned_shapes_make(problem, &shapes);
    assert_int_equal(call_bind_with_shapes(problem, expected, &shapes, given, &quick, &quick_why),
                     status);
    if (status != GEMMD_OK) {
        assert_string_equal(quick_why.text, plain_why.text);
        seen.refused++;
        return;
    }
    assert_true(quick.roles == plain.roles && quick.output_roles == plain.output_roles);
    FOR_EACH_ROLE(role)
        assert_memory_equal(&quick.operands[role], &plain.operands[role],
                            offsetof(struct operand, in_host_buffer));
    seen.bound++;
    seen.with_more_operands += (expected & ~shapes.roles) != 0;
}

/* As planned, then with a smaller n, and then with a buffer that is too small. */
static void check(struct recipe recipe)
{
    struct arguments given = {required_roles(&recipe.problem) | recipe.optional_roles};
    struct reason why;

    assert_int_equal(problem_check(&recipe.problem, &why), GEMMD_OK);
    FOR_EACH_ROLE_IN(role, given.roles_given)
        given.bindings[role] = (struct binding){role * SPACING, SPACING};
    compare(&recipe.problem, &given);
    given.sizes_given = SIZE_BIT(GEMMD_SIZE_N);
    given.sizes[SIZE_INDEX(GEMMD_SIZE_N)] = recipe.problem.n / 2;
    compare(&recipe.problem, &given);
    given.sizes_given = 0;
    given.bindings[result_role(&recipe.problem)].buffer_bytes = 1;
    compare(&recipe.problem, &given);
}

TEST(a_plans_shapes_give_the_same_call_and_the_same_refusals)
{
    uint64_t random = 1;

    for (unsigned i = 0; i < DRAWS; i++) {
        check(draw_matmul(&random, i % 2 ? GEMMD_F32 : GEMMD_I4));
        check(draw_rows(&random));
        check(draw_attention(&random));
    }
    assert_true(seen.bound > 4 * DRAWS && seen.refused > 2 * DRAWS && seen.with_more_operands);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plans_shapes_give_the_same_call_and_the_same_refusals)};

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
