#include "client-lib/src/failures.h"

#include <inttypes.h>

#include "client-lib/src/error.h"
#include "proto/base/util.h"

static struct failure *latest(struct failures *failures)
{
    return failures->count ? &failures->recent[(failures->count - 1) % REMEMBERED_FAILURES] : NULL;
}

static struct failure *add(struct failures *failures, gemmd_ticket first, gemmd_ticket last,
                           gemmd_status status)
{
    failures->count++;

    struct failure *failure = latest(failures);
    failures->forgotten_below = failure->resumed_at;
    *failure = (struct failure){first, last, .status = status};
    return failure;
}

/* The worker reuses the record only after an entry has said that it was seen. */
static void copy_new_failure(struct failures *failures, const struct ring *ring)
{
    gemmd_ticket failed = atomic_load_explicit(&ring->failed_ticket, memory_order_acquire);

    if (failed == 0 || (failures->count && failed == latest(failures)->ticket))
        return;

    struct failure *failure = add(failures, failed, failed, (gemmd_status)ring->failed_status);
    COPY_TEXT(failure->why.text, ring->failed_reason);
    if (failure->status == GEMMD_BAD_HANDLE && failed == failures->missing_object_failure.ticket) {
        failure->status = failures->missing_object_failure.status;
        reason_set(&failure->why, "%s; %s", failure->why.text,
                   failures->missing_object_failure.why.text);
    }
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
        failures->seen_failure = max_u64(failures->seen_failure, failure->ticket);
        if (ticket <= failure->last_ticket)
            return FAIL(failure->status, "%s", failure->why.text);
        return FAIL(GEMMD_CANCELLED, "not run, because ticket %" PRIu64 " failed: %s",
                    failure->ticket, failure->why.text);
    }
    return GEMMD_OK;
}

gemmd_ticket failures_on_submit(struct failures *failures, gemmd_ticket ticket)
{
    struct failure *failure = latest(failures);

    if (failure && failure->ticket == failures->seen_failure && !failure->resumed_at)
        failure->resumed_at = ticket;
    return failures->seen_failure;
}

void failures_move_from_ring(struct failures *failures, struct ring *ring)
{
    copy_new_failure(failures, ring);
    ring->failed_ticket = 0;
}

void failures_interrupt(struct failures *failures, gemmd_ticket first, gemmd_ticket last,
                        gemmd_status status, const char *cause)
{
    const struct failure *before = latest(failures);

    if (before && !before->resumed_at)
        return;
    first = max_u64(first, before ? before->resumed_at : 0);
    reason_set(&add(failures, first, last, status)->why, "%s", cause);
}

void failures_to_wire(const struct failures *failures, gemmd_ticket completed,
                      struct wire_failures *wire)
{
    Gemmd__RingState *state = &wire->message;

    gemmd__ring_state__init(state);
    state->completed = completed;
    state->failures = wire->list;
    state->forgotten_up_to = failures->forgotten_below ? failures->forgotten_below - 1 : 0;
    for (uint64_t i = failures->count - min_u64(failures->count, REMEMBERED_FAILURES);
         i < failures->count; i++) {
        const struct failure *failure = &failures->recent[i % REMEMBERED_FAILURES];
        Gemmd__FailedSpan *span = wire->list[state->n_failures] = &wire->spans[state->n_failures];
        bool still_cancels = !failure->resumed_at || failure->resumed_at > completed;

        state->n_failures++;
        gemmd__failed_span__init(span);
        span->first = failure->ticket;
        span->last = still_cancels ? completed : failure->resumed_at - 1;
        span->status = failure->status;
        state->stopped_by = still_cancels ? failure->ticket : 0;
    }
}
