/* A connection's plans for the problems that it met last. */
#ifndef HIPBLASLT_PLANS_H
#define HIPBLASLT_PLANS_H

#include <stdbool.h>

#include <gemmd/gemmd.h>

#define MAX_PLANS 256
#define MAX_RANKED_SOLUTIONS 256

/* All zeros leaves everything to the daemon. */
struct plan_hints {
    uint32_t solution; /* its solution_index(), to be used if it suits the problem */
    uint32_t compute_units, has_uniform_sum_order;
    gemmd_wish split_k; /* a uniform order of summation outranks it */
};

struct ranked_solutions {
    size_t count;
    uint32_t indices[MAX_RANKED_SOLUTIONS]; /* the one expected to be the fastest is first */
};

struct plan_cache {
    gemmd_conn conn;
    struct cached_plan *newest;
    size_t count;
};

/* Positive as an int32_t, and the same in every process. */
uint32_t solution_index(const char *name);

/* The plan lasts until MAX_PLANS others have been asked for. */
gemmd_status plans_get(struct plan_cache *plans, const gemmd_problem *problem,
                       struct plan_hints hints, gemmd_plan *plan);

/* For after the connection has ended. */
void plans_forget(struct plan_cache *plans);

#endif
