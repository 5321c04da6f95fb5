#ifndef DAEMON_PLAN_H
#define DAEMON_PLAN_H

#include "daemon/tuning/choice_cache.h"
#include "daemon/worker/client.h"

struct plan {
    struct object object;
    gemmd_problem problem; /* checked */
    uint64_t expected_roles;
    int pinned;                /* an index in the catalogue, or -1 */
    struct choice_cache cache; /* the engine's */
};

extern const struct object_class plan_class;

/* An empty `solution` pins none. */
gemmd_status plan_create(const gemmd_problem *problem, const char *solution, struct plan **plan,
                         struct reason *why);

/* The names of the solutions that suit the plan, best first. Returns how many. */
unsigned plan_list_solutions(const struct plan *plan, const char *names[MAX_SOLUTIONS]);

/* A group's calls may be of other plans, so nothing is remembered about them. */
gemmd_status plan_choose(struct plan *plan, const struct call *call, bool is_group,
                         struct choice *choice, struct reason *why);

#endif
