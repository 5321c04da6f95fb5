/* Tuning one problem: every promising solution is checked and timed once, and the best few then
 * take turns with the present choice. */
#ifndef DAEMON_RACE_H
#define DAEMON_RACE_H

#include "daemon/tuning/results.h"
#include "daemon/tuning/trial.h"

struct race_budget {
    int64_t ns; /* not counting waits for a lull; it may be passed by a few calls */
    uint64_t bytes;
};

struct race_result {
    unsigned count;
    struct measure measures[MOST_MEASURES]; /* the winner, the rest by time, and those with flaws */
    struct measure before;                  /* the choice until now */
};

gemmd_status race_run(struct trials *trials, const struct problem_key *key,
                      struct race_budget budget, struct race_result *result, struct reason *why);

#endif
