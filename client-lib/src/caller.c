#include "client-lib/src/caller.h"

#include <stdlib.h>

#include "client-lib/src/conn.h"
#include "client-lib/src/error.h"
#include "client-lib/src/plan.h"

gemmd_conn caller_conn(const struct caller *caller)
{
    return (gemmd_conn){caller->conn->object.handle};
}

static gemmd_status make_caller(struct conn *conn, struct caller **caller)
{
    struct caller *made = calloc(1, sizeof *made);

    if (!made)
        return FAIL(GEMMD_NO_MEMORY, "no memory for a blocking call");
    made->conn = conn;

    gemmd_status status = gemmd_queue_create(caller_conn(made), &made->queue);
    if (status == GEMMD_OK)
        *caller = made;
    else
        free(made);
    return status;
}

gemmd_status caller_borrow(gemmd_conn conn, struct caller **caller)
{
    struct object *object;

    TRY(object_get(&conn_class, conn.id, &object));

    struct conn *found = (struct conn *)object;
    pthread_mutex_lock(&found->lock);
    *caller = found->idle_callers;
    if (*caller)
        found->idle_callers = (*caller)->next_idle;
    pthread_mutex_unlock(&found->lock);

    gemmd_status status = *caller ? GEMMD_OK : make_caller(found, caller);
    if (status != GEMMD_OK)
        object_put(object);
    return status;
}

gemmd_status caller_return(struct caller *caller, gemmd_status status)
{
    struct conn *conn = caller->conn;

    if (status == GEMMD_BAD_HANDLE && conn->is_closed)
        status = conn_closed_error(conn);

    pthread_mutex_lock(&conn->lock);
    caller->next_idle = conn->idle_callers;
    conn->idle_callers = caller;
    pthread_mutex_unlock(&conn->lock);
    object_put(&conn->object);
    return status;
}

void callers_free(struct caller *first)
{
    for (struct caller *next; first; first = next) {
        next = first->next_idle;
        free(first);
    }
}

/* The problem's entry if it has one, else the entry that has gone unused longest. */
static struct cached_plan *find_entry(struct caller *caller, const gemmd_problem *problem,
                                      bool *found)
{
    struct cached_plan *oldest = caller->plans;

    for (struct cached_plan *entry = caller->plans; entry < caller->plans + CACHED_PLANS; entry++) {
        *found = entry->last_use && memcmp(&entry->problem, problem, sizeof *problem) == 0;
        if (*found || !entry->last_use)
            return entry;
        if (entry->last_use < oldest->last_use)
            oldest = entry;
    }
    return oldest;
}

gemmd_status caller_plan(struct caller *caller, const gemmd_problem *problem, gemmd_plan *plan)
{
    bool found = false;
    struct cached_plan *entry = find_entry(caller, problem, &found);

    if (!found) {
        TRY(gemmd_plan_create(caller_conn(caller), problem, NULL, plan));
        if (entry->last_use)
            gemmd_plan_destroy(entry->plan);
        entry->problem = *problem;
        entry->plan = *plan;
    }
    entry->last_use = ++caller->uses;
    *plan = entry->plan;
    return GEMMD_OK;
}

static gemmd_status run_as(struct caller *caller, const gemmd_problem *problem,
                           const gemmd_arg *args, size_t arg_count)
{
    gemmd_plan plan;
    gemmd_ticket ticket;

    TRY(caller_plan(caller, problem, &plan));
    TRY(gemmd_submit(caller->queue, plan, args, arg_count, &ticket));
    return gemmd_wait(caller->queue, ticket, GEMMD_FOREVER);
}

gemmd_status gemmd_run(gemmd_conn conn, const gemmd_problem *problem, const gemmd_arg *args,
                       size_t arg_count)
{
    gemmd_problem imported;
    struct caller *caller;

    TRY(import_problem(problem, &imported));
    TRY(caller_borrow(conn, &caller));

    return caller_return(caller, run_as(caller, &imported, args, arg_count));
}
