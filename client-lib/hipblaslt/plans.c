#include "client-lib/hipblaslt/plans.h"

#include <stdlib.h>

#include "client-lib/hipblaslt/log.h"
#include "proto/base/util.h"

#define MAX_PLANS 256

struct kept_plan {
    struct kept_plan *next;
    gemmd_plan plan;
    struct wishes wishes;
    gemmd_problem problem;
};

uint32_t solution_number(const char *name)
{
    uint64_t hash = 0;

    for (; *name; name++)
        hash = hash_mix(hash, (unsigned char)*name);
    return (uint32_t)(hash % INT32_MAX) + 1;
}

static gemmd_status find_solution(gemmd_plan plan, uint32_t number, const char **name)
{
    size_t rank = 0;

    do
        TRY(gemmd_plan_solution(plan, rank++, name));
    while (*name && solution_number(*name) != number);
    return GEMMD_OK;
}

/* Programs keep an algorithm for other sizes than they asked about, so it is only a wish. */
static gemmd_status pin(gemmd_conn conn, gemmd_plan_options *options, struct kept_plan *kept)
{
    gemmd_plan unpinned = kept->plan;
    gemmd_status status = find_solution(unpinned, kept->wishes.solution, &options->solution);

    if (status == GEMMD_OK && !options->solution) {
        log_entry(LOG_HINTS, "hipblasLtMatmul",
                  "algorithm %u does not suit this problem, so the daemon chooses",
                  kept->wishes.solution);
        return GEMMD_OK;
    }
    if (status == GEMMD_OK)
        status = gemmd_plan_create(conn, &kept->problem, options, &kept->plan);
    gemmd_plan_destroy(unpinned);
    return status;
}

static gemmd_status create_plan(gemmd_conn conn, struct kept_plan *kept)
{
    gemmd_wish cuts = kept->wishes.is_uniform ? GEMMD_FORBIDDEN : GEMMD_ALLOWED;
    gemmd_plan_options options = {sizeof options, .split_k = cuts, .stream_k = cuts,
                                  .compute_units = kept->wishes.compute_units};

    TRY(gemmd_plan_create(conn, &kept->problem, &options, &kept->plan));
    return kept->wishes.solution ? pin(conn, &options, kept) : GEMMD_OK;
}

static void drop_oldest(struct plans *plans)
{
    struct kept_plan **link = &plans->newest;

    while ((*link)->next)
        link = &(*link)->next;
    gemmd_plan_destroy((*link)->plan);
    free(*link);
    *link = NULL;
    plans->count--;
}

static struct kept_plan *take(struct plans *plans, const gemmd_problem *problem,
                              struct wishes wishes)
{
    for (struct kept_plan **link = &plans->newest; *link; link = &(*link)->next) {
        struct kept_plan *kept = *link;

        if (memcmp(&kept->problem, problem, sizeof *problem) == 0 &&
            memcmp(&kept->wishes, &wishes, sizeof wishes) == 0) {
            *link = kept->next;
            return kept;
        }
    }
    return NULL;
}

static gemmd_status make(struct plans *plans, const gemmd_problem *problem, struct wishes wishes,
                         struct kept_plan **made)
{
    if (plans->newest && plans->count == MAX_PLANS)
        drop_oldest(plans);
    if (!(*made = malloc(sizeof **made)))
        return FAIL(GEMMD_NO_MEMORY, "no memory for another plan");
    **made = (struct kept_plan){.wishes = wishes, .problem = *problem};

    gemmd_status status = create_plan(plans->conn, *made);
    if (status == GEMMD_OK)
        plans->count++;
    else
        free(*made);
    return status;
}

gemmd_status plans_get(struct plans *plans, const gemmd_problem *problem, struct wishes wishes,
                       gemmd_plan *plan)
{
    struct kept_plan *kept = take(plans, problem, wishes);

    if (!kept)
        TRY(make(plans, problem, wishes, &kept));
    kept->next = plans->newest;
    plans->newest = kept;
    *plan = kept->plan;
    return GEMMD_OK;
}

void plans_forget(struct plans *plans)
{
    while (plans->newest) {
        struct kept_plan *kept = plans->newest;

        plans->newest = kept->next;
        free(kept);
    }
    *plans = (struct plans){0};
}
