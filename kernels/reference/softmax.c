#include "kernels/reference/rows.h"

/* Also raises *size to the largest term that goes into any visible logit. */
static double logit(const struct sample *sample, struct cell cell, double *size)
{
    const gemmd_problem *problem = &sample->recipe.problem;
    double mask = value_or(sample, GEMMD_ROLE_MASK, cell, 0);
    double scaled = sample->recipe.alpha * image_get(&sample->images[GEMMD_ROLE_X], cell);

    if (mask == -INFINITY ||
        (problem->masking == GEMMD_CAUSAL && cell.col + problem->m > cell.row + problem->n))
        return -INFINITY;
    if (isfinite(scaled) && (mask != 0 || sample->recipe.alpha != 1))
        *size = fmax(*size, fabs(scaled) + fabs(mask));
    return scaled + mask;
}

static void judge_softmax_row(const struct judge *judge, struct cell cell)
{
    const struct image *x = &judge->sample->images[GEMMD_ROLE_X];
    double largest = -INFINITY, sum = 0, size = 0;
    double tiny = is_in_f64(judge->sample) ? DBL_MIN : FLT_MIN;

    FOR_EACH_COLUMN(cell, x) {
        double value = logit(judge->sample, cell, &size);

        largest = isnan(value) || value > largest ? value : largest;
    }
    FOR_EACH_COLUMN(cell, x)
        sum += exp(logit(judge->sample, cell, &size) - largest);
    FOR_EACH_COLUMN(cell, x) {
        double own = logit(judge->sample, cell, &size), exponent = own - largest;
        double y = own == -INFINITY ? 0 : exp(exponent) / sum;
        /* An error in an exponent is a relative one in its power. GPUs flush tiny powers. */
        double steps = 2 * fabs(exponent) + 3 * size + 2 * log((double)x->counts.col);
        double error = steps * step_of(judge->sample) + 2 * sum_error_of(judge->sample);

        judge_result(judge, GEMMD_ROLE_Y, cell, y, y > 0 ? y * error + tiny : 0);
    }
}

static void judge_softmax(const struct judge *judge)
{
    judge_rows(judge, judge_softmax_row);
}

static void lay_out(struct image_draft *draft, const gemmd_problem *p, gemmd_role role)
{
    (void)role;
    lay_matrix(draft, p->m, p->n, false);
}

const struct reference_op reference_of_OP_SOFTMAX = {
    .required_roles = ROLE(X) | ROLE(Y),
    .result = GEMMD_ROLE_Y,
    .replaced = GEMMD_ROLE_X,
    .default_order = GEMMD_ROW_MAJOR,
    .lay_out = lay_out,
    .judge = judge_softmax,
};
