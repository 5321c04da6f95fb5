/* Products of FP4, FP6, FP8 or integer weights and a few tokens, both with k contiguous. */
#include <math.h>

#include "kernels/reference/numbers.h"
#include "tests/support/draw.h"
#include "tests/support/service.h"

static const gemmd_type narrow[] = {GEMMD_E2M1,      GEMMD_E2M3,      GEMMD_E3M2,      GEMMD_E4M3,
                                    GEMMD_E5M2,      GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ, GEMMD_I4,
                                    GEMMD_I4_BIASED, GEMMD_I8};
#define FLOAT_COUNT 7

/* Lines that are multiples of this start on 16 bytes in every format. */
#define ALIGNED_DEPTH 64

struct side {
    gemmd_type type;
    uint64_t lines;
    gemmd_scale_mode scales;
};

/* Only a real GPU has the large tiles, and the simulator is slow. */
static uint64_t sized(uint64_t on_gpu)
{
    return service.kind == ON_GPU ? on_gpu : on_gpu / 8 + 1;
}

static struct recipe product(struct side a, struct side b, uint64_t k, enum fill fill)
{
    gemmd_problem problem = matmul_of(GEMMD_F32, a.lines, b.lines, k);

    problem.trans_a = GEMMD_TRANS;
    problem.a.type = a.type;
    problem.b.type = b.type;
    problem.a.ld = problem.b.ld = round_up(k, ALIGNED_DEPTH);
    problem.scale_a_mode = a.scales;
    problem.scale_b_mode = b.scales;
    return recipe_of(problem, fill);
}

/* Line i of the weights has code i at some depth, among zeros. */
TEST(every_code_of_every_format)
{
    for (unsigned i = 0; i < 2 * COUNT_OF(narrow); i++) {
        struct side weights = {narrow[i / 2], 256}, tokens = {i % 2 ? GEMMD_F16 : GEMMD_BF16, 2};
        struct sample sample = make_sample(product(weights, tokens, 37, FILL_ZEROS));
        unsigned bits = number_bits(weights.type);

        for (unsigned line = 0; line < weights.lines; line++) {
            uint8_t code = (uint8_t)(line % (1u << bits));

            image_set(&sample.images[GEMMD_ROLE_A], (struct cell){line, line % 37},
                      number_load(weights.type, &code, 0));
            image_set(&sample.images[GEMMD_ROLE_B], (struct cell){line % 37, 0}, 1);
            image_set(&sample.images[GEMMD_ROLE_B], (struct cell){line % 37, 1}, line % 37 - 9.0);
        }
        check_sample(&sample, GEMMD_DEVICE_BUFFER);
        sample_free(&sample);
    }
}

TEST(any_count_of_tokens_on_either_side_in_either_order)
{
    static const uint64_t counts[] = {1, 8, 13, 32, 47, 130};

    for (unsigned i = 0; i < 6 * COUNT_OF(counts); i++) {
        struct side weights = {narrow[i % 3 * 2], sized(130 + i), i % 5 ? GEMMD_SCALE_BLOCK_32 : 0};
        struct side tokens = {i / 3 % 2 ? GEMMD_F16 : GEMMD_BF16, counts[i / 6]};
        uint64_t k = sized(i % 4 ? 300 + i : 1100 + i);
        struct recipe recipe = i % 7 < 4 ? product(weights, tokens, k, FILL_INTEGERS)
                                         : product(tokens, weights, k, FILL_INTEGERS);

        recipe.problem.d.type = i % 3 ? GEMMD_BF16 : GEMMD_F32;
        recipe.problem.d.order = i % 2 ? GEMMD_ROW_MAJOR : 0;
        check_recipe(recipe);
    }
}

TEST(narrow_tokens_and_every_mode_and_layout_of_block_scales)
{
    static const gemmd_scale_mode modes[] = {GEMMD_SCALE_BLOCK_32, GEMMD_SCALE_BLOCK_128,
                                             GEMMD_SCALE_BLOCK_128X128, GEMMD_SCALE_VECTOR};

    for (unsigned i = 0; i < 24; i++) {
        struct side weights = {narrow[i % FLOAT_COUNT], sized(260), modes[i % 4]};
        struct side tokens = {i % 8 < 7 ? narrow[i % 8] : GEMMD_BF16, 5u << i / 6, modes[i % 3]};
        struct recipe recipe = product(weights, tokens, sized(530 + i), FILL_UNIFORM);

        recipe.problem.scale_a.type = i % 8 < 3 ? GEMMD_UE8M0 : GEMMD_F32;
        recipe.problem.scale_a.order = i % 4 == 3 || i % 3 ? 0 : GEMMD_COL_MAJOR;
        check_recipe(recipe);
    }
}

