#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/reference/epilogue.h"
#include "kernels/reference/numbers.h"

/* Above this many multiplications, plain loops take too long. */
#define PLAIN_LOOP_LIMIT 4e6

/* Tensor cores may keep only 13 bits in each run of 128 products of FP8. On data of mixed signs
 * that costs less than this share of the magnitudes, and on small integers nothing. */
#define FP8_SUM_ERROR 0x1p-10

/* A weight that is an integer with a block scale may be rounded twice to the tokens' type. These
 * are the shares of its magnitude that this can cost. */
#define F16_WEIGHT_ERROR 0x1p-10
#define BF16_WEIGHT_ERROR 0x1p-7

/* One matrix of the batch, in double, before any gate: A is m x k and B is n x k, both by rows. */
struct product {
    const struct judge *judge;
    struct precision precision;
    uint64_t m, n, k;
    double *a, *b, *sums, *magnitudes;

    /* For each element of the bias gradient: its sum, its terms' magnitudes and their errors. */
    double (*gradient)[3];
    struct estimate amax;
};

static struct cell cell_of(gemmd_role input, struct cell matrix, uint64_t line, uint64_t depth)
{
    matrix.row = input == GEMMD_ROLE_A ? line : depth;
    matrix.col = input == GEMMD_ROLE_A ? depth : line;
    return matrix;
}

/* The other input's type if this one is integer weights with block scales, and otherwise 0. */
static gemmd_type token_type_against(const gemmd_problem *problem, gemmd_role input)
{
    bool is_a = input == GEMMD_ROLE_A;

    if (!number_is_integer(own_type(problem, input)) || is_integer_product(problem) ||
        (is_a ? problem->scale_a_mode : problem->scale_b_mode) <= GEMMD_SCALE_VECTOR)
        return 0;
    return own_type(problem, is_a ? GEMMD_ROLE_B : GEMMD_ROLE_A);
}

static double zero_point_at(const struct sample *sample, gemmd_role input, struct cell matrix,
                            uint64_t line, uint64_t depth)
{
    const gemmd_problem *problem = &sample->recipe.problem;
    bool is_a = input == GEMMD_ROLE_A;

    matrix.row = line;
    matrix.col = depth / block_depth(is_a ? problem->scale_a_mode : problem->scale_b_mode);
    return value_or(sample, is_a ? GEMMD_ROLE_ZERO_A : GEMMD_ROLE_ZERO_B, matrix, 0);
}

static bool has_zero_points(const struct sample *sample, gemmd_role input)
{
    return sample->images[input == GEMMD_ROLE_A ? GEMMD_ROLE_ZERO_A : GEMMD_ROLE_ZERO_B].before;
}

/* An element of A or B as it enters the sum. `as_bound` adds the magnitude of a zero point to the
 * element's, since a kernel may sum the two apart. */
static double input_at(const struct sample *sample, gemmd_role input, struct cell matrix,
                       uint64_t line, uint64_t depth, bool as_bound)
{
    const struct image *image = &sample->images[input];
    bool is_a = input == GEMMD_ROLE_A;
    gemmd_type round_to = input_rounding(&sample->recipe.problem, input);
    double value = image_get(image, cell_of(input, matrix, line, depth)), scale = 1;

    if (has_zero_points(sample, input)) {
        double zero = zero_point_at(sample, input, matrix, line, depth);

        value = as_bound ? fabs(value) + fabs(zero) : value - zero;
    }
    if (is_scaled_first(sample, input))
        scale = scale_of(sample, is_a ? GEMMD_ROLE_SCALE_A : GEMMD_ROLE_SCALE_B,
                         cell_of(GEMMD_ROLE_A, matrix, line, depth));
    if (round_to && number_bits(round_to) < number_bits(image->type))
        return number_round(round_to, number_round(GEMMD_F32, value * scale));
    return (round_to ? number_round(round_to, value) : value) * scale;
}

