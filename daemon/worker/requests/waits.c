#include "daemon/worker/requests/waits.h"

#include <inttypes.h>

#include "daemon/worker/requests/queue.h"

void failed_spans_add(struct failed_spans *spans, uint64_t position, gemmd_status status)
{
    uint64_t *last = &spans->recent[(spans->count - 1) % REMEMBERED_SPANS].last;
    unsigned next = spans->count % REMEMBERED_SPANS;

    if (status == GEMMD_CANCELLED) {
        *last = position;
        return;
    }
    spans->forgotten_up_to = spans->recent[next].last;
    spans->recent[next].first = spans->recent[next].last = position;
    spans->recent[next].status = status;
    spans->count++;
}

static gemmd_status outcome_at(const struct failed_spans *spans, uint64_t position,
                               struct reason *why)
{
    if (position <= spans->forgotten_up_to)
        return REFUSE(why, GEMMD_INVALID,
                      "the awaited request %" PRIu64
                      " is 0 or too old: a queue remembers its last %d failures",
                      position, REMEMBERED_SPANS);
    for (unsigned i = 0; i < REMEMBERED_SPANS; i++)
        if (position >= spans->recent[i].first && position <= spans->recent[i].last)
            return REFUSE(why, spans->recent[i].status,
                          "it waited for a queue whose request %" PRIu64 " failed",
                          spans->recent[i].first);
    return GEMMD_OK;
}

static bool await_is_over(struct request *request)
{
    const struct queue *awaited = request->awaited;
    uint64_t position = request->args->value;

    if (awaited->finished_count >= position)
        request->status = outcome_at(&awaited->schedule.failures, position, &request->why);
    else if (awaited == request->queue &&
             position > awaited->finished_count + awaited->schedule.in_flight)
        request->status = REFUSE(&request->why, GEMMD_INVALID,
                                 "a queue cannot wait for a later request of its own");
    else if (awaited->closed && awaited->taken_count < position)
        request->status =
            REFUSE(&request->why, GEMMD_INVALID,
                   "the other queue was released before its request %" PRIu64, position);
    else
        return false;
    return true;
}

static bool gate_is_open(const struct request *request)
{
    return atomic_load_explicit(&request->queue->ring->gate, memory_order_acquire) >=
           request->args->value;
}

/* Launching is what fails the requests of a client that is gone. */
bool wait_is_over(struct request *request, bool cancels_waits)
{
    if ((request->kind != RING_AWAIT && request->kind != RING_GATE) ||
        request->status != GEMMD_OK || request->queue->client->gone ||
        (request->kind == RING_AWAIT ? await_is_over(request) : gate_is_open(request)))
        return true;
    if (cancels_waits)
        request->status =
            REFUSE(&request->why, GEMMD_INTERRUPTED, "the daemon stopped while this was waiting");
    return cancels_waits;
}
