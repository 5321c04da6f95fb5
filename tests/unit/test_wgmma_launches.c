/* The steps that Hopper's products make, for problems far too large to run in a test. */
#include "kernels/hopper/matmul/geometry.h"
#include "proto/words.h"
#include "tests/support/draw.h"
#include "tests/unit/product_checks.h"

static const struct family *const families[] = {&hopper_matmul_family, &hopper_narrow_family,
                                                &hopper_wide_family, &hopper_tokens_family,
                                                &hopper_batched_family};

/* Returns how many solutions take it. */
static unsigned check_problem(struct recipe recipe, struct target target)
{
    const struct call *call = imagine(&recipe);
    unsigned taken = 0;

    for (size_t f = 0; f < COUNT_OF(families); f++)
        for (size_t i = 0; i < families[f]->solution_count; i++)
            taken += check_solution(&families[f]->solutions[i], call, &target);
    return taken;
}

static struct recipe draw_problem(uint64_t *random, unsigned number)
{
    static const gemmd_type types[] = {GEMMD_BF16, GEMMD_F16, GEMMD_E4M3, GEMMD_E2M1,
                                       GEMMD_I8,   GEMMD_F32, GEMMD_F64};
    static const uint64_t sizes[] = {1, 40, 300, 5000, 40000};
    gemmd_problem model = matmul_of(types[number % COUNT_OF(types)], 0, 0, 0);

    if (model.type == GEMMD_F32 && number % 3)
        model.compute_a = model.compute_b = GEMMD_F32_TERMS;
    model.m = sizes[below(random, COUNT_OF(sizes))];
    model.n = sizes[below(random, COUNT_OF(sizes))];
    model.k = sizes[below(random, COUNT_OF(sizes))];
    model.batch = 1 + 2 * below(random, 2);
    model.outer_batch = 1 + below(random, 2);
    return draw_matmul_like(random, &model);
}

TEST(launches_stay_within_their_memory_and_store_each_result_once)
{
    static const uint32_t units[] = {132, 114, 16};
    uint64_t random = 1;
    unsigned taken = 0, draws = 400;

    for (unsigned i = 0; i < draws; i++)
        taken += check_problem(draw_problem(&random, i), target_of(units[i % COUNT_OF(units)])) > 0;
    assert_in_range(taken, draws * 3 / 4, draws);
}

TEST(integer_weights_reach_the_tensor_cores_for_any_count_of_tokens)
{
    uint64_t random = 2;

    for (unsigned i = 0; i < 20; i++) {
        struct recipe recipe = draw_weights_by_tokens(&random, 5000, i % 2 ? 16 : 3000, 5000);
        struct operand_path path;

        assert_true(check_problem(recipe, target_of(132)) > 0);
        assert_true(operand_path_of(imagine(&recipe), &path));
        assert_int_equal(path.element_bytes, 2);
    }
}

TEST(launches_for_integer_weights_suit_any_count_of_lines_and_tokens)
{
    uint64_t random = 2;
    unsigned taken = 0, draws = 300;

    for (unsigned i = 0; i < draws; i++)
        taken += check_problem(
                     draw_weights_by_tokens(&random, i % 2 ? 40000 : 300, i % 3 ? 20 : 700, 20000),
                     i % 5 ? target_of(132) : capped_target(1 + i % 64)) > 0;
    assert_in_range(taken, draws / 2, draws);
}

TEST(a_cap_on_blocks_is_kept_and_leaves_the_tensor_cores_a_solution)
{
    static const uint32_t caps[] = {1, 2, 3, 7, 8, 17, 66, 131};
    uint64_t random = 3;

    for (unsigned i = 0; i < 600; i++) {
        struct recipe recipe = draw_problem(&random, i);
        struct target target = capped_target(caps[i % COUNT_OF(caps)]);
        struct operand_path path;

        target.forced_decompositions = i % 3 == 1 ? DECOMPOSITION_SPLIT_K : 0;
        target.forbidden_decompositions = i % 3 == 2 ? DECOMPOSITION_SPLIT_K : 0;
        if (!check_problem(recipe, target) && operand_path_of(imagine(&recipe), &path))
            assert_int_equal(check_problem(recipe, target_of(132)), 0);
    }
}