static void gather(const struct sample *sample, gemmd_role input, struct cell matrix,
                   uint64_t lines, uint64_t k, bool as_bound, double *to)
{
    const struct image *image = &sample->images[input];
    bool along_k = (input == GEMMD_ROLE_A ? image->strides.col : image->strides.row) == 1;
    bool is_as_stored = !has_zero_points(sample, input) && !is_scaled_first(sample, input) &&
                        !input_rounding(&sample->recipe.problem, input);

    for (uint64_t outer = 0; outer < (along_k ? lines : k); outer++) {
        for (uint64_t inner = 0; inner < (along_k ? k : lines); inner++) {
            uint64_t line = along_k ? outer : inner, depth = along_k ? inner : outer;

            to[line * k + depth] = is_as_stored
                                       ? image_get(image, cell_of(input, matrix, line, depth))
                                       : input_at(sample, input, matrix, line, depth, as_bound);
        }
    }
}

/* Four sums at once, since each addition has to wait for the one before it in its own sum. */
static void multiply_by_four(const double *a, const double *b, uint64_t k, double *to)
{
    double first = 0, second = 0, third = 0, fourth = 0;

    for (uint64_t d = 0; d < k; d++) {
        first += a[d] * b[d];
        second += a[d] * b[k + d];
        third += a[d] * b[2 * k + d];
        fourth += a[d] * b[3 * k + d];
    }
    to[0] = first;
    to[1] = second;
    to[2] = third;
    to[3] = fourth;
}

static double dot_product(const double *a, const double *b, uint64_t k)
{
    double sum = 0;

    for (uint64_t d = 0; d < k; d++)
        sum += a[d] * b[d];
    return sum;
}

static void multiply(const struct product *p, double *to)
{
    if (multiply_by_blas && (double)p->m * (double)p->n * (double)p->k > PLAIN_LOOP_LIMIT &&
        (p->m | p->n | p->k) <= INT_MAX) {
        multiply_by_blas((int)p->m, (int)p->n, (int)p->k, p->a, p->b, to);
        return;
    }
    for (uint64_t i = 0; i < p->m; i++, to += p->n) {
        uint64_t j = 0;

        for (; j + 4 <= p->n; j += 4)
            multiply_by_four(p->a + i * p->k, p->b + j * p->k, p->k, to + j);
        for (; j < p->n; j++)
            to[j] = dot_product(p->a + i * p->k, p->b + j * p->k, p->k);
    }
}

static void compute_sums(const struct product *p, struct cell matrix)
{
    gather(p->judge->sample, GEMMD_ROLE_A, matrix, p->m, p->k, false, p->a);
    gather(p->judge->sample, GEMMD_ROLE_B, matrix, p->n, p->k, false, p->b);
    multiply(p, p->sums);
    if (has_zero_points(p->judge->sample, GEMMD_ROLE_A))
        gather(p->judge->sample, GEMMD_ROLE_A, matrix, p->m, p->k, true, p->a);
    if (has_zero_points(p->judge->sample, GEMMD_ROLE_B))
        gather(p->judge->sample, GEMMD_ROLE_B, matrix, p->n, p->k, true, p->b);
    for (uint64_t i = 0; i < p->m * p->k; i++)
        p->a[i] = fabs(p->a[i]);
    for (uint64_t i = 0; i < p->n * p->k; i++)
        p->b[i] = fabs(p->b[i]);
    multiply(p, p->magnitudes);
}

static bool has(const struct product *p, gemmd_role role)
{
    return p->judge->sample->images[role].before != NULL;
}

static struct estimate scaled_by(const struct product *p, gemmd_role scale, struct estimate x)
{
    if (!has(p, scale))
        return x;
    return estimate_product(
        p->precision, x,
        (struct estimate){value_or(p->judge->sample, scale, (struct cell){0}, 1), 0});
}

static void judge_estimate(const struct product *p, gemmd_role role, struct cell cell,
                           struct estimate x)
{
    judge_element(p->judge, role, cell, x.value, x.error);
}

static bool enters_as_ocp_fp8(const struct sample *sample, gemmd_role input)
{
    gemmd_type round_to = input_rounding(&sample->recipe.problem, input);
    bool is_as_stored = !round_to || round_to == GEMMD_F32 || round_to == GEMMD_F64;
    gemmd_type type = is_as_stored ? sample->images[input].type : round_to;

    return type == GEMMD_E4M3 || type == GEMMD_E5M2;
}

