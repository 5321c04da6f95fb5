#include "daemon/merging/merge.h"

#include <math.h>

#include "daemon/tuning/choice_cache.h"
#include "daemon/tuning/ranking.h"

/* What the host takes to launch a kernel with its mark, to upload a list of products, and to
 * describe each of them. A small product costs the longer of this and its time on the device. */
#define LAUNCH_NS 6000.0
#define UPLOAD_NS 5000.0
#define LISTING_NS 2000.0

/* Each of a stack's two copies. */
#define COPY_NS 3000.0

/* A longer product gains nothing from a shared launch. */
#define LONGEST_GROUPED_NS 12000.0

#define KEPT_CHOICES 256

_Static_assert(MOST_MERGED <= COUNT_OF(((struct stack *)0)->members), "a stack takes them all");

static double alone_ns(const struct offer *offers, uint32_t members)
{
    double ns = 0;

    for (; members; members &= members - 1)
        ns += fmax(offers[__builtin_ctz(members)].estimate_ns, LAUNCH_NS);
    return ns;
}

/* Ranking takes longer than these products do, so a choice is kept for all that hash alike. Each is
 * asked whether it can run it, and priced too unless it has a key, which settles the price. Only a
 * bunch may have none. */
static struct choice choose_by_hash(const struct catalogue *catalogue, const struct call *call,
                                    const struct problem_key *key, uint64_t hash)
{
    static struct kept {
        uint64_t hash;
        struct choice choice;
    } all_kept[KEPT_CHOICES];
    struct kept *kept = &all_kept[hash % KEPT_CHOICES];
    const struct choice none = {NO_SOLUTION, INFINITY};
    struct ranking ranking;
    struct choice choice;

    if (kept->hash == hash && kept->choice.index == NO_SOLUTION && call->scatter)
        return none;
    if (kept->hash == hash && kept->choice.index != NO_SOLUTION) {
        if (key && catalogue_supports(catalogue, kept->choice.index, call))
            return kept->choice;
        if (!key && catalogue_price(catalogue, kept->choice.index, call, &choice))
            return choice;
    }
    ranking_make(catalogue, call, key, &ranking);
    choice = ranking.count ? (struct choice){ranking.ranks[0].index, ranking.ranks[0].predicted_ns}
                           : none;
    *kept = (struct kept){hash, choice};
    return choice;
}

static struct choice choose_for_one(const struct catalogue *catalogue, const struct call *call)
{
    struct problem_key key;

    key_of_call(call, &key);
    return choose_by_hash(catalogue, call, &key,
                          hash_mix(key_hash(&key), results_generation(key_kin_hash(&key))));
}

static bool plan_stack(const struct catalogue *catalogue, const struct offer *offers,
                       unsigned count, gemmd_role weights, uint64_t area, struct merge *merge)
{
    struct stack stack;

    if (!stack_begin(&stack, offers->call, weights, MERGE_AREA_BYTES))
        return false;
    merge->members = 1;
    for (unsigned i = 1; i < count; i++)
        merge->members |= (uint32_t)(offers[i].call && stack_add(&stack, offers[i].call)) << i;
    if (stack.count < 2)
        return false;
    stack_finish(&stack, area, &merge->whole, &merge->before, &merge->after);
    merge->is_stacked = true;
    merge->call = &merge->whole;
    merge->choice = choose_for_one(catalogue, &merge->whole);
    merge->choice.estimate_ns += 2 * COPY_NS;
    return merge->choice.estimate_ns < alone_ns(offers, merge->members);
}

static bool plan_bunch(const struct catalogue *catalogue, const struct offer *offers,
                       unsigned count, struct merge *merge)
{
    struct bunch bunch;

    if (offers->estimate_ns > LONGEST_GROUPED_NS || !bunch_begin(&bunch, offers->call))
        return false;
    merge->members = 1;
    for (unsigned i = 1; i < count; i++)
        merge->members |= (uint32_t)(offers[i].call && bunch_add(&bunch, offers[i].call)) << i;
    if (bunch.count < 2)
        return false;
    bunch_finish(&bunch, &merge->whole, &merge->scatter);
    merge->is_stacked = false;
    merge->call = &merge->whole;
    merge->choice = choose_for_one(catalogue, &merge->whole);
    return merge->choice.estimate_ns < alone_ns(offers, merge->members);
}

static bool suits_a_group(const struct offer *offer, const struct call *first)
{
    return offer->call && offer->estimate_ns <= LONGEST_GROUPED_NS &&
           arithmetic_of(&offer->call->problem) == arithmetic_of(&first->problem);
}

/* Groups of about as many products of about these sizes, and of the same kinds, hash alike. */
static uint64_t link_group(const struct offer *offers, uint32_t members)
{
    uint64_t kinds = 0, most_side = 0;
    const struct call *next = NULL;

    for (int i = MOST_MERGED - 1; i >= 0; i--) {
        struct call *call = members >> i & 1 ? offers[i].call : NULL;

        if (!call)
            continue;
        call->next = next;
        next = call;
        kinds |=
            UINT64_C(1) << hash_mix(call->roles, call->operands[GEMMD_ROLE_A].tensor.type) % 64;
        most_side = max_u64(most_side, min_u64(call->problem.m, call->problem.n));
    }
    return hash_mix(hash_mix(hash_mix(kinds, (uint64_t)ilogb(call_flops(next) + 1)),
                             (uint64_t)ilogb((double)most_side + 1)),
                    (uint64_t)ilogb(__builtin_popcount(members)));
}

static bool plan_group(const struct catalogue *catalogue, const struct offer *offers,
                       unsigned count, struct merge *merge)
{
    merge->members = 0;
    for (unsigned i = 0; i < count; i++)
        merge->members |= (uint32_t)suits_a_group(&offers[i], offers->call) << i;

    double limit_ns = alone_ns(offers, merge->members);
    if (!(merge->members & 1) ||
        LAUNCH_NS + UPLOAD_NS + LISTING_NS * __builtin_popcount(merge->members) >= limit_ns)
        return false;
    merge->is_stacked = false;
    merge->call = offers->call;
    merge->choice =
        choose_by_hash(catalogue, merge->call, NULL, link_group(offers, merge->members));
    if (merge->choice.estimate_ns < limit_ns)
        return true;
    for (unsigned i = 0; i < count; i++)
        if (offers[i].call)
            offers[i].call->next = NULL;
    return false;
}

bool merge_plan(const struct catalogue *catalogue, const struct offer *offers, unsigned count,
                uint64_t area, struct merge *merge)
{
    return count > 1 && offers->call &&
           (plan_stack(catalogue, offers, count, GEMMD_ROLE_A, area, merge) ||
            plan_stack(catalogue, offers, count, GEMMD_ROLE_B, area, merge) ||
            plan_bunch(catalogue, offers, count, merge) ||
            plan_group(catalogue, offers, count, merge));
}

static const struct family *copier_of(const struct device *device)
{
    for (unsigned i = 0; i < device->family_count; i++)
        if (device->families[i]->copy_lines && device->families[i] != &portable_family)
            return device->families[i];
    return &portable_family;
}

void merge_lower(const struct merge *merge, const struct device *device,
                 const struct catalogue *catalogue, unsigned lane, struct steps *steps)
{
    const struct solution *solution = catalogue->solutions[merge->choice.index];
    const struct target *target = &device->targets[lane];
    const struct family *copier = merge->is_stacked ? copier_of(device) : NULL;

    if (copier)
        copier->copy_lines(&merge->before, target, steps);
    solution->lower(solution, merge->call, target, steps);
    if (copier)
        copier->copy_lines(&merge->after, target, steps);
}
