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

/* One for each shape. */
static const uint64_t row_lengths[COUNT_OF(shapes)] = {1000, 7,    64,    256,   2049,
                                                       4096, 8192, 32768, 100000};

#define QUICK_SHAPES 2
#define F64_ROWS_SHAPE 2
#define OTHER_OP_COUNT (OP_LIMIT - 2) /* neither 0 nor matmul */
#define PROBLEMS_PER_SHAPE (COUNT_OF(types) + OTHER_OP_COUNT)
#define ROW_ELEMENTS 20000
#define MAX_COMPLEX_ROWS 72 /* their judge is slow */

unsigned self_test_problem_count(bool only_quick)
{
    return (only_quick ? QUICK_SHAPES : COUNT_OF(shapes)) * PROBLEMS_PER_SHAPE;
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
    if (reference_of(op)->adapt_self_test)
        reference_of(op)->adapt_self_test(&recipe, shape);
    return recipe;
}

struct recipe self_test_recipe(unsigned index)
{
    unsigned shape = index / PROBLEMS_PER_SHAPE, row = index % PROBLEMS_PER_SHAPE;
    struct recipe recipe = row < COUNT_OF(types) ? product_recipe(&shapes[shape], row)
                                                 : other_recipe(row - COUNT_OF(types), shape);

    recipe.seed = index + 1;
    return recipe;
}

gemmd_role checker_output(const struct checker *checker)
{
    return result_role(&checker->sample.recipe.problem);
}

gemmd_status checker_open(struct checker *checker, unsigned problem_number, struct reason *why)
{
    struct recipe recipe = self_test_recipe(problem_number);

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