/* The share of a sum's magnitude that the rounding of integer weights may cost. Their errors have
 * mixed signs, so in a long sum they mostly cancel. */
static double weight_error_of(const gemmd_problem *problem)
{
    gemmd_type tokens =
        token_type_against(problem, GEMMD_ROLE_A) | token_type_against(problem, GEMMD_ROLE_B);

    if (!tokens)
        return 0;
    return (tokens == GEMMD_F16 ? F16_WEIGHT_ERROR : BF16_WEIGHT_ERROR) *
           fmin(1, 6 / sqrt((double)problem->k));
}

static struct estimate estimate_sum_at(const struct product *p, uint64_t at)
{
    const struct sample *sample = p->judge->sample;
    struct estimate sum = estimate_sum(p->precision, p->sums[at], p->magnitudes[at], p->k);

    if (sample->recipe.fill != FILL_INTEGERS && enters_as_ocp_fp8(sample, GEMMD_ROLE_A) &&
        enters_as_ocp_fp8(sample, GEMMD_ROLE_B))
        sum.error += FP8_SUM_ERROR * p->magnitudes[at];
    if (sample->recipe.fill != FILL_INTEGERS)
        sum.error += weight_error_of(&sample->recipe.problem) * p->magnitudes[at];
    return sum;
}

/* Also judges the aux output, where there is one. */
static struct estimate judge_pre_activation(const struct product *p, struct cell cell)
{
    struct estimate sum = estimate_sum_at(p, cell.row * p->n + cell.col);
    struct estimate t = before_activation(p->judge->sample, p->precision, cell, sum);

    if (p->judge->sample->images[GEMMD_ROLE_AUX].after)
        judge_estimate(p, GEMMD_ROLE_AUX, cell, scaled_by(p, GEMMD_ROLE_SCALE_AUX, t));
    return t;
}

static void judge_result(struct product *p, struct cell cell)
{
    const gemmd_problem *problem = &p->judge->sample->recipe.problem;
    struct cell up = {cell.row + p->m - problem->m, cell.col + p->n - problem->n, cell.batch,
                      cell.outer};
    struct estimate y =
        activated(p->judge->sample, p->precision, cell, judge_pre_activation(p, cell));
    double *gradient = p->gradient[problem->bias_axis == GEMMD_PER_ROW ? cell.row : cell.col];

    if (problem->activation_mode == GEMMD_GATED)
        y = estimate_product(p->precision, y, judge_pre_activation(p, up));
    if (isnan(y.value) || fabs(y.value) > p->amax.value)
        p->amax.value = fabs(y.value);
    p->amax.error = y.error > p->amax.error ? y.error : p->amax.error;

    struct estimate z = scaled_by(p, GEMMD_ROLE_SCALE_D, y);
    judge_estimate(p, GEMMD_ROLE_D, cell, z);
    gradient[0] += z.value;
    gradient[1] += fabs(z.value);
    gradient[2] += z.error;
}

static void judge_gradient(const struct product *p, struct cell matrix)
{
    const gemmd_problem *problem = &p->judge->sample->recipe.problem;
    bool per_row = problem->bias_axis == GEMMD_PER_ROW;

    for (uint64_t i = 0;
         has(p, GEMMD_ROLE_BIAS_GRADIENT) && i < (per_row ? problem->m : problem->n); i++) {
        const double *gradient = p->gradient[i];
        struct precision precision = {p->precision.step,
                                      gradient[2] ? 0 : p->precision.exact_below};
        struct estimate sum =
            estimate_sum(precision, gradient[0], gradient[1], per_row ? problem->n : problem->m);

        sum.error += gradient[2];
        judge_estimate(p, GEMMD_ROLE_BIAS_GRADIENT,
                       cell_of(per_row ? GEMMD_ROLE_A : GEMMD_ROLE_B, matrix, i, 0), sum);
    }
}

static void judge_stored_sums(const struct product *p, gemmd_role input, gemmd_role output,
                              struct cell matrix, uint64_t lines)
{
    const struct sample *sample = p->judge->sample;

