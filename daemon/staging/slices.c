#include "daemon/staging/slices.h"

/* Copies up to `most` products from `first` on into a group of their own, and returns the product
 * that follows them. */
static const struct call *copy_run(const struct call *first, size_t max_count,
                                   struct call *slice_calls)
{
    for (size_t i = 0; first && i < max_count; i++, first = first->next) {
        slice_calls[i] = *first;
        slice_calls[i].next = first->next && i + 1 < max_count ? &slice_calls[i + 1] : NULL;
    }
    return first;
}

static struct choice run_choice(const struct slices *slices, const struct catalogue *catalogue,
                                const struct call *run)
{
    struct choice choice = slice_choice(catalogue, slices->solution, run);

    choice.estimate_ns *= slices->correction;
    return choice;
}

static double run_ns(const struct slices *slices, const struct catalogue *catalogue,
                     const struct call *first, size_t length, struct call *slice_calls)
{
    copy_run(first, length, slice_calls);
    return run_choice(slices, catalogue, slice_calls).estimate_ns;
}

/* Doubles a run for as long as it is short enough, or its halves would waste the device apart. */
static size_t run_length(const struct slices *slices, const struct catalogue *catalogue,
                         const struct call *first, struct call *slice_calls)
{
    double ns = run_ns(slices, catalogue, first, 1, slice_calls);
    size_t length = 1;

    for (const struct call *rest; (rest = copy_run(first, length, slice_calls)); length *= 2) {
        double apart_ns = ns + run_ns(slices, catalogue, rest, length, slice_calls);

        ns = run_ns(slices, catalogue, first, 2 * length, slice_calls);
        if (ns > slices->max_ns && apart_ns <= SLICING_COST * ns)
            break;
    }
    return length;
}

static const struct call *next_product(const struct slices *slices, const struct call *group)
{
    while (group && group->member < slices->next_member)
        group = group->next;
    return group;
}

static void begin_run(struct slices *slices, const struct catalogue *catalogue,
                      const struct call *first, struct call *slice_calls, struct choice *choice)
{
    const struct call *rest =
        copy_run(first, run_length(slices, catalogue, first, slice_calls), slice_calls);

    slices->next_member = rest ? rest->member : GEMMD_MAX_GROUP;
    *choice = run_choice(slices, catalogue, slice_calls);
    slices->is_within_call = !slice_calls->next && choice->index != NO_SOLUTION &&
                             call_slices_plan(catalogue, slice_calls, *choice,
                                              (struct slice_goal){slices->max_ns}, &slices->call);
}

bool slices_take(struct slices *slices, const struct catalogue *catalogue, const struct call *group,
                 struct call *slice_calls, struct choice *choice)
{
    if (!slices->is_within_call)
        begin_run(slices, catalogue, next_product(slices, group), slice_calls, choice);
    if (slices->is_within_call)
        slices->is_within_call = call_slices_take(&slices->call, catalogue, slice_calls, choice);
    return slices->is_within_call || slices->next_member < GEMMD_MAX_GROUP;
}

static bool has_one_solution(struct slices slices, const struct catalogue *catalogue,
                             const struct call *group, struct call *slice_calls)
{
    struct choice choice;
    bool has_more;

    do
        has_more = slices_take(&slices, catalogue, group, slice_calls, &choice);
    while (has_more && choice.index == slices.solution);
    return choice.index == slices.solution;
}

static bool plan_group(const struct catalogue *catalogue, const struct call *group,
                       struct choice choice, double max_ns, struct slices *slices)
{
    struct choice predicted;

    if (!catalogue_estimate(catalogue, choice.index, group, &predicted))
        return false;
    *slices = (struct slices){choice.index, .max_ns = max_ns,
                              .correction = choice.estimate_ns / predicted.estimate_ns};
    return true;
}

static bool plan_call(const struct catalogue *catalogue, const struct call *call,
                      struct choice choice, struct slice_goal goal, struct slices *slices)
{
    *slices = (struct slices){.is_within_call = true, .next_member = GEMMD_MAX_GROUP};

    bool is_sliced = call_slices_plan(catalogue, call, choice, goal, &slices->call);
    slices->solution = slices->call.choice.index;
    return is_sliced;
}

bool slices_plan(const struct catalogue *catalogue, const struct call *call, struct choice choice,
                 struct slice_goal goal, bool keeps_solution, struct call *slice_calls,
                 struct slices *slices)
{
    if (choice.estimate_ns <= goal.max_ns ||
        !(call->next ? plan_group(catalogue, call, choice, goal.max_ns, slices)
                     : plan_call(catalogue, call, choice, goal, slices)))
        return false;
    return !keeps_solution || has_one_solution(*slices, catalogue, call, slice_calls);
}
