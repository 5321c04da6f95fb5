#include "daemon/worker/plan.h"

#include <stdlib.h>

#include "daemon/worker/worker.h"
#include "proto/words.h"

static void destroy_plan(struct object *object)
{
    worker.counters->plans--;
    free(object);
}

const struct object_class plan_class = {"plan", destroy_plan};

gemmd_status plan_choose(struct plan *plan, const struct call *call, bool is_group,
                         struct choice *choice, struct reason *why)
{
    if (plan->pinned < 0)
        *choice =
            choose(is_group ? &(struct choice_cache){0} : &plan->cache, &worker.catalogue, call);
    else if (!catalogue_price(&worker.catalogue, (unsigned)plan->pinned, call, choice))
        return REFUSE(why, GEMMD_UNSUPPORTED,
                      "the pinned solution %s does not take these types, sizes, alignments or "
                      "kinds of buffer",
                      worker.catalogue.solutions[plan->pinned]->name);
    return GEMMD_OK;
}

static gemmd_status pin(struct plan *plan, const char *solution, struct reason *why)
{
    struct choice choice;
    struct call call;

    plan->pinned = catalogue_find(&worker.catalogue, plan->problem.op, solution);
    if (plan->pinned < 0)
        return REFUSE(why, GEMMD_UNSUPPORTED, "this device has no solution for %s named \"%.80s\"",
                      word_name(&op_words, plan->problem.op), solution);
    call_imagine(&plan->problem, &call);
    return plan_choose(plan, &call, false, &choice, why);
}

gemmd_status plan_create(const gemmd_problem *problem, const char *solution, struct plan **plan,
                         struct reason *why)
{
    struct plan draft = {.problem = *problem, .pinned = -1};

    TRY(problem_check(&draft.problem, why));
    draft.expected_roles = problem_expected_roles(&draft.problem);
    if (*solution)
        TRY(pin(&draft, solution, why));
    *plan = malloc(sizeof draft);
    if (!*plan)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another plan");
    **plan = draft;
    object_init(&(*plan)->object, &plan_class);
    worker.counters->plans++;
    return GEMMD_OK;
}

unsigned plan_list_solutions(const struct plan *plan, const char *names[MAX_SOLUTIONS])
{
    struct choice ranking[MAX_SOLUTIONS];
    struct call call;

    call_imagine(&plan->problem, &call);

    unsigned count = catalogue_rank(&worker.catalogue, &call, ranking);
    for (unsigned i = 0; i < count; i++)
        names[i] = worker.catalogue.solutions[ranking[i].index]->name;
    return count;
}