    for (uint64_t line = 0; has(p, output) && line < lines; line++) {
        double sum = 0, magnitude = 0;

        for (uint64_t depth = 0; depth < sample->recipe.problem.k; depth++) {
            sum += image_get(&sample->images[input], cell_of(input, matrix, line, depth));
            magnitude +=
                fabs(image_get(&sample->images[input], cell_of(input, matrix, line, depth)));
        }
        judge_estimate(p, output, cell_of(input, matrix, line, 0),
                       estimate_sum(p->precision, sum, magnitude, sample->recipe.problem.k));
    }
}

static void judge_matrix(struct product *p, struct cell cell)
{
    const gemmd_problem *problem = &p->judge->sample->recipe.problem;

    compute_sums(p, cell);
    memset(p->gradient, 0, (p->m + p->n) * sizeof *p->gradient);
    for (cell.row = 0; cell.row < problem->m; cell.row++)
        for (cell.col = 0; cell.col < problem->n; cell.col++)
            judge_result(p, cell);
    judge_gradient(p, cell);
    judge_stored_sums(p, GEMMD_ROLE_A, GEMMD_ROLE_SUM_A, cell, p->m);
    judge_stored_sums(p, GEMMD_ROLE_B, GEMMD_ROLE_SUM_B, cell, p->n);
}

static void judge_real_matmul(const struct judge *judge)
{
    const struct image *a = &judge->sample->images[GEMMD_ROLE_A],
                       *b = &judge->sample->images[GEMMD_ROLE_B];
    struct product p = {judge, precision_of(judge->sample), a->counts.row, b->counts.col,
                        judge->sample->recipe.alpha == 0 ? 0 : a->counts.col};
    struct cell matrices = {1, 1, a->counts.batch, a->counts.outer}, matrix = {0};
    double *memory = calloc((p.m + p.n) * (p.k + 3) + 2 * p.m * p.n + 1, sizeof *memory);

    if (!memory) {
        reason_set(judge_fault(judge), "no memory to work out the answer");
        return;
    }
    p.a = memory;
    p.b = p.a + p.m * p.k;
    p.sums = p.b + p.n * p.k;
    p.magnitudes = p.sums + p.m * p.n;
    p.gradient = (double(*)[3])(p.magnitudes + p.m * p.n);
    do
        judge_matrix(&p, matrix);
    while (cell_advance(&matrix, matrices));
    if (has(&p, GEMMD_ROLE_AMAX_D))
        judge_estimate(&p, GEMMD_ROLE_AMAX_D, (struct cell){0}, p.amax);
    free(memory);
}

static bool has_anything_to_judge(const struct sample *sample)
{
    FOR_EACH_ROLE(role) {
        if (sample->images[role].after && cells_exist(sample->images[role].counts))
            return true;
    }
    return false;
}

static void judge_matmul(const struct judge *judge)
{
    gemmd_type type = judge->sample->images[GEMMD_ROLE_A].type;

    if (has_anything_to_judge(judge->sample))
        (number_component_type(type) == type ? judge_real_matmul : judge_complex_matmul)(judge);
}

static uint64_t roles_of_modes(const gemmd_problem *problem)
{
    return (problem->scale_a_mode ? ROLE(SCALE_A) : 0) |
           (problem->scale_b_mode ? ROLE(SCALE_B) : 0) |
           (problem->activation_mode == GEMMD_GRADIENT ? ROLE(AUX) : 0);
}

static bool is_fp8(gemmd_type type)
{
    return type >= GEMMD_E4M3 && type <= GEMMD_E5M2_FNUZ;
}

static gemmd_type default_bias_type(const gemmd_problem *problem)
{
    gemmd_type a = own_type(problem, GEMMD_ROLE_A), d = own_type(problem, GEMMD_ROLE_D);

    if (is_integer_product(problem))
        return GEMMD_I32;
    if (problem->compute_a == GEMMD_TF32 && !number_is_integer(a))
        return GEMMD_F32;
    if (is_fp8(a) && is_fp8(own_type(problem, GEMMD_ROLE_B)))
        return d == GEMMD_F32 || d == GEMMD_BF16 ? GEMMD_BF16 : GEMMD_F16;
    return d;
}

