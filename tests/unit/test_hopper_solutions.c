/* What must hold for all of Hopper's solutions together. */
#include <math.h>

#include "client-lib/hipblaslt/plans.h"
#include "kernels/portable/matrix/chips.h"
#include "kernels/reference/self_test_problems.h"
#include "proto/files/tuning_table.h"
#include "tests/support/hopper_cards.h"
#include "tests/unit/launch_checks.h"

static const struct family *const families[] = {HOPPER_FAMILIES, &portable_family};

static struct call call_of(struct recipe recipe)
{
    struct arguments given = {.roles_given =
                                  required_roles(&recipe.problem) | recipe.optional_roles};
    struct reason why;
    struct call call;

    FOR_EACH_ROLE_IN(role, given.roles_given)
        given.bindings[role] = (struct binding){role * SPACING, SPACING};
    assert_int_equal(problem_check(&recipe.problem, &why), GEMMD_OK);
    if (call_bind(&recipe.problem, problem_expected_roles(&recipe.problem), &given, &call, &why) !=
        GEMMD_OK)
        fail_msg("%s", why.text);
    return call;
}

static bool takes_a_problem(const struct solution *solution)
{
    const struct target target = hopper_target(H200_BYTES_PER_NS);

    for (unsigned i = 0; i < self_test_problem_count(false); i++) {
        const struct recipe recipe = self_test_recipe(i, "sm_90");

        if (recipe.problem.op != solution->op)
            continue;

        const struct call call = call_of(recipe);
        if ((!solution->supports || solution->supports(solution, &call)) &&
            isfinite(solution->estimate_ns(solution, &call, &target)))
            return true;
    }
    return false;
}

/* Hopper has no check at start-up, so `gemmctl selftest` is the only one that a user's card gets.
 * A solution that shares weights takes only several requests together. */
TEST(the_self_test_has_a_problem_for_each)
{
    unsigned untried = 0;

    for (size_t f = 0; f < COUNT_OF(families); f++) {
        for (size_t s = 0; s < families[f]->solution_count; s++) {
            const struct solution *solution = &families[f]->solutions[s];

            if (!solution->shares_weights && !takes_a_problem(solution)) {
                print_error("%s takes none\n", solution->name);
                untried++;
            }
        }
    }
    assert_int_equal(untried, 0);
}

/* The catalogue has room for more than these lists do. */
TEST(a_result_and_a_ranking_have_room_for_all_of_a_product)
{
    size_t count = matrix_sm_80_family.solution_count;

    for (size_t f = 0; f < COUNT_OF(families); f++)
        for (size_t s = 0; s < families[f]->solution_count; s++)
            count += families[f]->solutions[s].op == GEMMD_OP_MATMUL;
    assert_in_range(count, 1, min_u64(MAX_TIMINGS, MAX_RANKED_SOLUTIONS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_self_test_has_a_problem_for_each),
        cmocka_unit_test(a_result_and_a_ranking_have_room_for_all_of_a_product),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
