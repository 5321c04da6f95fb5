/* Hopper's tokens family. Its tiles follow from the problem and from a plan's compute units, so
 * these choose both to reach every width of tile, and each way from the accumulators to D. */
#include "tests/support/service.h"

static const gemmd_type types[] = {GEMMD_BF16, GEMMD_F16, GEMMD_E4M3};

static struct recipe layer(gemmd_type type, uint64_t lines, uint64_t tokens, uint64_t k)
{
    gemmd_problem problem = matmul_of(type, lines, tokens, k);

    problem.trans_a = GEMMD_TRANS;
    problem.d.type = type == GEMMD_E4M3 ? GEMMD_BF16 : type;
    return recipe_of(problem, FILL_INTEGERS);
}

static void check_weights(struct recipe recipe, uint64_t compute_units, bool are_published)
{
    struct sample sample = make_sample(recipe);
    struct placement placement;

    assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
    if (are_published)
        publish_placed(&placement, GEMMD_ROLE_A);
    check_placed(&sample, &placement, "hopper_tokens", compute_units);
    placement_destroy(&placement);
    sample_free(&sample);
}

static void check_layer(struct recipe recipe, uint64_t compute_units)
{
    check_weights(recipe, compute_units, false);
}

/* With one unit the whole product is one tile. */
TEST(every_width_of_tile_in_every_type)
{
    require_hopper();
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (uint64_t width = 8; width <= (types[t] == GEMMD_E4M3 ? 200 : 256); width += 8) {
            struct recipe recipe =
                layer(types[t], 72, width - width / 8 % 3, width < 64 ? 2320 : 528);

            check_layer(recipe, 1);
            recipe.problem.k = 48;
            recipe.optional_roles = ROLE(BIAS) | ROLE(SCALE_A);
            check_layer(recipe, 1);
            recipe.problem.d.type = GEMMD_F32;
            check_layer(recipe, 1);
        }
    }
}

/* Published weights are loaded before the previous kernel has ended. */
TEST(uneven_tiles_on_any_number_of_units)
{
    static const uint64_t units[] = {0, 8, 17, 40};
    uint64_t random = 1;

    require_hopper();
    for (unsigned i = 0; i < 24; i++) {
        uint64_t lines = 64 + 8 * below(&random, 70);
        uint64_t tokens = 1 + below(&random, 100), k = 16 + 16 * below(&random, 70);

        check_weights(layer(types[i % COUNT_OF(types)], lines, tokens, k),
                      units[i % COUNT_OF(units)], i % 5 == 0);
    }
}

TEST(more_tiles_than_the_gpu_holds_at_once)
{
    require_hopper();
    check_layer(layer(GEMMD_BF16, 40008, 19, 72), 0);
}

TEST(each_epilogue_with_and_without_a_gate)
{
    static const uint64_t roles[] = {0,
                                     ROLE(BIAS),
                                     ROLE(C),
                                     ROLE(SCALE_B),
                                     ROLE(SCALE_A) | ROLE(SCALE_B) | ROLE(BIAS),
                                     ROLE(SCALE_A) | ROLE(SCALE_B) | ROLE(C) | ROLE(BIAS) |
                                         ROLE(SCALE_D)};

    require_hopper();
    for (unsigned i = 0; i < 8 * COUNT_OF(roles); i++) {
        struct recipe recipe = layer(types[i % 5 % COUNT_OF(types)], 200, 27, 528);
        gemmd_problem *problem = &recipe.problem;

        recipe.optional_roles = roles[i / 8];
        recipe.beta = recipe.optional_roles & ROLE(C) ? -2 : 0;
        recipe.alpha = i & 1 ? 0.5 : 1;
        if (i & 2) {
            problem->scale_a_mode = recipe.optional_roles & ROLE(SCALE_A) ? GEMMD_SCALE_VECTOR : 0;
            problem->scale_b_mode = recipe.optional_roles & ROLE(SCALE_B) ? GEMMD_SCALE_VECTOR : 0;
        }
        if (i & 4) {
            problem->activation = i & 1 ? GEMMD_ACT_SWISH : GEMMD_ACT_RELU;
            problem->activation_mode = i % 3 ? GEMMD_GATED : 0;
        }
        check_layer(recipe, i % 5 == 0 ? 8 : 0);
    }
}

/* Few units make large tiles, which have several consumers and give a thread many tokens. */
TEST(large_tiles_with_a_split_or_a_pair)
{
    require_hopper();
    for (unsigned i = 0; i < 6; i++) {
        struct recipe recipe = layer(types[i % COUNT_OF(types)], 248, 131, 528);

        recipe.optional_roles = i % 2 ? ROLE(C) : 0;
        recipe.beta = i % 2;
        check_layer(recipe, 2 + i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(each_epilogue_with_and_without_a_gate),
        SERVICE_TEST(uneven_tiles_on_any_number_of_units),
        SERVICE_TEST(more_tiles_than_the_gpu_holds_at_once),
        SERVICE_TEST(large_tiles_with_a_split_or_a_pair),
        SERVICE_TEST(every_width_of_tile_in_every_type),
    };

    return RUN_SERVICE_TESTS(tests, "tuning: manual\n");
}
