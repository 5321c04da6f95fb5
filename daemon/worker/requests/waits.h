/* Requests that only hold their queue back: until another queue has finished something, or until
 * the client opens a gate. The engine does the waiting, so the device never depends on a client. */
#ifndef DAEMON_WAITS_H
#define DAEMON_WAITS_H

#include "daemon/worker/requests/request.h"

#define REMEMBERED_SPANS 16

/* Where a queue's recent requests failed or were cancelled, by their positions in it. */
struct failed_spans {
    struct {
        uint64_t first, last;
        gemmd_status status; /* of the first; the rest were cancelled */
    } recent[REMEMBERED_SPANS];
    uint64_t count;           /* of spans, ever */
    uint64_t forgotten_up_to; /* outcomes up to this position are no longer known */
};

void failed_spans_add(struct failed_spans *spans, uint64_t position, gemmd_status status);

/* True for any other kind of request. A wait that ends badly gets that status. */
bool wait_is_over(struct request *request, bool cancels_waits);

#endif
