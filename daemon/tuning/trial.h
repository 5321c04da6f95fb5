/* Running one solution on scratch data, to check it or to time it. Each piece of work starts only
 * in an idle period of the clients and of other programs, and is one call or a short burst of them.
 */
#ifndef DAEMON_TRIAL_H
#define DAEMON_TRIAL_H

#include "daemon/tuning/catalogue.h"
#include "daemon/tuning/idle_period.h"
#include "daemon/tuning/scratch.h"

struct trials {
    const struct catalogue *catalogue;
    struct counters *counters;
    struct wait_limits wait_limits;
    struct scratch scratch;

    struct pinned *pinned;
    uint64_t pinned_address;
    double delay_bytes_per_ns;

    double tolerances[ROLE_LIMIT];
    uint64_t next_set;
    int64_t waited_ns; /* for idle periods, ever */
};

/* The caller has set the catalogue, the counters and the scratch's device. */
gemmd_status trials_open(struct trials *trials, struct reason *why);

gemmd_status trials_begin(struct trials *trials, const struct problem_key *key, uint64_t max_bytes,
                          struct reason *why);

/* Fails if another program may have disturbed the times after all. */
gemmd_status trials_end(struct trials *trials, struct reason *why);

/* Takes this solution's results as the right ones, unless they are not even finite. */
gemmd_status trial_set_reference(struct trials *trials, unsigned solution, bool *is_finite,
                                 struct reason *why);

gemmd_status trial_check(struct trials *trials, unsigned solution, bool *agrees,
                         struct reason *why);

/* The time of a call, among `calls` back to back that no client or other program has disturbed. */
gemmd_status trial_time(struct trials *trials, unsigned solution, unsigned calls, double *ns,
                        struct reason *why);

#endif
