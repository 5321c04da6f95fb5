#include <float.h>
#include <math.h>

#include "kernels/reference/judge.h"
#include "kernels/reference/numbers.h"

/* What a row's sum may lose, in steps, however long the row. */
#define SUM_STEPS 8

#define FOR_EACH_COLUMN(cell, image) \
    for ((cell).col = 0; (cell).col < (image)->counts.col; (cell).col++)

static bool is_in_f64(const struct sample *sample)
{
    return sample->images[GEMMD_ROLE_X].type == GEMMD_F64;
}

static double step_of(const struct sample *sample)
{
    return is_in_f64(sample) ? F64_STEP : F32_STEP;
}

/* The sums are in f64. So for a row of f64, a long one loses more. */
static double sum_error_of(const struct sample *sample)
{
    double length = (double)sample->images[GEMMD_ROLE_X].counts.col;

    return step_of(sample) * (SUM_STEPS + (is_in_f64(sample) ? sqrt(length) : 0));
}

/* A result in f64 reaches the narrower floats by way of f32. */
static void judge_result(const struct judge *judge, gemmd_role role, struct cell cell,
                         double expected, double tolerance)
{
    if (is_in_f64(judge->sample) && number_bits(judge->sample->images[role].type) < 32)
        tolerance += F32_STEP * fabs(expected);
    judge_element(judge, role, cell, expected, tolerance);
}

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

void judge_softmax(const struct judge *judge)
{
    judge_rows(judge, judge_softmax_row);
}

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
    judge_result(judge, GEMMD_ROLE_Y, (struct cell){0}, largest, 0);
}
