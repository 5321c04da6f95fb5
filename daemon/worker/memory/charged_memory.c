#include "daemon/worker/memory/charged_memory.h"

static uint64_t bytes_of(const struct charged_memory *charged)
{
    return charged->charge.device_memory + charged->charge.pinned_memory;
}

static struct grant grant_of(const struct charged_memory *charged)
{
    return (struct grant){charged->charge.device_memory, charged->charge.pinned_memory, 1};
}

struct payer payer_of(const struct client *client, gemmd_buffer_kind kind)
{
    const struct user *user = client->user;

    return (struct payer){user->uid, kind == GEMMD_HOST_BUFFER ? user->pinned_memory_is_auto
                                                               : user->device_memory_is_auto};
}

/* With no allocation to make, it only counts. */
static gemmd_status charge_new_memory(struct client *client, struct charged_memory *charged,
                                      struct allocation *allocation, struct reason *why)
{
    struct payer payer = payer_of(client, charged->kind);
    struct user *user = client->user;

    TRY(account_charge(user->account, &charged->charge, why));

    gemmd_status status = allocation ? budget_allocate(payer, bytes_of(charged), allocation, why)
                                     : budget_charge(payer, charged->kind, bytes_of(charged), why);
    if (status == GEMMD_OK)
        grants_add(user, grant_of(charged));
    else
        account_refund(user->account, &charged->charge);
    return status;
}

gemmd_status charged_memory_allocate(struct client *client, struct charged_memory *charged,
                                     struct allocation *allocation, struct reason *why)
{
    return charge_new_memory(client, charged, allocation, why);
}

gemmd_status charged_memory_begin(struct client *client, struct charged_memory *charged,
                                  bool is_restored, struct reason *why)
{
    charged->was_granted_earlier = is_restored && grants_restore(client->user, grant_of(charged));
    if (!charged->was_granted_earlier)
        return charge_new_memory(client, charged, NULL, why);
    account_force(client->user->account, &charged->charge);
    budget_force(client->user->uid, charged->kind, bytes_of(charged));
    return GEMMD_OK;
}

static void refund_everywhere(struct user *user, const struct charged_memory *charged,
                              bool client_keeps_it)
{
    grants_end(user, grant_of(charged), client_keeps_it);
    budget_refund(user->uid, charged->kind, bytes_of(charged));
    account_refund(user->account, &charged->charge);
}

void charged_memory_cancel(struct client *client, const struct charged_memory *charged)
{
    refund_everywhere(client->user, charged, charged->was_granted_earlier);
}

/* A client that gave up part way through its recovery will try again. */
void charged_memory_end(struct client *client, const struct charged_memory *charged)
{
    refund_everywhere(client->user, charged, charged->was_granted_earlier && !client->has_resumed);
}
