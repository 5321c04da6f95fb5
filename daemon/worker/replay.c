#include "daemon/worker/replay.h"

#include <stdlib.h>

#include "daemon/worker/numerics.h"
#include "daemon/worker/queue.h"
#include "daemon/worker/rendition.h"
#include "daemon/worker/worker.h"

static gemmd_status refuse_for_memory(struct request *replay)
{
    return REFUSE(&replay->why, GEMMD_NO_MEMORY, "the daemon has no memory for the replay");
}

static gemmd_status blame(struct request *replay, unsigned index, const struct request *part)
{
    return REFUSE(&replay->why, part->status, "request %u of the sequence: %s", index,
                  part->why.text);
}

/* Choosing is slow for a new problem, and can fail only for a plan with demands. */
static gemmd_status check_part(struct request *part)
{
    static struct call calls[GEMMD_MAX_GROUP];
    struct choice choice;
    struct call *first;

    return plan_keeps_its_solution(part->plan) ? request_prepare(part, calls, &first, &choice)
                                               : request_bind(part, calls, &first);
}

static gemmd_status check_parts(struct request *replay)
{
    gemmd_status status = GEMMD_OK;

    for (unsigned i = 0; i < replay->sequence->count && status == GEMMD_OK; i++) {
        struct request *part = sequence_part(replay, i);

        if (!part)
            return refuse_for_memory(replay);
        part->status = check_part(part);
        if (part->status != GEMMD_OK)
            status = blame(replay, i, part);
        request_free(part);
    }
    return status;
}

/* Bindings get graphs only when they come a second time, since many never do. */
gemmd_status replay_begin(struct request *replay)
{
    TRY(sequence_order_bindings(replay));
    count_up(&worker.counters->replays, 1);
    replay->rendition = rendition_find(replay);
    if (replay->rendition)
        return GEMMD_OK;
    TRY(check_parts(replay));
    rendition_add(replay);
    return GEMMD_OK;
}

static struct stretch *built_stretch(struct request *replay)
{
    const struct queue *queue = replay->queue;

    if (!replay->rendition || !worker.device->ops->record ||
        replay->next_part < replay->one_by_one_until || numerics_interval(queue->client))
        return NULL;

    struct stretch *stretch = rendition_stretch(replay, queue->schedule.lane);
    if (stretch && stretch->graph)
        return stretch;
    replay->one_by_one_until =
        stretch ? replay->next_part + stretch->count : replay->sequence->count;
    return NULL;
}

static struct request *part_of_stretch(struct stretch *stretch)
{
    struct request *part = calloc(1, sizeof *part);

    if (!part)
        return NULL;
    object_hold(&stretch->object);
    *part = (struct request){.kind = RING_SUBMIT,
                             .stretch = stretch,
                             .estimate_ns = stretch->estimate_ns,
                             .flops = stretch->flops};
    return part;
}

struct request *replay_next_part(struct request *replay)
{
    if (replay->status != GEMMD_OK || replay->next_part == replay->sequence->count)
        return NULL;

    struct stretch *stretch = built_stretch(replay);
    struct request *part =
        stretch ? part_of_stretch(stretch) : sequence_part(replay, replay->next_part);
    if (!part) {
        replay->status = refuse_for_memory(replay);
        return NULL;
    }
    part->whole = replay;
    part->queue = replay->queue;
    part->ticket = replay->ticket;
    return part;
}

void replay_pass_part(struct request *replay, const struct request *part)
{
    if (part->status != GEMMD_OK)
        replay->status = blame(replay, replay->next_part, part);
    replay->next_part += part->stretch ? part->stretch->count : 1;
}
