/* A connection's plans for the problems that it met last. */
#ifndef HIPBLASLT_PLANS_H
#define HIPBLASLT_PLANS_H

#include <stdbool.h>

#include <gemmd/gemmd.h>

/* All zeros leaves everything to the daemon. */
struct plan_hints {
    uint32_t solution; /* its solution_number(), to be used if it suits the problem */
    uint32_t compute_units, has_uniform_sum_order;
};

struct plan_cache {
    gemmd_conn conn;
    struct cached_plan *newest;
    size_t count;
};

/* Positive as an int32_t, and the same in every process. */
uint32_t solution_number(const char *name);

/* The plan lasts until the next call. */
gemmd_status plans_get(struct plan_cache *plans, const gemmd_problem *problem,
                       struct plan_hints hints, gemmd_plan *plan);

/* For after the connection has ended. */
void plans_forget(struct plan_cache *plans);

#endif
