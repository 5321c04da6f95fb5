/* What a blocking call needs to itself: a queue, recent plans and a staging buffer. A connection
 * keeps as many callers as it has had blocking calls at once, so that no thread waits for, or is
 * cancelled by, another's request. */
#ifndef CLIENT_CALLER_H
#define CLIENT_CALLER_H

#include <stdbool.h>

#include <gemmd/gemmd.h>

#define CACHED_PLANS 64

struct cached_plan {
    gemmd_problem problem;
    gemmd_plan plan;
    uint64_t last_use; /* 0: the entry is empty */
};

struct caller {
    struct caller *next_idle;
    struct conn *conn;
    gemmd_queue queue;
    gemmd_buffer staging; /* made on first use */
    uint64_t staging_bytes;
    uint64_t uses;
    struct cached_plan plans[CACHED_PLANS];
};

/* At the limit of queues it fails at once, unless the call has no other way to do its work. */
gemmd_status caller_borrow(gemmd_conn conn, bool has_no_fallback, struct caller **caller);
/* Returns the call's status, corrected if a disconnect took the caller's own handles away. */
gemmd_status caller_return(struct caller *caller, gemmd_status status);

gemmd_conn caller_conn(const struct caller *caller);

/* The problem must be this release's struct. */
gemmd_status caller_plan(struct caller *caller, const gemmd_problem *problem, gemmd_plan *plan);

#endif
