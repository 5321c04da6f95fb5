#include <math.h>

#include "kernels/reference/judge.h"
#include "kernels/reference/numbers.h"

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
    double step = type == GEMMD_F64 || number_is_integer(type) ? F64_STEP : F32_STEP;
    bool is_conversion =
        alpha == 1 && beta == 0 && ((float)a == a || !sample->images[GEMMD_ROLE_SCALE_A].before);

    judge_element(judge, GEMMD_ROLE_D, cell, a + b,
                  is_conversion ? 0 : 2 * step * (fabs(a) + fabs(b)));
}

static void judge_transform(const struct judge *judge)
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

static uint64_t roles_of_modes(const gemmd_problem *problem)
{
    return problem->scale_a_mode ? ROLE(SCALE_A) : 0;
}

static gemmd_type default_type(const gemmd_problem *problem, gemmd_role role)
{
    if (role == GEMMD_ROLE_SCALE_A)
        return default_scale_type(problem->scale_a_mode);
    return role == GEMMD_ROLE_ALPHA || role == GEMMD_ROLE_BETA ? GEMMD_F32 : problem->type;
}

static void lay_out(struct image_draft *draft, const gemmd_problem *p, gemmd_role role)
{
    if (role == GEMMD_ROLE_A)
        lay_matrix(draft, p->m, p->n, p->trans_a);
    else if (role == GEMMD_ROLE_B)
        lay_matrix(draft, p->m, p->n, p->trans_b);
    else if (role == GEMMD_ROLE_D)
        lay_matrix(draft, p->m, p->n, false);
    else if (role == GEMMD_ROLE_SCALE_A)
        lay_scales(draft, p->scale_a_mode, p->m, p->n);
    else
        lay_single(draft);
}

static void adapt_self_test(struct recipe *recipe, unsigned number)
{
    recipe->problem.trans_a = number % 3 == 0;
}

const struct reference_op reference_of_OP_TRANSFORM = {
    .required_roles = ROLE(A) | ROLE(D),
    .roles_of_modes = roles_of_modes,
    .result = GEMMD_ROLE_D,
    .replaced = GEMMD_ROLE_A,
    .default_order = GEMMD_COL_MAJOR,
    .default_type = default_type,
    .lay_out = lay_out,
    .judge = judge_transform,
    .adapt_self_test = adapt_self_test,
};
