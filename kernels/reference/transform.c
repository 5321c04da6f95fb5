#include <math.h>

#include "kernels/reference/judge.h"

static void judge_cell(const struct judge *judge, struct cell cell)
{
    const struct sample *sample = judge->sample;
    const struct recipe *recipe = &sample->recipe;
    double alpha = recipe->alpha * value_or(sample, GEMMD_ROLE_ALPHA, cell, 1);
    double beta = recipe->beta * value_or(sample, GEMMD_ROLE_BETA, cell, 1);
    double a = alpha ? alpha * image_get(&sample->images[GEMMD_ROLE_A], cell) *
                           scale_of(sample, GEMMD_ROLE_SCALE_A, cell)
                     : 0;
    double b = beta ? beta * image_get(&sample->images[GEMMD_ROLE_B], cell) : 0;
    gemmd_type type = sample->images[GEMMD_ROLE_D].type;
    /* A conversion is rounded once. Other results may reach the narrower floats by way of f32. */
    double step = type == GEMMD_F64 || type == GEMMD_I32 || type == GEMMD_I8 ? F64_STEP : F32_STEP;
    bool is_conversion =
        alpha == 1 && beta == 0 && ((float)a == a || !sample->images[GEMMD_ROLE_SCALE_A].before);

    judge_element(judge, GEMMD_ROLE_D, cell, a + b,
                  is_conversion ? 0 : 2 * step * (fabs(a) + fabs(b)));
}

void judge_transform(const struct judge *judge)
{
    const struct image *d = &judge->sample->images[GEMMD_ROLE_D];
    struct cell cell = {0};

    for (bool more = cells_exist(d->padded); more; more = cell_advance(&cell, d->padded)) {
        if (cell.row < d->counts.row && cell.col < d->counts.col)
            judge_cell(judge, cell);
        else
            judge_element(judge, GEMMD_ROLE_D, cell, 0, 0);
    }
}
