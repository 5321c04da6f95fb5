#include "tests/bench/matmul/expected.h"

#include <math.h>

#include "kernels/reference/numbers.h"

#define STEEPEST_SLOPE 1.13      /* of GELU and swish */
#define ACTIVATION_ERROR 0x1p-10 /* relative to the argument: a GPU's own tanh is this coarse */

static double input_at(const struct workload *workload, gemmd_role role, struct cell cell,
                       uint64_t start)
{
    const struct region *region = &workload->regions[role];

    return region->pool->values[(start + image_index(&region->image, cell)) % region->pool->count];
}

static double input_or(const struct workload *workload, gemmd_role role, struct cell cell,
                       double otherwise)
{
    return workload->roles & ROLE_BIT(role) ? input_at(workload, role, cell, 0) : otherwise;
}

static double scale_at(const struct workload *workload, gemmd_role role, gemmd_scale_mode mode,
                       uint64_t line, uint64_t depth)
{
    struct cell cell = {mode == GEMMD_SCALE_BLOCK_128X128 ? line / 128 : line,
                        depth / (mode == GEMMD_SCALE_BLOCK_32 ? 32 : 128)};

    return input_or(workload, role, cell, 1);
}

static uint64_t expert_of(const struct workload *workload, uint64_t column)
{
    unsigned expert = 0;

    for (; expert < workload->expert_count && column >= workload->tokens[expert]; expert++)
        column -= workload->tokens[expert];
    return expert;
}

/* How far a sum may be off, as a share of the root of its terms' squares, which is the typical size
 * of such a sum. Tensor cores truncate, so errors grow with k. Hopper sums FP8 products with about
 * 13 bits, and TF32 may be rounded to or truncated. */
static double sum_error(const struct workload *workload)
{
    gemmd_type a = workload->regions[GEMMD_ROLE_A].image.type;
    gemmd_type b = workload->regions[GEMMD_ROLE_B].image.type;

    if (a == GEMMD_I8)
        return 0;
    if (workload->problem.compute_a == GEMMD_TF32 || (number_bits(a) <= 8 && number_bits(b) <= 8))
        return 0x1p-6;
    return (double)(workload->problem.k + 64) * (a == GEMMD_F64 ? 0x1p-52 : 0x1p-23);
}

static struct bounded_value before_activation(const struct workload *workload, struct cell cell)
{
    const gemmd_problem *problem = &workload->problem;
    uint64_t a_start = expert_of(workload, cell.col) * problem->m * problem->k;
    double sum = 0, squares = 0;

    for (uint64_t depth = 0; depth < problem->k; depth++) {
        double term =
            input_at(workload, GEMMD_ROLE_A, (struct cell){cell.row, depth, cell.batch}, a_start) *
            input_at(workload, GEMMD_ROLE_B, (struct cell){depth, cell.col, cell.batch}, 0) *
            scale_at(workload, GEMMD_ROLE_SCALE_A, problem->scale_a_mode, cell.row, depth) *
            scale_at(workload, GEMMD_ROLE_SCALE_B, problem->scale_b_mode, cell.col, depth);

        sum += term;
        squares += term * term;
    }
    sum += input_or(workload, GEMMD_ROLE_C, cell, 0) + input_or(workload, GEMMD_ROLE_BIAS, cell, 0);
    return (struct bounded_value){sum, sum_error(workload) * sqrt(squares)};
}

static struct bounded_value activated(gemmd_activation activation, struct bounded_value t)
{
    double x = t.value, error = STEEPEST_SLOPE * t.error + ACTIVATION_ERROR * fabs(x);

    if (activation == GEMMD_ACT_GELU)
        return (struct bounded_value){
            x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))), error};
    return activation == GEMMD_ACT_SWISH ? (struct bounded_value){x / (1 + exp(-x)), error} : t;
}

static struct bounded_value product_of(struct bounded_value x, struct bounded_value y)
{
    return (struct bounded_value){x.value * y.value,
                                  fabs(x.value) * y.error + (fabs(y.value) + y.error) * x.error};
}

struct expected expected_at(const struct workload *workload, struct cell cell)
{
    const gemmd_problem *problem = &workload->problem;
    struct bounded_value t = before_activation(workload, cell),
                         y = activated(problem->activation, t);
    struct bounded_value scale = {input_or(workload, GEMMD_ROLE_SCALE_D, cell, 1)};

    if (problem->activation_mode == GEMMD_GATED) {
        cell.row += problem->m;
        y = product_of(y, before_activation(workload, cell));
    }
    return (struct expected){product_of(y, scale), t};
}
