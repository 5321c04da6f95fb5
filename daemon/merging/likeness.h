/* What products must have in common to be run as one. */
#ifndef DAEMON_LIKENESS_H
#define DAEMON_LIKENESS_H

#include "kernels/ops/call.h"

#define ROLE(name) ROLE_BIT(GEMMD_ROLE_##name)

/* In all but m, n and their operands. The second must be a single matrix. */
static inline bool computes_alike(const struct call *a, const struct call *b)
{
#define SETTING_DIFFERS(member, vocabulary, LIST)                                \
    || (SETTING_##member != SETTING_type && SETTING_##member != SETTING_order && \
        a->problem.member != b->problem.member)
    if (a->roles != b->roles PROBLEM_SETTING_LIST(SETTING_DIFFERS))
        return false;
#undef SETTING_DIFFERS
    for (unsigned i = 0; i < SCALAR_COUNT; i++)
        if (a->scalars[i] != b->scalars[i])
            return false;
    return a->problem.k == b->problem.k && b->problem.batch == 1 && b->problem.outer_batch == 1;
}

#endif
