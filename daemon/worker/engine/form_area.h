/* The device memory in which a form's joins keep their table of private addresses, and then their
 * temporaries. It is charged to the user of the member that asked for it, like a buffer of theirs,
 * and goes with that member. The next member that has company then asks for another. */
#ifndef DAEMON_FORM_AREA_H
#define DAEMON_FORM_AREA_H

#include "daemon/worker/client/client.h"
#include "daemon/worker/memory/budget.h"
#include "daemon/worker/memory/reaper.h"

struct form_area {
    struct object object;
    struct reaper_job allocate_job, free_job;
    struct user *user;
    uint64_t bytes;
    struct allocation allocation;
    atomic_bool is_allocated, was_refused; /* the reaper's thread sets one of them */
};

/* A member's part in this. */
struct area_claim {
    bool was_refused;
};

/* A form's part. A lock in form_area.c guards both kinds. */
struct area_place {
    struct form_area *area; /* with a reference */
    struct area_claim *payer;
};

/* The area with a new reference, or NULL if there is none yet. It is then allocated in the
 * background, if the user has room. */
struct form_area *form_area_take(struct area_place *place, struct area_claim *claim,
                                 struct user *user, uint64_t bytes);

/* For a member that is being destroyed, on any thread. */
void form_area_leave(struct area_place *place, const struct area_claim *claim);

#endif