TEST(tokens_that_are_unaligned_or_transposed)
{
    for (unsigned i = 0; i < 6; i++) {
        struct side weights = {narrow[i], sized(140)}, tokens = {i % 2 ? GEMMD_F16 : GEMMD_BF16, 9};
        struct recipe recipe = product(weights, tokens, 301, FILL_INTEGERS);

        recipe.problem.b.ld = i < 4 ? 0 : recipe.problem.b.ld;
        recipe.problem.trans_b = i < 2;
        recipe.misplace[GEMMD_ROLE_B] = i >= 4;
        check_recipe(recipe);
    }
}

TEST(epilogues_through_batches)
{
    static const gemmd_scale_mode token_modes[] = {GEMMD_SCALE_VECTOR, GEMMD_SCALE_BLOCK_32,
                                                   GEMMD_SCALE_BLOCK_32, GEMMD_SCALE_BLOCK_128};
    static const gemmd_type results[] = {GEMMD_BF16, GEMMD_F16, GEMMD_F32};

    for (unsigned i = 0; i < 8; i++) {
        struct side weights = {narrow[i % FLOAT_COUNT], sized(150), GEMMD_SCALE_BLOCK_32};
        struct side tokens = {i % 3 ? GEMMD_BF16 : GEMMD_E4M3, 11, token_modes[i % 4]};
        struct recipe recipe = i % 2 ? product(weights, tokens, sized(520), FILL_UNIFORM)
                                     : product(tokens, weights, sized(520), FILL_UNIFORM);
        gemmd_problem *p = &recipe.problem;

        p->d.type = results[i % 3];
        p->activation = i % 7;
        p->bias_axis = i % 3 ? GEMMD_PER_COLUMN : GEMMD_PER_ROW;
        batch_across_scales(p);
        recipe.optional_roles = ROLE(C) | ROLE(BIAS) | ROLE(SCALE_D);
        recipe.alpha = 0.25;
        recipe.beta = -2;
        check_recipe(recipe);
    }
}

/* With a tile for every compute unit, one block has all of k and goes round its ring of stages. */
TEST(deep_sums_in_many_tiles)
{
    for (unsigned i = 0; i < 4; i++) {
        struct side weights = {narrow[i], 3, i ? GEMMD_SCALE_BLOCK_32 : 0};
        struct side tokens = {i < 3 ? GEMMD_BF16 : GEMMD_F16, 1};
        struct recipe recipe = product(weights, tokens, sized(2600), FILL_INTEGERS);
        gemmd_problem *p = &recipe.problem;

        p->batch = sized(130);
        p->b.batch_stride = packed_batch_stride(p, GEMMD_ROLE_B);
        p->d.batch_stride = packed_batch_stride(p, GEMMD_ROLE_D);
        check_recipe(recipe);
    }
}

TEST(extreme_scales)
{
    static const double scales[] = {0x1p-127, 0x1p-100, 0x1p100, NAN};
    struct side weights = {GEMMD_E2M1, COUNT_OF(scales), GEMMD_SCALE_BLOCK_32};
    struct sample sample =
        make_sample(product(weights, (struct side){GEMMD_BF16, 3}, 32, FILL_INTEGERS));

    for (unsigned i = 0; i < COUNT_OF(scales); i++)
        image_set(&sample.images[GEMMD_ROLE_SCALE_A], (struct cell){i}, scales[i]);
    check_sample(&sample, GEMMD_DEVICE_BUFFER);
    sample_free(&sample);
}

static void publish_operands(struct placement *placement, uint64_t roles)
{
    const gemmd_publish_options options = {sizeof options, GEMMD_PUBLISH_REPLACE};

    for (gemmd_arg *arg = placement->args; arg < placement->args + placement->arg_count; arg++) {
        char name[16];

        if (arg->kind != GEMMD_ARG_OPERAND || !(roles & ROLE_BIT(arg->key)))
            continue;
        snprintf(name, sizeof name, "role%u", arg->key);
        assert_ok(gemmd_buffer_publish(placement->buffers[arg->key], name, &options, &arg->buffer));
        assert_ok(gemmd_buffer_destroy(placement->buffers[arg->key]));
        placement->buffers[arg->key] = arg->buffer;
    }
}

