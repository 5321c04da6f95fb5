#include "daemon/supervisor/clients/admin_request.h"

#include <stdlib.h>

#include "daemon/base/reply.h"

struct list admin_requests = {&admin_requests, &admin_requests};

struct admin_request *admin_request_create(struct channel *channel, Gemmd__Request *request,
                                           const struct credentials *requester)
{
    static uint64_t last_number;
    struct admin_request *pending = calloc(1, sizeof *pending);

    if (!pending)
        return NULL;
    pending->number = ++last_number;
    pending->request = request;
    pending->channel = channel;
    pending->requester = *requester;
    list_append(&admin_requests, &pending->node);
    channel_set_paused(channel, true);
    return pending;
}

struct admin_request *admin_request_find(uint64_t number)
{
    LIST_FOR_EACH(node, &admin_requests) {
        if (CONTAINER_OF(node, struct admin_request, node)->number == number)
            return CONTAINER_OF(node, struct admin_request, node);
    }
    return NULL;
}

static void end(struct admin_request *pending)
{
    if (pending->channel)
        channel_set_paused(pending->channel, false);
    list_remove(&pending->node);
    gemmd__request__free_unpacked(pending->request, NULL);
    free(pending);
}

void admin_request_reply(struct admin_request *pending, Gemmd__Reply *reply)
{
    reply->id = pending->request->id;
    if (pending->channel)
        channel_send(pending->channel, &reply->base, NULL, 0);
    end(pending);
}

void admin_request_fail(struct admin_request *pending, gemmd_status status,
                        const struct reason *why)
{
    if (pending->channel)
        reply_status(pending->channel, pending->request->id, status, why);
    end(pending);
}

void admin_requests_detach(const struct channel *channel)
{
    LIST_FOR_EACH(node, &admin_requests) {
        struct admin_request *pending = CONTAINER_OF(node, struct admin_request, node);

        if (pending->channel == channel)
            pending->channel = NULL;
    }
}
