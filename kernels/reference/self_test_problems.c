#include "kernels/reference/self_test_problems.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/reference/judge.h"
#include "kernels/reference/numbers.h"
#include "proto/base/util.h"

static const struct {
    gemmd_type a, b, d;
} types[] = {
    {GEMMD_BF16, GEMMD_BF16, GEMMD_BF16},
    {GEMMD_F16, GEMMD_F16, GEMMD_F32},
    {GEMMD_F32, GEMMD_F32, GEMMD_F32},
    {GEMMD_F64, GEMMD_F64, GEMMD_F64},
    {GEMMD_I8, GEMMD_I8, GEMMD_I32},
    {GEMMD_E4M3, GEMMD_E4M3, GEMMD_F16},
    {GEMMD_E4M3, GEMMD_E5M2, GEMMD_F32},
    {GEMMD_E5M2, GEMMD_E4M3, GEMMD_F32},
    {GEMMD_E5M2, GEMMD_E5M2, GEMMD_F32},
    {GEMMD_E4M3_FNUZ, GEMMD_E4M3_FNUZ, GEMMD_F16},
    {GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ, GEMMD_F32},
    {GEMMD_E5M2_FNUZ, GEMMD_E4M3_FNUZ, GEMMD_F32},
    {GEMMD_E5M2_FNUZ, GEMMD_E5M2_FNUZ, GEMMD_F32},
    {GEMMD_E2M1, GEMMD_BF16, GEMMD_F32},
    {GEMMD_C32, GEMMD_C32, GEMMD_C32},
    {GEMMD_C64, GEMMD_C64, GEMMD_C64},
};

/* k is in bytes of B, and long enough to be cut. */
static const struct shape {
    uint64_t m, n, k_bytes, batch;
    gemmd_transpose trans_a, trans_b;
    bool has_epilogue;
} shapes[] = {
    {144, 136, 688, 1, GEMMD_TRANS, GEMMD_NO_TRANS},
    {48, 16, 1424, 1, GEMMD_NO_TRANS, GEMMD_TRANS, true},

    {528, 400, 2192, 1, GEMMD_NO_TRANS, GEMMD_NO_TRANS, true},
    {400, 528, 2192, 1, GEMMD_TRANS, GEMMD_TRANS},
    {272, 304, 1296, 1, GEMMD_NO_TRANS, GEMMD_TRANS},
    {333, 267, 1168, 1, GEMMD_TRANS, GEMMD_NO_TRANS, true},
    {1040, 8, 8192, 1, GEMMD_TRANS, GEMMD_NO_TRANS},
    {80, 72, 272, 37, GEMMD_TRANS, GEMMD_NO_TRANS, true},
    {1808, 1424, 1040, 1, GEMMD_TRANS, GEMMD_NO_TRANS},
};

/* Products that reach the mainloops and the packing which those leave out. They come first. The
 * first letter of the transposes is A's. */
static const struct special {
    gemmd_type a, b;
    const char *transposes;
    enum {
        PLAIN,
        GATED,
        TF32,
        MX,
        BLOCK_128,
        ZERO_POINTS /* for A alone, in blocks of 64 */
    } feature;
    bool has_few_tokens;
} specials[] = {
    {GEMMD_BF16, GEMMD_BF16, "NN"},
    {GEMMD_BF16, GEMMD_BF16, "NT"},
    {GEMMD_BF16, GEMMD_BF16, "TT"},
    {GEMMD_F16, GEMMD_F16, "NN"},
    {GEMMD_F16, GEMMD_F16, "NT"},
    {GEMMD_F16, GEMMD_F16, "TT"},
    {GEMMD_E4M3, GEMMD_E4M3, "NN", GATED},
    {GEMMD_E4M3_FNUZ, GEMMD_E4M3_FNUZ, "NN", GATED},
    {GEMMD_F32, GEMMD_F32, "TN", GATED},
    {GEMMD_I8, GEMMD_I8, "NN"},
    {GEMMD_F32, GEMMD_F32, "TN", TF32},
    {GEMMD_F32, GEMMD_F32, "NN", TF32},
    {GEMMD_E4M3, GEMMD_E4M3, "TN", MX},
    {GEMMD_E4M3, GEMMD_E5M2, "TN", MX},
    {GEMMD_E5M2, GEMMD_E4M3, "TN", MX},
    {GEMMD_E5M2, GEMMD_E5M2, "TN", MX},
    {GEMMD_E2M1, GEMMD_E2M1, "TN", MX},
    {GEMMD_E4M3, GEMMD_E4M3, "TN", BLOCK_128},
    {GEMMD_E4M3, GEMMD_F16, "TN", BLOCK_128},
    {GEMMD_I8, GEMMD_I8, "TN", BLOCK_128},
    {GEMMD_I8, GEMMD_F16, "TN", ZERO_POINTS},
    {GEMMD_BF16, GEMMD_BF16, "TN", PLAIN, true},
    {GEMMD_F16, GEMMD_F16, "TN", GATED, true},
    {GEMMD_E4M3, GEMMD_E5M2, "TN", PLAIN, true},
    {GEMMD_E4M3_FNUZ, GEMMD_E5M2_FNUZ, "TN", PLAIN, true},
    {GEMMD_E4M3, GEMMD_BF16, "TN", BLOCK_128, true},
    {GEMMD_E2M1, GEMMD_F16, "TN", MX, true},
    {GEMMD_I4, GEMMD_BF16, "TN", ZERO_POINTS, true},
};

