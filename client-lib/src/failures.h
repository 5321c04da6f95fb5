/* A queue's recent failures. The ring holds only the latest, yet any ticket may be asked about. */
#ifndef CLIENT_FAILURES_H
#define CLIENT_FAILURES_H

#include <gemmd/gemmd.h>

#include "gemmd.pb-c.h"
#include "proto/ring.h"

#define REMEMBERED_FAILURES 16

struct failure {
    gemmd_ticket ticket, last_ticket; /* an interruption befalls several */
    gemmd_ticket resumed_at;          /* the first ticket to run again; 0 while there is none */
    gemmd_status status;
    struct reason why;
};

struct failures {
    struct failure recent[REMEMBERED_FAILURES];
    uint64_t count;               /* of failures, ever */
    gemmd_ticket forgotten_below; /* the outcomes of earlier tickets are no longer known */
    gemmd_ticket seen_failure;    /* the last failure that the program was told of */
    /* An entry that names an object which a new worker has refused to restore. The worker will
     * report only a bad handle for that ticket, so this has the true cause. */
    struct failure missing_object_failure;
};

/* The outcome of a finished ticket. Reporting a failure counts as the program having seen it. */
gemmd_status failures_outcome(struct failures *failures, const struct ring *ring,
                              gemmd_ticket ticket);

/* Notes a new ticket, and returns the seen_failure for its entry. */
gemmd_ticket failures_on_submit(struct failures *failures, gemmd_ticket ticket);

/* These are for a ring whose worker is gone. The first takes the ring's record of a failure, and
 * clears it. */
void failures_move_from_ring(struct failures *failures, struct ring *ring);

/* Of these tickets, all that were not to be cancelled anyway. */
void failures_interrupt(struct failures *failures, gemmd_ticket first, gemmd_ticket last,
                        gemmd_status status, const char *cause);

struct wire_failures {
    Gemmd__RingState message;
    Gemmd__FailedSpan spans[REMEMBERED_FAILURES], *list[REMEMBERED_FAILURES];
};

/* All of the message but the head. */
void failures_to_wire(const struct failures *failures, gemmd_ticket completed,
                      struct wire_failures *wire);

#endif
