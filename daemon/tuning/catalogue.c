#include "daemon/tuning/catalogue.h"

#include <string.h>

gemmd_status catalogue_init(struct catalogue *catalogue, const struct device *device,
                            struct reason *why)
{
    *catalogue = (struct catalogue){.target = device->targets[0]};
    for (unsigned f = 0; f < device->family_count; f++) {
        const struct family *family = device->families[f];

        if (catalogue->count + family->solution_count > MAX_SOLUTIONS)
            return REFUSE(why, GEMMD_LIMIT, "there are more than %d solutions", MAX_SOLUTIONS);
        for (size_t i = 0; i < family->solution_count; i++)
            catalogue->solutions[catalogue->count++] = &family->solutions[i];
    }
    return GEMMD_OK;
}

int catalogue_find(const struct catalogue *catalogue, gemmd_op op, const char *name)
{
    for (unsigned i = 0; i < catalogue->count; i++)
        if (catalogue->solutions[i]->op == op && strcmp(catalogue->solutions[i]->name, name) == 0)
            return (int)i;
    return -1;
}

bool catalogue_price(const struct catalogue *catalogue, unsigned index, const struct call *call,
                     struct choice *choice)
{
    const struct solution *solution = catalogue->solutions[index];

    if (solution->op != call->problem.op ||
        (solution->supports && !solution->supports(solution, call)))
        return false;
    *choice = (struct choice){index, solution->estimate_ns(solution, call, &catalogue->target)};
    return true;
}

unsigned catalogue_rank(const struct catalogue *catalogue, const struct call *call,
                        struct choice ranking[MAX_SOLUTIONS])
{
    struct choice choice;
    unsigned count = 0;

    for (unsigned index = 0; index < catalogue->count; index++) {
        if (!catalogue_price(catalogue, index, call, &choice))
            continue;

        unsigned at = count++;
        for (; at > 0 && ranking[at - 1].estimate_ns > choice.estimate_ns; at--)
            ranking[at] = ranking[at - 1];
        ranking[at] = choice;
    }
    return count;
}
