#include "daemon/worker/requests/plan.h"

#include <stdlib.h>

#include "daemon/worker/client/state.h"
#include "proto/problem_wire.h"
#include "proto/words.h"

static const union charge plan_charge = {.plans = 1, .objects = sizeof(struct plan)};

static void destroy_plan(struct object *object)
{
    account_refund(((struct plan *)object)->account, &plan_charge);
    worker.counters->plans--;
    free(object);
}

const struct object_class plan_class = {"plan", destroy_plan};

static gemmd_status estimate_pinned(const struct plan *plan, const struct call *call,
                                    struct choice *choice, struct reason *why)
{
    if (catalogue_estimate(&plan->catalogue, (unsigned)plan->pinned, call, choice))
        return GEMMD_OK;
    if (catalogue_is_off(&plan->catalogue, (unsigned)plan->pinned))
        return REFUSE(why, GEMMD_UNSUPPORTED,
                      "the pinned solution %s is switched off, since it failed a check",
                      plan->catalogue.solutions[plan->pinned]->name);
    return REFUSE(why, GEMMD_UNSUPPORTED,
                  "the pinned solution %s does not take these types, sizes, alignments or "
                  "kinds of buffer%s",
                  plan->catalogue.solutions[plan->pinned]->name,
                  catalogue_is_constrained(&plan->catalogue)
                      ? ", with this split_k, stream_k and compute_units"
                      : "");
}

static gemmd_status refuse_for_no_solution(const struct plan *plan, struct reason *why)
{
    unsigned forced = plan->catalogue.target.forced_decompositions;

    if (!forced)
        return REFUSE(why, GEMMD_UNSUPPORTED, "no solution of this device runs this problem");
    return REFUSE(why, GEMMD_UNSUPPORTED,
                  "%s is forced, but no solution of this device cuts this problem's k so",
                  forced & DECOMPOSITION_STREAM_K ? "stream_k" : "split_k");
}

gemmd_status plan_choose(struct plan *plan, const struct call *call, bool is_group,
                         struct choice *choice, struct reason *why)
{
    if (plan->pinned >= 0)
        return estimate_pinned(plan, call, choice, why);
    if (is_group)
        *choice = choose_for_group(&plan->catalogue, call, plan->is_reproducible,
                                   &plan->last_group_choice);
    else if (plan->last_problem.ref.serial && plan->follows_tuning)
        *choice = problems_choose(&plan->last_problem, call);
    else
        *choice = choose(&plan->cache, &plan->catalogue, call);
    return choice->index == NO_SOLUTION ? refuse_for_no_solution(plan, why) : GEMMD_OK;
}

gemmd_status plan_check_member(const struct plan *first, const struct plan *member,
                               struct reason *why)
{
    const struct target *a = &first->catalogue.target, *b = &member->catalogue.target;

    if (member->pinned >= 0 && member->pinned != first->pinned)
        return REFUSE(why, GEMMD_INVALID,
                      "its plan pins a solution that the request's plan does not");
    if ((member->is_reproducible && !first->is_reproducible) ||
        (catalogue_is_constrained(&member->catalogue) &&
         (a->forced_decompositions != b->forced_decompositions ||
          a->forbidden_decompositions != b->forbidden_decompositions ||
          a->max_blocks != b->max_blocks)))
        return REFUSE(why, GEMMD_INVALID, "its plan has options that the request's plan lacks");
    return GEMMD_OK;
}

static gemmd_status take_options(const Gemmd__CreatePlan *create, struct plan *plan,
                                 struct reason *why)
{
    struct constraints constraints;

    TRY(constraints_of_options(plan->problem.op, create->flags, create->split_k, create->stream_k,
                               create->compute_units, &constraints, why));
    plan->catalogue = catalogue_constrain(&worker.catalogue, constraints);
    plan->is_reproducible = create->flags & GEMMD_PLAN_REPRODUCIBLE;
    plan->follows_tuning = !plan->is_reproducible && !catalogue_is_constrained(&plan->catalogue);
    return GEMMD_OK;
}

static gemmd_status pin(struct plan *plan, const char *solution, struct reason *why)
{
    plan->pinned = catalogue_find(&worker.catalogue, plan->problem.op, solution);
    if (plan->pinned < 0)
        return REFUSE(why, GEMMD_UNSUPPORTED, "this device has no solution for %s named \"%.80s\"",
                      word_name(&op_words, plan->problem.op), solution);
    return GEMMD_OK;
}

/* What can be refused now is, rather than at the first request. */
static gemmd_status check_pinned_or_forced(struct plan *plan, struct reason *why)
{
    struct choice choice;
    struct call call;

    if (plan->pinned < 0 && !plan->catalogue.target.forced_decompositions)
        return GEMMD_OK;
    call_for_ranking(&plan->problem, &call);
    return plan_choose(plan, &call, false, &choice, why);
}

gemmd_status plan_create(struct account *account, const Gemmd__CreatePlan *create,
                         struct plan **plan, struct reason *why)
{
    static _Atomic uint64_t last_serial;
    struct plan draft = {.serial = ++last_serial, .account = account, .pinned = -1};

    if (!create->problem)
        return REFUSE(why, GEMMD_INVALID, "a plan needs a problem");
    TRY(problem_from_wire(create->problem, &draft.problem, why));
    TRY(problem_check(&draft.problem, why));
    draft.expected_roles = problem_expected_roles(&draft.problem);
    planned_shapes_make(&draft.problem, &draft.shapes);
    TRY(take_options(create, &draft, why));
    if (*create->solution)
        TRY(pin(&draft, create->solution, why));
    TRY(check_pinned_or_forced(&draft, why));
    TRY(account_charge(account, &plan_charge, why));
    *plan = malloc(sizeof draft);
    if (!*plan) {
        account_refund(account, &plan_charge);
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another plan");
    }
    **plan = draft;
    object_init(&(*plan)->object, &plan_class);
    worker.counters->plans++;
    return GEMMD_OK;
}
