#include "client-lib/src/failures.h"

#include <inttypes.h>

#include "client-lib/src/error.h"
#include "proto/util.h"

static struct failure *latest(struct failures *failures)
{
    return failures->count ? &failures->recent[(failures->count - 1) % REMEMBERED_FAILURES] : NULL;
}

/* The worker reuses the record only after an entry has said that it was seen. */
static void copy_new_failure(struct failures *failures, const struct ring *ring)
{
    gemmd_ticket failed = atomic_load_explicit(&ring->failed_ticket, memory_order_acquire);

    if (failed == 0 || (failures->count && failed == latest(failures)->ticket))
        return;
    failures->count++;

    struct failure *failure = latest(failures);
    failures->forgotten_below = failure->resumed_at;
    *failure = (struct failure){.ticket = failed, .status = (gemmd_status)ring->failed_status};
    COPY_TEXT(failure->why.text, ring->failed_reason);
}

gemmd_status failures_outcome(struct failures *failures, const struct ring *ring,
                              gemmd_ticket ticket)
{
    copy_new_failure(failures, ring);
    if (ticket < failures->forgotten_below)
        return FAIL(GEMMD_INVALID,
                    "ticket %" PRIu64 " is too old: a queue remembers its last %d failures", ticket,
                    REMEMBERED_FAILURES);
    for (uint64_t i = 0; i < min_u64(failures->count, REMEMBERED_FAILURES); i++) {
        const struct failure *failure = &failures->recent[i];

        if (ticket < failure->ticket || (failure->resumed_at && ticket >= failure->resumed_at))
            continue;
        failures->seen = max_u64(failures->seen, failure->ticket);
        if (ticket == failure->ticket)
            return FAIL(failure->status, "%s", failure->why.text);
        return FAIL(GEMMD_CANCELLED, "not run, because ticket %" PRIu64 " failed: %s",
                    failure->ticket, failure->why.text);
    }
    return GEMMD_OK;
}

gemmd_ticket failures_on_submit(struct failures *failures, gemmd_ticket ticket)
{
    struct failure *failure = latest(failures);

    if (failure && failure->ticket == failures->seen && !failure->resumed_at)
        failure->resumed_at = ticket;
    return failures->seen;
}
