#include "daemon/worker/memory/holding.h"

static uint64_t bytes_of(const struct holding *holding)
{
    return holding->charge.device_memory + holding->charge.pinned_memory;
}

static struct grant grant_of(const struct holding *holding)
{
    return (struct grant){holding->charge.device_memory, holding->charge.pinned_memory, 1};
}

struct payer payer_of(const struct client *client, gemmd_buffer_kind kind)
{
    const struct user *user = client->user;

    return (struct payer){user->uid, kind == GEMMD_HOST_BUFFER ? user->pinned_memory_is_auto
                                                               : user->device_memory_is_auto};
}

/* With no allocation to make, it only counts. */
static gemmd_status grant_anew(struct client *client, struct holding *holding,
                               struct allocation *allocation, struct reason *why)
{
    struct payer payer = payer_of(client, holding->kind);
    struct user *user = client->user;

    TRY(account_charge(user->account, &holding->charge, why));

    gemmd_status status = allocation ? budget_allocate(payer, bytes_of(holding), allocation, why)
                                     : budget_charge(payer, holding->kind, bytes_of(holding), why);
    if (status == GEMMD_OK)
        grants_add(user, grant_of(holding));
    else
        account_refund(user->account, &holding->charge);
    return status;
}

gemmd_status holding_allocate(struct client *client, struct holding *holding,
                              struct allocation *allocation, struct reason *why)
{
    return grant_anew(client, holding, allocation, why);
}

gemmd_status holding_begin(struct client *client, struct holding *holding, bool is_restored,
                           struct reason *why)
{
    holding->was_awaited = is_restored && grants_take_back(client->user, grant_of(holding));
    if (!holding->was_awaited)
        return grant_anew(client, holding, NULL, why);
    account_force(client->user->account, &holding->charge);
    budget_force(client->user->uid, holding->kind, bytes_of(holding));
    return GEMMD_OK;
}

static void release(struct user *user, const struct holding *holding, bool client_keeps_it)
{
    grants_end(user, grant_of(holding), client_keeps_it);
    budget_refund(user->uid, holding->kind, bytes_of(holding));
    account_refund(user->account, &holding->charge);
}

void holding_cancel(struct client *client, const struct holding *holding)
{
    release(client->user, holding, holding->was_awaited);
}

/* A client that gave up part way through its recovery will try again. */
void holding_end(struct client *client, const struct holding *holding)
{
    release(client->user, holding, holding->was_awaited && !client->has_resumed);
}
