/* A queue's recent failures. The ring holds only the latest, yet any ticket may be asked about. */
#ifndef CLIENT_FAILURES_H
#define CLIENT_FAILURES_H

#include <gemmd/gemmd.h>

#include "proto/ring.h"

#define REMEMBERED_FAILURES 16

struct failure {
    gemmd_ticket ticket;
    gemmd_ticket resumed_at; /* the first ticket to run again; 0 while there is none */
    gemmd_status status;
    struct reason why;
};

struct failures {
    struct failure recent[REMEMBERED_FAILURES];
    uint64_t count;
    gemmd_ticket forgotten_below;
    gemmd_ticket seen; /* the last failure that the program was told of */
};

/* The outcome of a finished ticket. Reporting a failure counts as the program having seen it. */
gemmd_status failures_outcome(struct failures *failures, const struct ring *ring,
                              gemmd_ticket ticket);

/* Notes a new ticket, and returns the seen_failure for its entry. */
gemmd_ticket failures_on_submit(struct failures *failures, gemmd_ticket ticket);

#endif