static gemmd_type default_scalar_type(const gemmd_problem *problem)
{
    gemmd_type a = own_type(problem, GEMMD_ROLE_A);

    if (is_integer_product(problem))
        return GEMMD_I32;
    return number_bits(a) >= 64 ? a : GEMMD_F32;
}

static gemmd_type default_scale_type_of(const gemmd_problem *problem, gemmd_role input)
{
    gemmd_type tokens = token_type_against(problem, input);

    if (tokens)
        return tokens;
    return default_scale_type(input == GEMMD_ROLE_A ? problem->scale_a_mode
                                                    : problem->scale_b_mode);
}

static gemmd_type default_type(const gemmd_problem *problem, gemmd_role role)
{
    switch (role) {
    case GEMMD_ROLE_A:
    case GEMMD_ROLE_B:
    case GEMMD_ROLE_D:
        return problem->type;
    case GEMMD_ROLE_C:
    case GEMMD_ROLE_AUX:
        return own_type(problem, GEMMD_ROLE_D);
    case GEMMD_ROLE_BIAS:
    case GEMMD_ROLE_BIAS_GRADIENT:
    case GEMMD_ROLE_SUM_A:
    case GEMMD_ROLE_SUM_B:
        return default_bias_type(problem);
    case GEMMD_ROLE_ALPHA:
    case GEMMD_ROLE_ALPHA_VECTOR:
    case GEMMD_ROLE_BETA:
        return default_scalar_type(problem);
    case GEMMD_ROLE_SCALE_A:
    case GEMMD_ROLE_ZERO_A:
        return problem->scale_a.type ? problem->scale_a.type
                                     : default_scale_type_of(problem, GEMMD_ROLE_A);
    case GEMMD_ROLE_SCALE_B:
    case GEMMD_ROLE_ZERO_B:
        return problem->scale_b.type ? problem->scale_b.type
                                     : default_scale_type_of(problem, GEMMD_ROLE_B);
    default:
        return GEMMD_F32;
    }
}

static void lay_out(struct image_draft *draft, const gemmd_problem *p, gemmd_role role)
{
    bool per_row = p->bias_axis == GEMMD_PER_ROW, gated = p->activation_mode == GEMMD_GATED;
    uint64_t m = gated && per_row ? 2 * p->m : p->m, n = gated && !per_row ? 2 * p->n : p->n;

    if (role == GEMMD_ROLE_A)
        lay_matrix(draft, m, p->k, p->trans_a);
    else if (role == GEMMD_ROLE_B)
        lay_matrix(draft, p->k, n, p->trans_b);
    else if (role == GEMMD_ROLE_C || role == GEMMD_ROLE_AUX)
        lay_matrix(draft, m, n, false);
    else if (role == GEMMD_ROLE_D)
        lay_matrix(draft, p->m, p->n, false);
    else if (role == GEMMD_ROLE_BIAS || role == GEMMD_ROLE_ALPHA_VECTOR)
        lay_vector(draft, per_row, m, n);
    else if (role == GEMMD_ROLE_BIAS_GRADIENT)
        lay_vector(draft, per_row, p->m, p->n);
    else if (role == GEMMD_ROLE_SUM_A || role == GEMMD_ROLE_SUM_B)
        lay_vector(draft, role == GEMMD_ROLE_SUM_A, m, n);
    else if (role == GEMMD_ROLE_SCALE_A || role == GEMMD_ROLE_ZERO_A)
        lay_scales(draft, p->scale_a_mode, m, p->k);
    else if (role == GEMMD_ROLE_SCALE_B || role == GEMMD_ROLE_ZERO_B)
        lay_scales(draft, p->scale_b_mode, n, p->k);
    else
        lay_single(draft);
}

/* Its self-test problems are in self_test_problems.c, since they go through many types. */
const struct reference_op reference_of_OP_MATMUL = {
    .required_roles = ROLE(A) | ROLE(B) | ROLE(D),
    .roles_of_modes = roles_of_modes,
    .result = GEMMD_ROLE_D,
    .replaced = GEMMD_ROLE_C,
    .default_order = GEMMD_COL_MAJOR,
    .default_type = default_type,
    .lay_out = lay_out,
    .judge = judge_matmul,
};