TEST(the_tokens_family_finds_tiles_for_any_layer)
{
    static const uint32_t units[] = {132, 114, 16};
    uint64_t random = 5;

    for (unsigned i = 0; i < 600; i++) {
        gemmd_problem problem =
            matmul_of(i % 4 ? GEMMD_BF16 : GEMMD_E4M3, 64 + 8 * below(&random, 2 << i % 13),
                      2 + below(&random, 2 << i % 11), 1024 + 16 * below(&random, 999));
        const struct target target = target_of(units[i % COUNT_OF(units)]);

        problem.trans_a = GEMMD_TRANS;
        problem.d.type = GEMMD_BF16;
        problem.activation = GEMMD_ACT_SWISH;
        problem.activation_mode = i % 5 ? 0 : GEMMD_GATED;

        struct recipe recipe = recipe_of(problem, FILL_ZEROS);
        for (size_t s = 0; s < hopper_tokens_family.solution_count; s++)
            assert_true(
                check_solution(&hopper_tokens_family.solutions[s], imagine(&recipe), &target));
    }
}

TEST(the_batched_family_takes_any_small_aligned_matrices)
{
    const struct target target = target_of(132);
    uint64_t random = 6;

    for (unsigned i = 0; i < 2000; i++) {
        struct recipe recipe = draw_small_matrices(&random, i % 2 ? 20 : 100000);

        for (size_t s = 0; s < hopper_batched_family.solution_count; s++)
            assert_true(
                check_solution(&hopper_batched_family.solutions[s], imagine(&recipe), &target));
    }
}

/* Four blocks that share a tile's loads may load more lines than it has. */
TEST(a_last_tile_of_few_lines_moves_no_other_tile)
{
    for (uint64_t side = 520; side < 2000; side += 16) {
        gemmd_problem problem = matmul_of(GEMMD_BF16, side, side, 1024);

        problem.trans_a = GEMMD_TRANS;
        assert_true(check_problem(recipe_of(problem, FILL_ZEROS), target_of(132)) > 0);
    }
}

TEST(fp8_with_block_scales_of_any_size_and_under_any_cap)
{
    static const uint64_t sizes[] = {8, 40, 304, 5008, 40000};
    const struct family *family = &hopper_scaled_family;
    uint64_t random = 5;

    for (unsigned i = 0; i < 200; i++) {
        gemmd_problem p = matmul_of(GEMMD_E4M3, sizes[below(&random, 5)], sizes[below(&random, 5)],
                                    2 * sizes[below(&random, 5)]);
        const struct target target = i % 3 ? target_of(132) : capped_target(1 + i % 17);
        unsigned taken = 0;

        p.trans_a = GEMMD_TRANS;
        p.scale_a_mode = i & 1 ? GEMMD_SCALE_BLOCK_128 : GEMMD_SCALE_BLOCK_128X128;
        p.scale_b_mode = i & 2 ? GEMMD_SCALE_BLOCK_128 : GEMMD_SCALE_BLOCK_128X128;
        p.d = (gemmd_layout){.type = i % 5 ? GEMMD_BF16 : GEMMD_F32,
                             .order = i & 4 ? GEMMD_ROW_MAJOR : GEMMD_COL_MAJOR};
        p.batch = 1 + i % 7 / 5;
        p.d.batch_stride = p.m * p.n;

        struct recipe recipe = recipe_of(p, FILL_ZEROS);
        const struct call *call = imagine(&recipe);
        for (size_t s = 0; s < family->solution_count; s++)
            taken += check_solution(&family->solutions[s], call, &target);
        assert_true(taken > (target.max_blocks ? 0 : family->solution_count / 2));
    }
}