/* Runs it with each of Hopper's quantised kernels that takes it, and says how many did. */
static unsigned check_quantised(struct recipe recipe, uint64_t published_roles,
                                uint64_t compute_units)
{
    gemmd_plan_options options = {sizeof options, .compute_units = compute_units};
    struct sample sample = make_sample(recipe);
    struct placement placement;
    gemmd_plan ranking, plan;
    gemmd_ticket ticket;
    gemmd_queue queue;
    unsigned ran = 0;

    assert_ok(gemmd_queue_create(conn, &queue));
    assert_ok(gemmd_plan_create(conn, &recipe.problem, &options, &ranking));
    assert_ok(placement_create(conn, &sample, GEMMD_DEVICE_BUFFER, &placement));
    publish_operands(&placement, published_roles);
    for (size_t rank = 0;
         gemmd_plan_solution(ranking, rank, &options.solution) == GEMMD_OK && options.solution;
         rank++) {
        if (!strstr(options.solution, "quantised"))
            continue;
        assert_ok(gemmd_plan_create(conn, &recipe.problem, &options, &plan));
        assert_ok(gemmd_submit(queue, plan, placement.args, placement.arg_count, &ticket));

        gemmd_status status = gemmd_wait(queue, ticket, GEMMD_FOREVER);
        assert_ok(gemmd_plan_destroy(plan));
        if (status == GEMMD_UNSUPPORTED)
            continue;
        assert_ok(status);
        assert_ok(placement_fetch(&placement, &sample));
        judge_or_fail(&sample, options.solution);
        assert_ok(placement_reset(&placement, &sample));
        ran++;
    }
    placement_destroy(&placement);
    assert_ok(gemmd_plan_destroy(ranking));
    assert_ok(gemmd_queue_destroy(queue));
    sample_free(&sample);
    return ran;
}

/* On a few compute units, a block has all of k and goes round its ring of stages. Published weights
 * and scales are loaded early. */
TEST(drawn_integer_weights_in_deep_sums)
{
    const uint64_t of_a = ROLE(A) | ROLE(SCALE_A) | ROLE(ZERO_A),
                   of_b = ROLE(B) | ROLE(SCALE_B) | ROLE(ZERO_B);
    uint64_t random = 1;
    unsigned taken = 0, draws = 48;

    require_hopper();
    for (unsigned i = 0; i < draws; i++) {
        struct recipe recipe = draw_weights_by_tokens(&random, 200, i % 4 ? 20 : 150, 2600);

        recipe.in_place = false;
        taken += check_quantised(recipe, i % 3 ? 0 : of_a | of_b, i % 2 ? 1 + i % 5 : 0) > 0;
    }
    assert_in_range(taken, draws / 2, draws);
}

/* These lines and depths lie in whole vectors, as a model's do. */
TEST(a_decoders_epilogues_in_every_group_size)
{
    static const gemmd_type types[] = {GEMMD_I4, GEMMD_I8, GEMMD_I4_BIASED, GEMMD_E2M1};
    static const gemmd_scale_mode modes[] = {GEMMD_SCALE_BLOCK_32, GEMMD_SCALE_BLOCK_64,
                                             GEMMD_SCALE_BLOCK_128};

    require_hopper();
    for (unsigned i = 0; i < 36; i++) {
        bool is_mx = types[i % 4] == GEMMD_E2M1;
        struct side weights = {types[i % 4], 72 + 4 * i, modes[is_mx ? 0 : i % 3]};
        struct side tokens = {i % 5 < 3 ? GEMMD_BF16 : GEMMD_F16, 1 + i * i % 37};
        struct recipe recipe =
            product(weights, tokens, 1280, i % 7 < 2 ? FILL_INTEGERS : FILL_UNIFORM);

        recipe.problem.d.type = i % 7 ? tokens.type : GEMMD_F32;
        recipe.optional_roles = (i % 5 % 2 ? ROLE(BIAS) : 0) | (i / 12 == 1 ? ROLE(C) : 0) |
                                (i % 8 < 4 && !is_mx ? ROLE(ZERO_A) : 0);
        recipe.beta = i / 12 == 1;
        if (i / 12 == 2) {
            recipe.problem.activation = GEMMD_ACT_SWISH;
            recipe.problem.activation_mode = GEMMD_GATED;
        }
        assert_true(check_quantised(recipe, i % 2 ? ROLE(A) | ROLE(SCALE_A) : 0, i % 5) > 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(every_code_of_every_format),
        SERVICE_TEST(any_count_of_tokens_on_either_side_in_either_order),
        SERVICE_TEST(narrow_tokens_and_every_mode_and_layout_of_block_scales),
        SERVICE_TEST(tokens_that_are_unaligned_or_transposed),
        SERVICE_TEST(epilogues_through_batches),
        SERVICE_TEST(deep_sums_in_many_tiles),
        SERVICE_TEST(extreme_scales),
        SERVICE_TEST(drawn_integer_weights_in_deep_sums),
        SERVICE_TEST(a_decoders_epilogues_in_every_group_size),
    };

    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return RUN_SERVICE_TESTS(tests, "");
}
