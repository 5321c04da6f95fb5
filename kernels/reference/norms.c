/* Layernorm, and RMS norm, which is the same without the mean. */
#include "kernels/reference/rows.h"

/* In long double, whose range holds the square of any f64. The mean is `first` + `offset`, so that
 * it has more bits than any element. */
struct statistics {
    long double first, offset, deviation, invvar;
};

static struct statistics row_statistics(const struct image *x, struct cell cell,
                                        const struct recipe *recipe)
{
    long double n = (long double)x->counts.col, sum = 0, squares = 0;
    struct statistics s = {0};

    if (recipe->problem.op == GEMMD_OP_LAYERNORM) {
        s.first = isfinite(image_get(x, cell)) ? image_get(x, cell) : 0;
        FOR_EACH_COLUMN(cell, x)
            sum += image_get(x, cell) - s.first;
        s.offset = sum / n;
    }
    FOR_EACH_COLUMN(cell, x) {
        long double centred = image_get(x, cell) - s.first - s.offset;

        squares += centred * centred;
    }
    s.deviation = sqrtl(squares / n);
    s.invvar = 1 / sqrtl(squares / n + recipe->epsilon);
    return s;
}

/* The mean that is subtracted may err by a share of the row's deviation, and by one rounding in
 * f64 where the row is narrower. So a row loses no more for lying far from zero. */
static double mean_error_of(const struct sample *sample, struct statistics s)
{
    if (sample->recipe.problem.op == GEMMD_OP_RMSNORM)
        return 0;
    return (double)(sum_error_of(sample) * s.deviation +
                    (is_in_f64(sample) ? 0 : DBL_EPSILON * fabsl(s.first + s.offset)));
}

static void judge_norm_row(const struct judge *judge, struct cell cell)
{
    const struct sample *sample = judge->sample;
    const struct image *images = sample->images, *x = &images[GEMMD_ROLE_X];
    struct statistics s = row_statistics(x, cell, &sample->recipe);
    double mean = (double)(s.first + s.offset), invvar = (double)s.invvar;
    double mean_error = mean_error_of(sample, s), step = step_of(sample);

    if (images[GEMMD_ROLE_MEAN].before)
        judge_result(judge, GEMMD_ROLE_MEAN, cell, mean, mean_error + step * fabs(mean));
    if (images[GEMMD_ROLE_INVVAR].before)
        judge_result(judge, GEMMD_ROLE_INVVAR, cell, invvar, invvar * sum_error_of(sample));
    FOR_EACH_COLUMN(cell, x) {
        double scale = invvar * value_or(sample, GEMMD_ROLE_GAMMA, cell, 1);
        double scaled = (double)((image_get(x, cell) - s.first - s.offset) * scale);
        double y = scaled + value_or(sample, GEMMD_ROLE_BIAS, cell, 0);

        judge_result(judge, GEMMD_ROLE_Y, cell, y,
                     mean_error * fabs(scale) + fabs(y) * step +
                         fabs(scaled) * (sum_error_of(sample) + 2 * step));
    }
}

static void judge_norm(const struct judge *judge)
{
    judge_rows(judge, judge_norm_row);
}

static bool is_statistic(gemmd_role role)
{
    return role == GEMMD_ROLE_MEAN || role == GEMMD_ROLE_INVVAR;
}

static gemmd_type default_type(const gemmd_problem *problem, gemmd_role role)
{
    if (!is_statistic(role))
        return problem->type;
    return own_type(problem, GEMMD_ROLE_X) == GEMMD_F64 ? GEMMD_F64 : GEMMD_F32;
}

static void lay_out(struct image_draft *draft, const gemmd_problem *p, gemmd_role role)
{
    if (role == GEMMD_ROLE_X || role == GEMMD_ROLE_Y)
        lay_matrix(draft, p->m, p->n, false);
    else
        lay_vector(draft, is_statistic(role), p->m, p->n);
}

static void adapt_self_test(struct recipe *recipe, unsigned number)
{
    (void)number;
    recipe->optional_roles = ROLE(GAMMA);
}

const struct reference_op reference_of_OP_LAYERNORM = {
    .required_roles = ROLE(X) | ROLE(Y),
    .result = GEMMD_ROLE_Y,
    .replaced = GEMMD_ROLE_X,
    .default_order = GEMMD_ROW_MAJOR,
    .default_type = default_type,
    .lay_out = lay_out,
    .judge = judge_norm,
    .adapt_self_test = adapt_self_test,
};

const struct reference_op reference_of_OP_RMSNORM = {
    .required_roles = ROLE(X) | ROLE(Y),
    .result = GEMMD_ROLE_Y,
    .replaced = GEMMD_ROLE_X,
    .default_order = GEMMD_ROW_MAJOR,
    .default_type = default_type,
    .lay_out = lay_out,
    .judge = judge_norm,
    .adapt_self_test = adapt_self_test,
};
