/* Tuning one problem: every promising solution is checked and timed once, and the best few then
 * take turns with the present choice. */
#ifndef DAEMON_TUNING_RUN_H
#define DAEMON_TUNING_RUN_H

#include "daemon/tuning/results.h"
#include "daemon/tuning/trial.h"

struct tuning_budget {
    int64_t ns; /* not counting waits for an idle period; it may be passed by a few calls */
    uint64_t bytes;
};

struct tuning_result {
    unsigned count;
    struct measure measures[MAX_MEASURES]; /* the winner, the rest by time, and those with flaws */
    struct measure before;                 /* the choice until now */
};

gemmd_status tuning_run(struct trials *trials, const struct problem_key *key,
                        struct tuning_budget budget, struct tuning_result *result,
                        struct reason *why);

#endif
