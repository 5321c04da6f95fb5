#include "kernels/reference/rows.h"

static void judge_amax(const struct judge *judge)
{
    const struct image *x = &judge->sample->images[GEMMD_ROLE_X];
    struct cell cell = {0};
    double largest = 0;

    for (bool more = cells_exist(x->counts); more; more = cell_advance(&cell, x->counts))
        if (isnan(image_get(x, cell)) || fabs(image_get(x, cell)) > largest)
            largest = fabs(image_get(x, cell));
    judge_result(judge, GEMMD_ROLE_Y, (struct cell){0}, largest, 0);
}

static void lay_out(struct image_draft *draft, const gemmd_problem *p, gemmd_role role)
{
    if (role == GEMMD_ROLE_Y)
        lay_single(draft);
    else
        lay_matrix(draft, p->m, p->n, false);
}

const struct reference_op reference_of_OP_AMAX = {
    .required_roles = ROLE(X) | ROLE(Y),
    .result = GEMMD_ROLE_Y,
    .replaced = GEMMD_ROLE_X,
    .default_order = GEMMD_ROW_MAJOR,
    .lay_out = lay_out,
    .judge = judge_amax,
};
