#include <float.h>
#include <math.h>

#include "kernels/reference/judge.h"

/* What a row's sum may lose, in steps, however long the row. */
#define SUM_STEPS 8

#define FOR_EACH_COLUMN(cell, image) \
    for ((cell).col = 0; (cell).col < (image)->counts.col; (cell).col++)

static void judge_rows(const struct judge *judge,
                       void (*judge_row)(const struct judge *, struct cell))
{
    struct cell counts = judge->sample->images[GEMMD_ROLE_X].counts, row = {0};
    bool more = cells_exist(counts);

    for (counts.col = 1; more; more = cell_advance(&row, counts))
        judge_row(judge, row);
}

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
        double steps =
            2 * fabs(exponent) + 3 * size + 2 * log((double)x->counts.col) + 2 * SUM_STEPS;

        judge_element(judge, GEMMD_ROLE_Y, cell, y, y > 0 ? y * steps * F32_STEP + FLT_MIN : 0);
    }
}

void judge_softmax(const struct judge *judge)
{
    judge_rows(judge, judge_softmax_row);
}

struct statistics {
    double mean, mean_error, invvar, invvar_relative_error;
};

static struct statistics row_statistics(const struct image *x, struct cell cell,
                                        const struct recipe *recipe)
{
    double n = (double)x->counts.col, sum = 0, magnitude = 0, squares = 0;

    FOR_EACH_COLUMN(cell, x) {
        sum += image_get(x, cell);
        magnitude += fabs(image_get(x, cell));
    }
    if (recipe->problem.op == GEMMD_OP_RMSNORM)
        sum = magnitude = 0;
    FOR_EACH_COLUMN(cell, x)
        squares += pow(image_get(x, cell) - sum / n, 2);

    struct statistics s = {sum / n, SUM_STEPS * F32_STEP * magnitude / n,
                           1 / sqrt(squares / n + recipe->epsilon), 0};
    /* Centring on a mean that is off by e adds e^2 to the variance. */
    s.invvar_relative_error = SUM_STEPS * F32_STEP + pow(s.mean_error * s.invvar, 2);
    return s;
}

static void judge_norm_row(const struct judge *judge, struct cell cell)
{
    const struct image *images = judge->sample->images, *x = &images[GEMMD_ROLE_X];

    struct statistics s = row_statistics(x, cell, &judge->sample->recipe);

    if (images[GEMMD_ROLE_MEAN].before)
        judge_element(judge, GEMMD_ROLE_MEAN, cell, s.mean, s.mean_error);
    if (images[GEMMD_ROLE_INVVAR].before)
        judge_element(judge, GEMMD_ROLE_INVVAR, cell, s.invvar, s.invvar * s.invvar_relative_error);
    FOR_EACH_COLUMN(cell, x) {
        double scale = s.invvar * value_or(judge->sample, GEMMD_ROLE_GAMMA, cell, 1);
        double scaled = (image_get(x, cell) - s.mean) * scale;
        double y = scaled + value_or(judge->sample, GEMMD_ROLE_BIAS, cell, 0);

        judge_element(judge, GEMMD_ROLE_Y, cell, y,
                      s.mean_error * fabs(scale) + fabs(y) * F32_STEP +
                          fabs(scaled) * (s.invvar_relative_error + 2 * F32_STEP));
    }
}

void judge_norm(const struct judge *judge)
{
    judge_rows(judge, judge_norm_row);
}

void judge_amax(const struct judge *judge)
{
    const struct image *x = &judge->sample->images[GEMMD_ROLE_X];
    struct cell cell = {0};
    double largest = 0;

    for (bool more = cells_exist(x->counts); more; more = cell_advance(&cell, x->counts))
        if (isnan(image_get(x, cell)) || fabs(image_get(x, cell)) > largest)
            largest = fabs(image_get(x, cell));
    judge_element(judge, GEMMD_ROLE_Y, (struct cell){0}, largest, 0);
}
