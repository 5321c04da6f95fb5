#include "kernels/reference/judge.h"

static void judge_copy(const struct judge *judge)
{
    const struct image *x = &judge->sample->images[GEMMD_ROLE_X];

    for (struct cell cell = {0}; cell.col < x->counts.col; cell.col++)
        judge_element(judge, GEMMD_ROLE_Y, cell, image_get(x, cell), 0);
}

static gemmd_type default_type(const gemmd_problem *problem, gemmd_role role)
{
    (void)problem;
    (void)role;
    return GEMMD_BYTE;
}

static void lay_out(struct image_draft *draft, const gemmd_problem *p, gemmd_role role)
{
    (void)role;
    lay_vector(draft, false, 1, p->n);
}

static void adapt_self_test(struct recipe *recipe, unsigned number)
{
    (void)number;
    recipe->problem.type = 0;
    recipe->problem.m = 0;
}

const struct reference_op reference_of_OP_COPY = {
    .required_roles = ROLE(X) | ROLE(Y),
    .result = GEMMD_ROLE_Y,
    .replaced = GEMMD_ROLE_X,
    .default_order = GEMMD_ROW_MAJOR,
    .default_type = default_type,
    .lay_out = lay_out,
    .judge = judge_copy,
    .adapt_self_test = adapt_self_test,
};