/* Products for the solutions that take none of the above. They come last, and are K-major. */
static const struct rarity {
    gemmd_type type, compute;
    uint64_t m, n, k, batch;
    gemmd_scale_mode scale_a_mode;
} rarities[] = {
    {GEMMD_BF16, 0, 24, 40, 72, 300},
    {GEMMD_F16, 0, 136, 200, 200, 17},
    {GEMMD_BF16, 0, 120, 136, 8192, 1},
    {GEMMD_F32, GEMMD_F32_TERMS, 264, 136, 1040, 1},
    {GEMMD_E4M3, 0, 400, 264, 656, 1, GEMMD_SCALE_BLOCK_128X128},
};

/* One for each shape. */
static const uint64_t row_lengths[COUNT_OF(shapes)] = {1000, 7,    64,    256,   2049,
                                                       4096, 8192, 32768, 100000};

#define QUICK_SHAPES 2
#define F64_ROWS_SHAPE 2
#define ROWS_BY_COLUMNS_SHAPE 3
#define OTHER_OP_COUNT (OP_LIMIT - 2) /* neither 0 nor matmul */
#define PROBLEMS_PER_SHAPE (COUNT_OF(types) + OTHER_OP_COUNT)
#define FIRST_RARITY (COUNT_OF(specials) + COUNT_OF(shapes) * PROBLEMS_PER_SHAPE)
#define ROW_ELEMENTS 20000
#define MAX_COMPLEX_ROWS 72 /* their judge is slow */

unsigned self_test_problem_count(bool only_quick)
{
    return only_quick ? COUNT_OF(specials) + QUICK_SHAPES * PROBLEMS_PER_SHAPE
                      : FIRST_RARITY + COUNT_OF(rarities);
}

static struct recipe product_recipe(const struct shape *shape, unsigned row)
{
    gemmd_type a = types[row].a, b = types[row].b;
    bool is_complex = number_component_type(a) != a;
    uint64_t shrinking = is_complex ? ceil_div(shape->m, MAX_COMPLEX_ROWS) : 1;
    struct recipe recipe = {{sizeof(gemmd_problem), GEMMD_OP_MATMUL, a, .m = shape->m / shrinking,
                             .n = ceil_div(shape->n, shrinking),
                             .k = shape->k_bytes * 8 / number_bits(b), .batch = shape->batch,
                             .trans_a = shape->trans_a, .trans_b = shape->trans_b, .b.type = b,
                             .d.type = types[row].d},
                            .alpha = 1,
                            .fill = FILL_INTEGERS};
    gemmd_problem *problem = &recipe.problem;

    if (shape->batch > 1) {
        problem->a.batch_stride = packed_batch_stride(problem, GEMMD_ROLE_A);
        problem->d.batch_stride = packed_batch_stride(problem, GEMMD_ROLE_D);
    }
    if (shape->has_epilogue && !is_complex) {
        problem->activation = GEMMD_ACT_RELU;
        recipe.optional_roles = ROLE(C) | ROLE(BIAS);
        recipe.beta = 1;
    }
    return recipe;
}

/* On CDNA they reach both halves of a ping-pong tile, which have their own loads and waits. */
static uint64_t special_columns(const char *architecture)
{
    return strncmp(architecture, "gfx9", strlen("gfx9")) == 0 ? 136 : 72;
}

static struct recipe special_recipe(const struct special *special, const char *architecture)
{
    static const gemmd_scale_mode modes[] = {[MX] = GEMMD_SCALE_BLOCK_32,
                                             [BLOCK_128] = GEMMD_SCALE_BLOCK_128,
                                             [ZERO_POINTS] = GEMMD_SCALE_BLOCK_64};
    bool is_decode = special->has_few_tokens;
    struct recipe recipe = {
        {sizeof(gemmd_problem), GEMMD_OP_MATMUL, special->a, .m = is_decode ? 40 : 136,
         .n = is_decode ? 5 : special_columns(architecture),
         .k = (is_decode ? 4480 : 656) * 8 / number_bits(special->b),
         .trans_a = special->transposes[0] == 'T', .trans_b = special->transposes[1] == 'T',
         .b.type = special->b, .d.type = special->b == GEMMD_I8 ? GEMMD_I32 : GEMMD_F32},
        .alpha = 1,
        .fill = FILL_INTEGERS};
    gemmd_problem *problem = &recipe.problem;

