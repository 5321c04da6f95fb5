#include "daemon/worker/account.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

struct account {
    struct account *next;
    uint32_t uid;
    _Atomic uint64_t used[RESOURCE_COUNT], limits[RESOURCE_COUNT];
};

static struct account *accounts;

static struct account *find_or_add(uint32_t uid)
{
    struct account *account = accounts;

    while (account && account->uid != uid)
        account = account->next;
    if (account || !(account = calloc(1, sizeof *account)))
        return account;
    account->uid = uid;
    account->next = accounts;
    return accounts = account;
}

struct account *account_of(const Control__Adopt *adopt)
{
    struct account *account = find_or_add(adopt->uid);

#define TAKE_LIMIT(key, meaning) account->limits[RESOURCE_##key] = adopt->key##_per_user;
    if (account) {
        RESOURCE_LIST(TAKE_LIMIT)
    }
    return account;
}

gemmd_status account_charge(struct account *account, enum resource resource, uint64_t amount,
                            struct reason *why)
{
#define AS_DESCRIPTION(key, meaning) {#key "_per_user", meaning},
    static const struct {
        const char *key, *meaning;
    } descriptions[] = {RESOURCE_LIST(AS_DESCRIPTION)};
    uint64_t used = account->used[resource], limit = account->limits[resource];

    do {
        if (limit && amount && used + amount > limit)
            return REFUSE(why, GEMMD_LIMIT,
                          "user %u has %" PRIu64 " %s, and %" PRIu64
                          " more would pass the %s of %" PRIu64,
                          account->uid, used, descriptions[resource].meaning, amount,
                          descriptions[resource].key, limit);
    } while (!atomic_compare_exchange_weak(&account->used[resource], &used, used + amount));
    return GEMMD_OK;
}

void account_refund(struct account *account, enum resource resource, uint64_t amount)
{
    account->used[resource] -= amount;
}
