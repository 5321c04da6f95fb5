/* The launches of Hopper's gemv family, without a GPU. */
#include <math.h>

#include "daemon/tuning/ranking.h"
#include "kernels/choice/call_class.h"
#include "kernels/hopper/gemv/layout.h"
#include "tests/support/hopper_cards.h"
#include "tests/support/hopper_families.h"
#include "tests/support/service.h"

#define SPACING (UINT64_C(1) << 52)

static void check_map(const struct tensor_map_spec *map, const struct call *call, uint32_t room)
{
    const struct operand *operand = &call->operands[map->address / SPACING];
    uint64_t bytes = map->counts[0] * map->element_bytes;

    for (int i = 1; i < TENSOR_MAP_RANK; i++)
        bytes += (map->counts[i] - 1) * map->stride_bytes[i - 1];
    assert_int_equal(map->address, operand->tensor.address);
    assert_int_equal(bytes, operand->extent_bytes);
    assert_in_range(map->box[1], 1, map->counts[1]);
    assert_in_range(map->box[1] * map->box[2] * GEMV_LINE_BYTES, 1, room);
}

/* Each line has one tile, each k-tile one block and each strip its warps. */
static void check_layout(const struct gemv_layout *layout, uint64_t lines, uint64_t k)
{
    assert_int_equal(layout->tiles, ceil_div(lines, layout->tile_lines));
    assert_int_equal(layout->tiles,
                     (layout->rounds - 1) * layout->clusters + layout->last_round_tiles);
    assert_in_range(layout->last_round_tiles, 1, layout->clusters);
    assert_true(layout->rounds == 1 || layout->split_shift == 0);
    assert_int_equal(layout->steps, ceil_div(k, (uint64_t)layout->k_parts * GEMV_K_TILE));
    assert_true(layout->steps >> layout->split_shift > 0);
    assert_in_range(layout->tile_lines, 1, GEMV_STRIP_LINES << layout->strip_shift);
    assert_int_equal(layout->halves * layout->k_parts << layout->strip_shift, GEMV_WARPS);
    assert_true(layout->slot_shift + layout->split_shift >= layout->strip_shift);
    assert_in_range(layout->stages, 1, MAX_GEMV_STAGES);
    assert_int_equal((layout->stage_bytes | layout->box_bytes) % (8 * GEMV_LINE_BYTES), 0);
}

/* NULL if the solution declines the call. */
static const struct gemv_args *lower_and_check(const struct solution *solution,
                                               const struct call *call, const struct target *target)
{
    static struct steps steps;
    const struct step *step = steps.steps;
    const struct gemv_args *args = (const struct gemv_args *)step->args;
    const struct gemv_layout *layout = &args->layout;

    if (!solution->supports(solution, call) || isinf(solution->estimate_ns(solution, call, target)))
        return NULL;
    steps.count = 0;
    solution->lower(solution, call, target, &steps);
    assert_int_equal(steps.count, 1);
    assert_int_equal((uint64_t)args->tokens * args->lines, call->problem.m * call->problem.n);
    check_layout(layout, args->lines, call->problem.k);
    check_map(&step->maps[0], call, layout->box_bytes);
    check_map(&step->maps[1], call, layout->stage_bytes - layout->halves * layout->box_bytes);
    assert_int_equal(step->blocks, layout->clusters * step->cluster_blocks);
    assert_in_range(step->blocks, 1, target->compute_units);
    assert_in_range(step->dynamic_shared_bytes, layout->stages * layout->stage_bytes,
                    step->kernel->dynamic_shared_bytes);
    assert_int_equal(solution->k_decompositions(solution, call, target) != 0,
                     step->cluster_blocks > 1);
    return args;
}

static struct call call_of(gemmd_role weights, uint64_t lines, uint64_t tokens, uint64_t k,
                           bool is_gated)
{
    bool are_a = weights == GEMMD_ROLE_A;
    gemmd_problem problem =
        matmul_of(GEMMD_BF16, are_a ? lines : tokens, are_a ? tokens : lines, k);
    struct reason why;
    struct call call;

    problem.trans_a = GEMMD_TRANS;
    if (is_gated) {
        problem.activation = GEMMD_ACT_SWISH;
        problem.activation_mode = GEMMD_GATED;
        problem.bias_axis = are_a ? GEMMD_PER_ROW : GEMMD_PER_COLUMN;
    }
    assert_int_equal(problem_check(&problem, &why), GEMMD_OK);
    call_for_ranking(&problem, &call);
    FOR_EACH_ROLE_IN(role, call.roles)
        call.operands[role].tensor.address = role * SPACING;
    return call;
}

