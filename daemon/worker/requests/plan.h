#ifndef DAEMON_PLAN_H
#define DAEMON_PLAN_H

#include "daemon/staging/slices.h"
#include "daemon/tuning/choice_cache.h"
#include "daemon/tuning/problems.h"
#include "daemon/worker/client/client.h"
#include "kernels/choice/group_choice.h"

struct plan {
    struct object object;
    uint64_t serial;         /* no other plan of this worker has had it */
    struct account *account; /* of its user, who is charged for it */
    gemmd_problem problem;   /* checked */
    uint64_t expected_roles; /* a bit for each operand that the problem takes */
    struct planned_shapes shapes;
    int pinned;                 /* the index of the solution that the client named, or -1 */
    struct catalogue catalogue; /* the device's solutions, under this plan's constraints */
    bool is_reproducible;       /* its results must not depend on tuning or on other clients */
    bool follows_tuning;        /* it is neither reproducible nor constrained */

    /* The engine's. Each remembers a search, so that the plan's next request can skip it. */
    struct problem_lookup last_problem; /* where its last call is in the cache of problems */
    /* Its own choices if it does not follow tuning, or else those for fewer compute units. */
    struct choice_cache cache;
    struct group_choice last_group_choice;
    struct last_slice_choice
        last_slice_choice; /* the solution that last ran a long request's slices */
};

extern const struct object_class plan_class;

gemmd_status plan_create(struct account *account, const Gemmd__CreatePlan *create,
                         struct plan **plan, struct reason *why);

/* Unless the call is a group's, plan->last_problem must be its problem. */
gemmd_status plan_choose(struct plan *plan, const struct call *call, bool is_group,
                         struct choice *choice, struct reason *why);

/* Whether its slices and staged pieces must all run the solution that was chosen for the whole. */
static inline bool plan_keeps_its_solution(const struct plan *plan)
{
    return plan->pinned >= 0 || plan->catalogue.target.forced_decompositions;
}

/* A group runs as its first plan says, so a later member's must ask nothing else. */
gemmd_status plan_check_member(const struct plan *first, const struct plan *member,
                               struct reason *why);

#endif