    problem->scale_a_mode = modes[special->feature];
    problem->scale_b_mode =
        is_decode || special->feature == ZERO_POINTS ? 0 : modes[special->feature];
    recipe.optional_roles =
        (problem->scale_a_mode ? ROLE(SCALE_A) : 0) | (problem->scale_b_mode ? ROLE(SCALE_B) : 0);
    if (special->feature == ZERO_POINTS)
        recipe.optional_roles |= ROLE(ZERO_A);
    if (special->feature == TF32)
        problem->compute_a = problem->compute_b = GEMMD_TF32;
    if (special->feature == GATED) {
        problem->activation = GEMMD_ACT_RELU;
        problem->activation_mode = GEMMD_GATED;
    }
    return recipe;
}

static struct recipe rare_recipe(const struct rarity *rarity)
{
    struct recipe recipe = {{sizeof(gemmd_problem), GEMMD_OP_MATMUL, rarity->type, .m = rarity->m,
                             .n = rarity->n, .k = rarity->k, .batch = rarity->batch,
                             .trans_a = GEMMD_TRANS, .compute_a = rarity->compute,
                             .compute_b = rarity->compute, .scale_a_mode = rarity->scale_a_mode},
                            .alpha = 1,
                            .fill = FILL_INTEGERS};
    gemmd_problem *problem = &recipe.problem;

    problem->a.batch_stride = packed_batch_stride(problem, GEMMD_ROLE_A);
    problem->d.batch_stride = packed_batch_stride(problem, GEMMD_ROLE_D);
    if (rarity->scale_a_mode) {
        problem->scale_b_mode = GEMMD_SCALE_BLOCK_128;
        problem->d.type = GEMMD_BF16;
        recipe.optional_roles = ROLE(SCALE_A) | ROLE(SCALE_B);
    }
    return recipe;
}

/* `number` counts through the operations other than matmul. */
static struct recipe other_recipe(unsigned number, unsigned shape)
{
    gemmd_op op = number + 1 < GEMMD_OP_MATMUL ? number + 1 : number + 2;
    uint64_t length = row_lengths[shape];
    struct recipe recipe = {{sizeof(gemmd_problem), op, shape % 2 ? GEMMD_F32 : GEMMD_BF16,
                             .m = round_up(ROW_ELEMENTS / length + 1, 8), .n = length},
                            .alpha = 1,
                            .epsilon = 1e-5};

    if (shape == F64_ROWS_SHAPE)
        recipe.problem.type = GEMMD_F64;
    if (shape == ROWS_BY_COLUMNS_SHAPE &&
        (op == GEMMD_OP_SOFTMAX || op == GEMMD_OP_LAYERNORM || op == GEMMD_OP_RMSNORM))
        recipe.problem.order = GEMMD_COL_MAJOR;
    if (reference_of(op)->adapt_self_test)
        reference_of(op)->adapt_self_test(&recipe, shape);
    return recipe;
}

static struct recipe usual_recipe(unsigned index)
{
    unsigned shape = index / PROBLEMS_PER_SHAPE, row = index % PROBLEMS_PER_SHAPE;

    return row < COUNT_OF(types) ? product_recipe(&shapes[shape], row)
                                 : other_recipe(row - COUNT_OF(types), shape);
}

struct recipe self_test_recipe(unsigned index, const char *architecture)
{
    struct recipe recipe;

    if (index < COUNT_OF(specials))
        recipe = special_recipe(&specials[index], architecture);
    else if (index < FIRST_RARITY)
        recipe = usual_recipe(index - COUNT_OF(specials));
    else
        recipe = rare_recipe(&rarities[index - FIRST_RARITY]);
    recipe.seed = index + 1;
    recipe.has_inexact_sums = chip_has_inexact_sums(architecture);
    return recipe;
}

gemmd_role checker_output(const struct checker *checker)
{
    return result_role(&checker->sample.recipe.problem);
}

gemmd_status checker_open(struct checker *checker, unsigned problem_number,
                          const char *architecture, struct reason *why)
{
    struct recipe recipe = self_test_recipe(problem_number, architecture);

    *checker = (struct checker){0};
    TRY(sample_create(&recipe, &checker->sample, why));

    uint64_t bytes = checker->sample.images[checker_output(checker)].bytes;
    checker->passed = malloc(bytes);
    checker->latest = malloc(bytes);
    if (checker->passed && checker->latest)
        return GEMMD_OK;
    checker_close(checker);
    return REFUSE(why, GEMMD_NO_MEMORY, "no memory to check results in");
}

void checker_close(struct checker *checker)
{
    sample_free(&checker->sample);
    free(checker->passed);
    free(checker->latest);
}

bool checker_passes(struct checker *checker, struct reason *fault)
{
    const struct image *output = &checker->sample.images[checker_output(checker)];
    struct verdict verdict;

    if (checker->has_passed && memcmp(checker->passed, output->after, output->bytes) == 0)
        return true;
    memcpy(checker->latest, output->after, output->bytes);
    if (!sample_judge(&checker->sample, &verdict)) {
        reason_set(fault, "%" PRIu64 " of %" PRIu64 " are wrong; %s", verdict.wrong,
                   verdict.checked, verdict.first_fault.text);
        return false;
    }
    memcpy(checker->passed, checker->latest, output->bytes);
    checker->has_passed = true;
    return true;
}