TEST(launches_cover_the_product_and_stay_within_their_memory)
{
    static const uint32_t units[] = {132, 114, 33, 7, 1};
    uint64_t random = 1;

    for (unsigned i = 0; i < 2000; i++) {
        uint64_t lines = MAX_GEMV_TOKENS + 1 + below(&random, 4U << below(&random, 17));
        uint64_t k = GEMV_K_TILE * (1 + below(&random, 1U << below(&random, 10)));
        const struct call call = call_of(i % 2 ? GEMMD_ROLE_A : GEMMD_ROLE_B, lines,
                                         1 + below(&random, MAX_GEMV_TOKENS), k, i % 3 == 0);
        const struct target target = {units[i % COUNT_OF(units)], units[i % COUNT_OF(units)]};

        assert_non_null(lower_and_check(hopper_gemv_family.solutions, &call, &target));
        for (size_t s = 1; s < hopper_gemv_family.solution_count; s++)
            lower_and_check(&hopper_gemv_family.solutions[s], &call, &target);
    }
}

/* A block's use of shared memory follows from its tile, the tokens and the split alone. Few of
 * those are tight, so drawn problems would miss them. */
TEST(every_tile_has_room_for_a_stage_or_is_declined)
{
    const struct target target = hopper_target(H200_BYTES_PER_NS);

    for (unsigned i = 0; i < 2 * MAX_GEMV_TOKENS * GEMV_WARPS * GEMV_STRIP_LINES; i++) {
        uint64_t tokens = 1 + i / 2 % MAX_GEMV_TOKENS, tile_lines = 1 + i / 2 / MAX_GEMV_TOKENS;

        for (size_t s = 0; s < hopper_gemv_family.solution_count; s++) {
            const struct call call = call_of(
                GEMMD_ROLE_A, tile_lines * target.clusters_at_once[1 << s], tokens, 4096, i % 2);
            bool is_taken = lower_and_check(&hopper_gemv_family.solutions[s], &call, &target);

            assert_true(is_taken || s > 0);
        }
    }
}

static bool loads_before_the_wait(const struct call *call)
{
    const struct target target = {132};

    return lower_and_check(hopper_gemv_family.solutions, call, &target)->has_constant_weights;
}

TEST(only_constant_weights_are_loaded_before_the_wait)
{
    for (gemmd_role weights = GEMMD_ROLE_A; weights <= GEMMD_ROLE_B; weights++) {
        struct call call = call_of(weights, 2048, 3, 512, false);

        assert_false(loads_before_the_wait(&call));
        call_note_constant(&call, weights == GEMMD_ROLE_A ? GEMMD_ROLE_B : GEMMD_ROLE_A);
        assert_false(loads_before_the_wait(&call));
        call_note_constant(&call, weights);
        assert_true(loads_before_the_wait(&call));
        /* Weights that have been moved, as to staging memory, are written by an earlier step. */
        call.operands[weights].tensor.address += 16;
        assert_false(loads_before_the_wait(&call));
    }
}

static double rival_ns(const struct solution *self, const struct call *call,
                       const struct target *target)
{
    const struct solution *gemv = hopper_gemv_family.solutions;

    return gemv->estimate_ns(gemv, call, target) - *(const double *)self->variant;
}

/* Against a solution that is so much faster when it runs alone. */
static bool ranks_first(const struct call *call, double lead_ns)
{
    const struct solution rival = {"rival", GEMMD_OP_MATMUL, &lead_ns, .estimate_ns = rival_ns};
    const struct family *families[] = {&(const struct family){"rivals", &rival, 1},
                                       &hopper_gemv_family};
    struct catalogue catalogue = {.target = {132}};
    struct catalogue_storage storage;
    struct ranking ranking;
    struct reason why;

    assert_int_equal(catalogue_fill(&catalogue, &storage, families, COUNT_OF(families), &why),
                     GEMMD_OK);
    ranking_make(&catalogue, call, NULL, &ranking);
    return ranking.ranks[0].index != 0;
}

TEST(constant_weights_outweigh_a_small_lead_and_have_a_choice_of_their_own)
{
    struct call call = call_of(GEMMD_ROLE_A, 8192, 1, 8192, false);
    const struct call_class before = call_class_of(&call);

    assert_false(ranks_first(&call, 1000));
    call_note_constant(&call, GEMMD_ROLE_A);
    assert_true(ranks_first(&call, 1000));
    assert_false(ranks_first(&call, 10000));

    const struct call_class after = call_class_of(&call);
    assert_memory_not_equal(&before, &after, sizeof before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_cover_the_product_and_stay_within_their_memory),
        cmocka_unit_test(every_tile_has_room_for_a_stage_or_is_declined),
        cmocka_unit_test(only_constant_weights_are_loaded_before_the_wait),
        cmocka_unit_test(constant_weights_outweigh_a_small_lead_and_have_a_choice_of_their_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