/* Each has solutions that choose their own split. */
static struct recipe choosing_problem(unsigned number, uint64_t side, uint64_t k)
{
    static const gemmd_type types[] = {GEMMD_F32, GEMMD_F64, GEMMD_C32, GEMMD_BF16};
    gemmd_problem problem = matmul_of(types[number], side, side, k);

    if (types[number] == GEMMD_BF16) {
        problem.a.type = GEMMD_E2M1;
        problem.trans_a = GEMMD_TRANS;
        problem.n = 8;
    }
    return recipe_of(problem, FILL_ZEROS);
}

#define CHOOSING_PROBLEMS 4

static bool chooses_its_split(const struct solution *solution)
{
    return strstr(solution->name, "narrow") ||
           (strstr(solution->name, "wide") && !strstr(solution->name, "resident") &&
            !strstr(solution->name, "stream"));
}

/* Those solutions must all cut k so, and there must be some. */
static void expect_decompositions(struct recipe recipe, const struct target *target,
                                  unsigned decompositions)
{
    const struct call *call = imagine(&recipe);
    unsigned taken = 0;

    for (size_t f = 0; f < COUNT_OF(families); f++) {
        for (size_t i = 0; i < families[f]->solution_count; i++) {
            const struct solution *solution = &families[f]->solutions[i];

            if (chooses_its_split(solution) && check_solution(solution, call, target)) {
                assert_int_equal(seen.decompositions, decompositions);
                taken++;
            }
        }
    }
    assert_true(taken > 0);
}

TEST(solutions_that_choose_a_split_obey_the_plan)
{
    struct target free = target_of(132), forced = free, forbidden = free;

    forced.forced_decompositions = forbidden.forbidden_decompositions = DECOMPOSITION_SPLIT_K;
    for (unsigned i = 0; i < CHOOSING_PROBLEMS; i++) {
        expect_decompositions(choosing_problem(i, 64, 16384), &free, DECOMPOSITION_SPLIT_K);
        expect_decompositions(choosing_problem(i, 64, 16384), &forbidden, 0);
        expect_decompositions(choosing_problem(i, 16896, 512), &free, 0);
        expect_decompositions(choosing_problem(i, 16896, 512), &forced, DECOMPOSITION_SPLIT_K);
    }
}

TEST(wide_and_narrow_products_run_one_block_at_a_time)
{
    const struct target target = capped_target(1);

    for (unsigned i = 0; i < CHOOSING_PROBLEMS; i++)
        expect_decompositions(choosing_problem(i, 1024, 1024), &target, 0);
}

TEST(an_operand_that_a_batch_shares_is_not_packed_for_each_matrix)
{
    gemmd_problem problem = matmul_of(GEMMD_BF16, 16385, 8, 8192);

    problem.batch = 4096;
    problem.b.batch_stride = problem.n * problem.k;
    problem.d.batch_stride = problem.m * problem.n;
    assert_true(check_problem(recipe_of(problem, FILL_ZEROS), target_of(132)) > 0);
}

static void expect_no_borrowing(const struct family *family, gemmd_problem problem)
{
    const struct target target = target_of(132);
    struct recipe recipe = recipe_of(problem, FILL_ZEROS);
    unsigned taken = 0;

    for (size_t i = 0; i < family->solution_count; i++) {
        if (check_solution(&family->solutions[i], imagine(&recipe), &target)) {
            assert_false(seen.has_large_workspace);
            taken++;
        }
    }
    assert_true(taken > 0);
}

TEST(small_products_leave_the_large_workspace_to_others)
{
    expect_no_borrowing(&hopper_matmul_family, matmul_of(GEMMD_BF16, 255, 127, 1001));
    expect_no_borrowing(&hopper_wide_family, matmul_of(GEMMD_F64, 384, 768, 640));
    expect_no_borrowing(&hopper_wide_family, matmul_of(GEMMD_F32, 512, 512, 384));
}

