#include "client-lib/hipblaslt/plans.h"

#include <stdlib.h>

#include "client-lib/hipblaslt/log.h"
#include "proto/base/util.h"

struct cached_plan {
    struct cached_plan *next;
    gemmd_plan plan;
    struct plan_hints hints;
    gemmd_problem problem;
};

/* rocBLAS adds 1 to an index in an int32_t, and takes a low byte of 0 to mean that there is none.
 */
uint32_t solution_index(const char *name)
{
    uint64_t hash = 0;

    for (; *name; name++)
        hash = hash_mix(hash, (unsigned char)*name);

    uint32_t index = (uint32_t)(hash % INT32_MAX) + 1;
    if (index == INT32_MAX)
        return index - 1;
    return index & 0xff ? index : index + 1;
}

static gemmd_status find_solution(gemmd_plan plan, uint32_t index, const char **name)
{
    size_t rank = 0;

    do
        TRY(gemmd_plan_solution(plan, rank++, name));
    while (*name && solution_index(*name) != index);
    return GEMMD_OK;
}

/* Programs keep an algorithm for other sizes than they asked about, so it is only a hint. */
static gemmd_status pin(gemmd_conn conn, gemmd_plan_options *options, struct cached_plan *cached)
{
    gemmd_plan unpinned = cached->plan;
    gemmd_status status = find_solution(unpinned, cached->hints.solution, &options->solution);

    if (status == GEMMD_OK && !options->solution) {
        log_entry(LOG_HINTS, "hipblasLtMatmul",
                  "algorithm %u does not suit this problem, so the daemon chooses",
                  cached->hints.solution);
        return GEMMD_OK;
    }
    if (status == GEMMD_OK)
        status = gemmd_plan_create(conn, &cached->problem, options, &cached->plan);
    gemmd_plan_destroy(unpinned);
    return status;
}

static gemmd_status create_plan(gemmd_conn conn, struct cached_plan *cached)
{
    gemmd_wish cuts = cached->hints.has_uniform_sum_order ? GEMMD_FORBIDDEN : GEMMD_ALLOWED;
    gemmd_plan_options options = {sizeof options,
                                  .split_k = cuts == GEMMD_FORBIDDEN ? cuts : cached->hints.split_k,
                                  .stream_k = cuts, .compute_units = cached->hints.compute_units};

    TRY(gemmd_plan_create(conn, &cached->problem, &options, &cached->plan));
    return cached->hints.solution ? pin(conn, &options, cached) : GEMMD_OK;
}

static void drop_oldest(struct plan_cache *plans)
{
    struct cached_plan **link = &plans->newest;

    while ((*link)->next)
        link = &(*link)->next;
    gemmd_plan_destroy((*link)->plan);
    free(*link);
    *link = NULL;
    plans->count--;
}

static struct cached_plan *take(struct plan_cache *plans, const gemmd_problem *problem,
                                struct plan_hints hints)
{
    for (struct cached_plan **link = &plans->newest; *link; link = &(*link)->next) {
        struct cached_plan *cached = *link;

        if (memcmp(&cached->problem, problem, sizeof *problem) == 0 &&
            memcmp(&cached->hints, &hints, sizeof hints) == 0) {
            *link = cached->next;
            return cached;
        }
    }
    return NULL;
}

static gemmd_status make(struct plan_cache *plans, const gemmd_problem *problem,
                         struct plan_hints hints, struct cached_plan **made)
{
    if (plans->newest && plans->count == MAX_PLANS)
        drop_oldest(plans);
    if (!(*made = malloc(sizeof **made)))
        return FAIL(GEMMD_NO_MEMORY, "no memory for another plan");
    **made = (struct cached_plan){.hints = hints, .problem = *problem};

    gemmd_status status = create_plan(plans->conn, *made);
    if (status == GEMMD_OK)
        plans->count++;
    else
        free(*made);
    return status;
}

gemmd_status plans_get(struct plan_cache *plans, const gemmd_problem *problem,
                       struct plan_hints hints, gemmd_plan *plan)
{
    struct cached_plan *cached = take(plans, problem, hints);

    if (!cached)
        TRY(make(plans, problem, hints, &cached));
    cached->next = plans->newest;
    plans->newest = cached;
    *plan = cached->plan;
    return GEMMD_OK;
}

void plans_forget(struct plan_cache *plans)
{
    while (plans->newest) {
        struct cached_plan *cached = plans->newest;

        plans->newest = cached->next;
        free(cached);
    }
    *plans = (struct plan_cache){0};
}
