/* A call's solutions in the order of preference, from the cost model and what tuning has found. */
#ifndef DAEMON_RANKING_H
#define DAEMON_RANKING_H

#include "daemon/tuning/results.h"

struct rank {
    unsigned index; /* in the catalogue */
    enum flaw flaw;
    double predicted_ns, measured_ns, expected_ns;
};

struct ranking {
    struct advice advice;
    unsigned count;
    struct rank ranks[MAX_SOLUTIONS]; /* those with a flaw come last */
};

/* With no key it goes by the cost model alone. */
void ranking_make(const struct catalogue *catalogue, const struct call *call,
                  const struct problem_key *key, struct ranking *ranking);

/* Whether tuning has found that solution to be wrong for this call's problem, or to fault on it. */
bool ranking_knows_flaw(const struct call *call, unsigned index);

#endif
