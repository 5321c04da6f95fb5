/* Products of FP4, FP6 or FP8 weights and a few tokens, both with k contiguous. */
#include <math.h>

#include "kernels/reference/numbers.h"
#include "tests/support/service.h"

static const gemmd_type narrow[] = {GEMMD_E2M1, GEMMD_E2M3,      GEMMD_E3M2,     GEMMD_E4M3,
                                    GEMMD_E5M2, GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ};
#define NARROW_COUNT 7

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
    for (unsigned i = 0; i < 2 * NARROW_COUNT; i++) {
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
        struct side weights = {narrow[i % NARROW_COUNT], sized(260), modes[i % 4]};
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
        struct side weights = {narrow[i % NARROW_COUNT], sized(150), GEMMD_SCALE_BLOCK_32};
        struct side tokens = {i % 3 ? GEMMD_BF16 : GEMMD_E4M3, 11, token_modes[i % 4]};
        struct recipe recipe = i % 2 ? product(weights, tokens, sized(520), FILL_UNIFORM)
                                     : product(tokens, weights, sized(520), FILL_UNIFORM);
        gemmd_problem *p = &recipe.problem;

        p->batch = p->outer_batch = 2;
        p->d.type = results[i % 3];
        p->activation = i % 7;
        p->bias_axis = i % 3 ? GEMMD_PER_COLUMN : GEMMD_PER_ROW;
        p->a.batch_stride = packed_batch_stride(p, GEMMD_ROLE_A);
        p->b.outer_stride = packed_batch_stride(p, GEMMD_ROLE_B);
        p->scale_a.outer_stride = packed_batch_stride(p, GEMMD_ROLE_SCALE_A);
        p->scale_b.batch_stride = packed_batch_stride(p, GEMMD_ROLE_SCALE_B);
        p->d.batch_stride = packed_batch_stride(p, GEMMD_ROLE_D);
        p->d.outer_stride = 2 * p->d.batch_stride;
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(every_code_of_every_format),
        SERVICE_TEST(any_count_of_tokens_on_either_side_in_either_order),
        SERVICE_TEST(narrow_tokens_and_every_mode_and_layout_of_block_scales),
        SERVICE_TEST(tokens_that_are_unaligned_or_transposed),
        SERVICE_TEST(epilogues_through_batches),
        SERVICE_TEST(deep_sums_in_many_tiles),
        SERVICE_TEST(extreme_scales),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
