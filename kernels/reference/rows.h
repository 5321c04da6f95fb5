/* What the references of the operations on rows share: their error bounds, and the loop over rows.
 */
#ifndef KERNELS_REFERENCE_ROWS_H
#define KERNELS_REFERENCE_ROWS_H

#include <float.h>
#include <math.h>

#include "kernels/reference/judge.h"
#include "kernels/reference/numbers.h"

/* What a row's sum may lose, in steps, however long the row. */
#define SUM_STEPS 8

#define FOR_EACH_COLUMN(cell, image) \
    for ((cell).col = 0; (cell).col < (image)->counts.col; (cell).col++)

static inline bool is_in_f64(const struct sample *sample)
{
    return sample->images[GEMMD_ROLE_X].type == GEMMD_F64;
}

static inline double step_of(const struct sample *sample)
{
    return is_in_f64(sample) ? F64_STEP : F32_STEP;
}

/* The sums are in f64. So for a row of f64, a long one loses more. */
static inline double sum_error_of(const struct sample *sample)
{
    double length = (double)sample->images[GEMMD_ROLE_X].counts.col;

    return step_of(sample) * (SUM_STEPS + (is_in_f64(sample) ? sqrt(length) : 0));
}

/* A result in f64 reaches the narrower floats by way of f32. */
static inline void judge_result(const struct judge *judge, gemmd_role role, struct cell cell,
                                double expected, double tolerance)
{
    if (is_in_f64(judge->sample) && number_bits(judge->sample->images[role].type) < 32)
        tolerance += F32_STEP * fabs(expected);
    judge_element(judge, role, cell, expected, tolerance);
}

static inline void judge_rows(const struct judge *judge,
                              void (*judge_row)(const struct judge *, struct cell))
{
    struct cell counts = judge->sample->images[GEMMD_ROLE_X].counts, row = {0};
    bool more = cells_exist(counts);

    for (counts.col = 1; more; more = cell_advance(&row, counts))
        judge_row(judge, row);
}

#endif
