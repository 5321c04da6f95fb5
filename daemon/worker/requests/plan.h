#ifndef DAEMON_PLAN_H
#define DAEMON_PLAN_H

#include "daemon/staging/slices.h"
#include "daemon/tuning/choice_cache.h"
#include "daemon/tuning/problems.h"
#include "daemon/worker/client/client.h"

/* The solution of a plan's last group, which serves again for groups of about that size. */
struct group_choice {
    size_t members;
    double flops, estimate_ns;
    unsigned index;
};

struct plan {
    struct object object;
    struct account *account;
    gemmd_problem problem; /* checked */
    uint64_t expected_roles;
    int pinned;                 /* an index in the catalogue, or -1 */
    struct catalogue catalogue; /* under its constraints */
    bool is_reproducible, follows_tuning;

    /* The engine's. */
    struct problem_memo last_problem;
    struct choice_cache cache; /* if it does not follow tuning, or else for CU-limited graphs */
    struct group_choice last_group_choice;
    struct slice_memo last_slice_choice;
};

extern const struct object_class plan_class;

gemmd_status plan_create(struct account *account, const Gemmd__CreatePlan *create,
                         struct plan **plan, struct reason *why);

/* Unless the call is a group's, the plan's memo must hold its problem. */
gemmd_status plan_choose(struct plan *plan, const struct call *call, bool is_group,
                         struct choice *choice, struct reason *why);

static inline bool plan_keeps_its_solution(const struct plan *plan)
{
    return plan->pinned >= 0 || plan->catalogue.target.forced_cuts;
}

/* A group runs as its first plan says, so a later member's must ask nothing else. */
gemmd_status plan_check_member(const struct plan *first, const struct plan *member,
                               struct reason *why);

#endif