static bool has_op(const struct gemm_params *gemm, enum fused_kind kind)
{
    for (uint32_t i = 0; i < gemm->op_count; i++)
        if (gemm->ops[i].kind == kind)
            return true;
    return false;
}

static unsigned gates_in_registers;

/* A persistent kernel multiplies a gate's halves only after its unrolled code for the activation,
 * and that code runs a ReLU in place of any activation that it lacks. */
static void check_fused_activations(const struct step *step, const void *upload)
{
    (void)upload;
    if (step->kind != STEP_KERNEL || !step->map_count)
        return;

    const struct kernel_shape *shape = &kernel_shapes[step->kernel - matmul_kernels];
    const struct gemm_params *gemm = &((const struct gemm_args *)step->args)->gemm;
    gemmd_activation activation = gemm->matmul.epilogue.activation;
    if (shape->kind != KIND_persistent)
        return;
    assert_int_equal(has_op(gemm, FUSED_GATE), is_gated(&gemm->matmul));
    assert_true(!has_op(gemm, FUSED_ACTIVATE_LEFT) || is_quick_activation(activation) ||
                (activation == GEMMD_ACT_GELU_ERF && shape->cols <= MAX_QUICK_ERF_COLS));
    gates_in_registers += has_op(gemm, FUSED_GATE);
}

TEST(matmul_fuses_only_the_activations_that_a_kernel_has_code_for)
{
    const struct target target = target_of(132);

    for (size_t i = 0; i < 2 * activation_words.count; i++) {
        struct recipe recipe = recipe_of(matmul_of(GEMMD_BF16, 4096, 2048, 1024), FILL_ZEROS);

        recipe.problem.trans_a = GEMMD_TRANS;
        recipe.problem.activation = activation_words.words[i / 2].number;
        recipe.problem.activation_mode = i % 2 ? GEMMD_GATED : 0;
        if (!recipe.problem.activation)
            continue;

        const struct call *call = imagine(&recipe);
        for (size_t s = 0; s < hopper_matmul_family.solution_count; s++) {
            const struct solution *solution = &hopper_matmul_family.solutions[s];

            if (solution->supports(solution, call))
                lower_and_check(solution, call, &target, check_fused_activations);
        }
    }
    assert_true(gates_in_registers > 0);
}

TEST(divisors_are_exact_below_two_to_the_31)
{
    uint64_t random = 2;

    for (int i = 0; i < 100000; i++) {
        uint64_t value = 1 + below(&random, UINT64_C(1) << (1 + i % 30));
        uint64_t number = INT32_MAX - (i % 2 ? below(&random, INT32_MAX) : INT32_MAX % value + 1);
        struct divisor divisor = divisor_of(value);

        assert_int_equal(number * divisor.multiplier >> divisor.shift, number / value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_stay_within_their_memory_and_store_each_result_once),
        cmocka_unit_test(integer_weights_reach_the_tensor_cores_for_any_count_of_tokens),
        cmocka_unit_test(launches_for_integer_weights_suit_any_count_of_lines_and_tokens),
        cmocka_unit_test(a_cap_on_blocks_is_kept_and_leaves_the_tensor_cores_a_solution),
        cmocka_unit_test(the_tokens_family_finds_tiles_for_any_layer),
        cmocka_unit_test(the_batched_family_takes_any_small_aligned_matrices),
        cmocka_unit_test(a_last_tile_of_few_lines_moves_no_other_tile),
        cmocka_unit_test(fp8_with_block_scales_of_any_size_and_under_any_cap),
        cmocka_unit_test(solutions_that_choose_a_split_obey_the_plan),
        cmocka_unit_test(wide_and_narrow_products_run_one_block_at_a_time),
        cmocka_unit_test(an_operand_that_a_batch_shares_is_not_packed_for_each_matrix),
        cmocka_unit_test(small_products_leave_the_large_workspace_to_others),
        cmocka_unit_test(matmul_fuses_only_the_activations_that_a_kernel_has_code_for),
        cmocka_unit_test(divisors_are_exact_below_two_to_the_31),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
