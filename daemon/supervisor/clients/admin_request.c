#include "daemon/supervisor/clients/admin_request.h"

#include <stdlib.h>

#include "daemon/base/reply.h"

struct list errands = {&errands, &errands};

struct errand *errand_create(struct channel *channel, Gemmd__Request *request,
                             const struct credentials *asker)
{
    static uint64_t last_number;
    struct errand *errand = calloc(1, sizeof *errand);

    if (!errand)
        return NULL;
    errand->number = ++last_number;
    errand->request = request;
    errand->channel = channel;
    errand->asker = *asker;
    list_append(&errands, &errand->node);
    channel_set_paused(channel, true);
    return errand;
}

struct errand *errand_numbered(uint64_t number)
{
    LIST_FOR_EACH(node, &errands) {
        if (CONTAINER_OF(node, struct errand, node)->number == number)
            return CONTAINER_OF(node, struct errand, node);
    }
    return NULL;
}

static void end(struct errand *errand)
{
    if (errand->channel)
        channel_set_paused(errand->channel, false);
    list_remove(&errand->node);
    gemmd__request__free_unpacked(errand->request, NULL);
    free(errand);
}

void errand_reply(struct errand *errand, Gemmd__Reply *reply)
{
    reply->id = errand->request->id;
    if (errand->channel)
        channel_send(errand->channel, &reply->base, NULL, 0);
    end(errand);
}

void errand_fail(struct errand *errand, gemmd_status status, const struct reason *why)
{
    if (errand->channel)
        reply_status(errand->channel, errand->request->id, status, why);
    end(errand);
}

void errands_abandon(const struct channel *channel)
{
    LIST_FOR_EACH(node, &errands) {
        struct errand *errand = CONTAINER_OF(node, struct errand, node);

        if (errand->channel == channel)
            errand->channel = NULL;
    }
}
