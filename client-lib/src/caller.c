#include "client-lib/src/caller.h"

#include <stdlib.h>

#include "client-lib/src/conn.h"
#include "client-lib/src/error.h"
#include "client-lib/src/plan.h"
#include "client-lib/src/queue.h"

gemmd_conn caller_conn(const struct caller *caller)
{
    return (gemmd_conn){caller->conn->object.handle};
}

static gemmd_status make_caller(struct conn *conn, bool may_be_spare, struct caller **caller)
{
    struct caller *made = calloc(1, sizeof *made);

    if (!made)
        return FAIL(GEMMD_NO_MEMORY, "no memory for a blocking call");
    made->conn = conn;

    gemmd_status status = queue_create(caller_conn(made), false, &made->queue);
    if (status == GEMMD_LIMIT && may_be_spare)
        status = queue_create(caller_conn(made), true, &made->queue);
    if (status == GEMMD_OK)
        *caller = made;
    else
        free(made);
    return status;
}

/* Needs the lock. NULL if there is none. */
static struct caller *take_idle(struct conn *conn)
{
    struct caller *caller = conn->idle_callers;

    if (caller)
        conn->idle_callers = caller->next_idle;
    return caller;
}

/* One that has no other way takes the spare queue, or else waits for another thread's caller. */
static gemmd_status find_caller(struct conn *conn, bool has_no_fallback, struct caller **caller)
{
    pthread_mutex_lock(&conn->lock);
    *caller = take_idle(conn);
    conn->caller_count += !*caller;
    pthread_mutex_unlock(&conn->lock);

    gemmd_status status = *caller ? GEMMD_OK : make_caller(conn, has_no_fallback, caller);
    if (status == GEMMD_OK)
        return GEMMD_OK;
    pthread_mutex_lock(&conn->lock);
    conn->caller_count--;
    pthread_cond_broadcast(&conn->changed);
    while (has_no_fallback && is_shortage(status) && conn->caller_count && !conn->is_closed &&
           !(*caller = take_idle(conn)))
        pthread_cond_wait(&conn->changed, &conn->lock);
    pthread_mutex_unlock(&conn->lock);
    return *caller ? GEMMD_OK : status;
}

gemmd_status caller_borrow(gemmd_conn conn, bool has_no_fallback, struct caller **caller)
{
    struct object *object;

    TRY(object_get(&conn_class, conn.id, &object));

    gemmd_status status = find_caller((struct conn *)object, has_no_fallback, caller);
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
    pthread_cond_broadcast(&conn->changed);
    pthread_mutex_unlock(&conn->lock);
    object_put(&conn->object);
    return status;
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

static void forget_plans(struct caller *caller)
{
    for (struct cached_plan *entry = caller->plans; entry < caller->plans + CACHED_PLANS; entry++) {
        if (entry->last_use)
            gemmd_plan_destroy(entry->plan);
        entry->last_use = 0;
    }
}

static gemmd_status find_or_make_plan(struct caller *caller, const gemmd_problem *problem,
                                      gemmd_plan *plan)
{
    bool found = false;
    struct cached_plan *entry = find_entry(caller, problem, &found);

    if (!found || object_check(&plan_class, entry->plan.id, &caller->conn->object) == GEMMD_LOST) {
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

/* The plans that it keeps count against the user's limit, and must not be why a call fails. */
gemmd_status caller_plan(struct caller *caller, const gemmd_problem *problem, gemmd_plan *plan)
{
    gemmd_status status = find_or_make_plan(caller, problem, plan);

    if (status != GEMMD_LIMIT)
        return status;
    forget_plans(caller);
    return find_or_make_plan(caller, problem, plan);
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
    TRY(caller_borrow(conn, true, &caller));

    return caller_return(caller, run_as(caller, &imported, args, arg_count));
}
