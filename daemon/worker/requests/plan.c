#include "daemon/worker/requests/plan.h"

#include <stdlib.h>

#include "daemon/worker/client/state.h"
#include "proto/problem_wire.h"
#include "proto/words.h"

/* A group is ranked anew when its work has grown or shrunk by this factor. */
#define GROUP_DRIFT 1.25

static const union charge plan_charge = {.plans = 1, .objects = sizeof(struct plan)};

static void destroy_plan(struct object *object)
{
    account_refund(((struct plan *)object)->account, &plan_charge);
    worker.counters->plans--;
    free(object);
}

const struct object_class plan_class = {"plan", destroy_plan};

static bool is_constrained(const struct plan *plan)
{
    const struct target *target = &plan->catalogue.target;

    return target->forced_decompositions || target->forbidden_decompositions || target->max_blocks;
}

/* Ranking a large group takes longer than running it. What is remembered depends on earlier
 * requests, so a reproducible plan goes without. */
static struct choice choose_for_group(struct plan *plan, const struct call *call)
{
    struct group_choice now = {.flops = call_flops(call)}, *last = &plan->last_group_choice;
    struct choice choice;

    for (const struct call *member = call; member; member = member->next)
        now.members++;
    if (!plan->is_reproducible && last->members && now.flops <= GROUP_DRIFT * last->flops &&
        last->flops <= GROUP_DRIFT * now.flops && now.members <= 2 * last->members &&
        last->members <= 2 * now.members &&
        catalogue_estimate(&plan->catalogue, last->index, call, &choice) &&
        choice.estimate_ns <= 2 * last->estimate_ns)
        return choice;
    choice = choose(&(struct choice_cache){0}, &plan->catalogue, call);
    now.index = choice.index;
    now.estimate_ns = choice.estimate_ns;
    if (choice.index != NO_SOLUTION)
        *last = now;
    return choice;
}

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
                  is_constrained(plan) ? ", with this split_k, stream_k and compute_units" : "");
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
        *choice = choose_for_group(plan, call);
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
        (is_constrained(member) && (a->forced_decompositions != b->forced_decompositions ||
                                    a->forbidden_decompositions != b->forbidden_decompositions ||
                                    a->max_blocks != b->max_blocks)))
        return REFUSE(why, GEMMD_INVALID, "its plan has options that the request's plan lacks");
    return GEMMD_OK;
}

static gemmd_status take_wish(const char *name, gemmd_wish wish, enum k_decomposition decomposition,
                              struct constraints *constraints, struct reason *why)
{
    if (!word_name(&wish_words, wish))
        return REFUSE(why, GEMMD_UNSUPPORTED, "%s is %u but must be the constant for %s", name,
                      wish, word_choices(&wish_words).text);
    constraints->forced_decompositions |= wish == GEMMD_FORCED ? decomposition : 0;
    constraints->forbidden_decompositions |= wish == GEMMD_FORBIDDEN ? decomposition : 0;
    return GEMMD_OK;
}

static gemmd_status take_options(const Gemmd__CreatePlan *create, struct plan *plan,
                                 struct reason *why)
{
    struct constraints constraints = {.compute_units = create->compute_units};

    if (create->flags & ~GEMMD_PLAN_REPRODUCIBLE)
        return REFUSE(why, GEMMD_UNSUPPORTED,
                      "flags is %#x, which has bits that gemmd " GEMMD_RELEASE " lacks",
                      create->flags);
    TRY(take_wish("split_k", create->split_k, DECOMPOSITION_SPLIT_K, &constraints, why));
    TRY(take_wish("stream_k", create->stream_k, DECOMPOSITION_STREAM_K, &constraints, why));
    if (plan->problem.op != GEMMD_OP_MATMUL &&
        (create->split_k || create->stream_k || create->compute_units))
        return REFUSE(why, GEMMD_INVALID, "split_k, stream_k and compute_units are for a matmul");
    if (constraints.forced_decompositions == (DECOMPOSITION_SPLIT_K | DECOMPOSITION_STREAM_K))
        return REFUSE(why, GEMMD_INVALID, "split_k and stream_k cannot both be forced");
    plan->catalogue = catalogue_constrain(&worker.catalogue, constraints);
    plan->is_reproducible = create->flags & GEMMD_PLAN_REPRODUCIBLE;
    plan->follows_tuning = !plan->is_reproducible && !is_constrained(plan);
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
    struct plan draft = {.account = account, .pinned = -1};

    if (!create->problem)
        return REFUSE(why, GEMMD_INVALID, "a plan needs a problem");
    TRY(problem_from_wire(create->problem, &draft.problem, why));
    TRY(problem_check(&draft.problem, why));
    draft.expected_roles = problem_expected_roles(&draft.problem);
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
