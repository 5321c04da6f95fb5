#include "daemon/base/account.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "daemon/base/log.h"
#include "proto/base/util.h"

/* Linux's default, for a sandbox that does not show the setting. */
#define USUAL_MAX_MAP_COUNT 65530

/* For the process itself and the driver, and for descriptors that are only passing through. */
#define OWN_FILES 1024

/* Bounds on the worker's and the driver's memory for graphs. Past them, replays use no graph. */
#define MAX_GRAPH_CACHE_BYTES (UINT64_C(80) << 20)
#define MAX_GRAPH_STEPS 75000

struct account {
    struct account *next;
    uint32_t uid;
    bool is_for_published;
    union charge used, limits;
    atomic_uint closing_count;
};

static struct {
    pthread_mutex_t lock; /* also guards each account */
    struct account *first;
    union charge used, capacities;
} accounts = {PTHREAD_MUTEX_INITIALIZER};

#define AS_DESCRIPTION(name, meaning, setting) {meaning, setting},
static const struct {
    const char *meaning, *setting;
} descriptions[] = {RESOURCE_LIST(AS_DESCRIPTION)};

static uint64_t max_map_count(void)
{
    FILE *file = fopen("/proc/sys/vm/max_map_count", "re");
    char line[32];

    if (!file)
        return USUAL_MAX_MAP_COUNT;

    uint64_t count =
        fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : USUAL_MAX_MAP_COUNT;
    fclose(file);
    return count;
}

/* Half of the mappings are kept back for the process itself, its libraries and the driver. */
void accounts_set_capacities(uint64_t worker_memory_bytes)
{
    struct rlimit files = {0};

    getrlimit(RLIMIT_NOFILE, &files);
    accounts.capacities =
        (union charge){.open_files = files.rlim_cur - min_u64(OWN_FILES, files.rlim_cur / 2),
                       .mappings = max_map_count() / 2,
                       .objects = worker_memory_bytes,
                       .requests = ceil_div(worker_memory_bytes, 4),
                       .messages = ceil_div(worker_memory_bytes, 4),
                       .graph_cache = MAX_GRAPH_CACHE_BYTES,
                       .graph_steps = MAX_GRAPH_STEPS};
}

uint64_t accounts_capacity(enum resource resource)
{
    return accounts.capacities.of[resource];
}

static struct account *find_or_add(uint32_t uid, bool is_for_published)
{
    pthread_mutex_lock(&accounts.lock);

    struct account *account = accounts.first;
    while (account && (account->uid != uid || account->is_for_published != is_for_published))
        account = account->next;
    if (!account && (account = malloc(sizeof *account))) {
        *account = (struct account){accounts.first, uid, is_for_published};
        accounts.first = account;
    }
    pthread_mutex_unlock(&accounts.lock);
    return account;
}

struct account *account_of(uint32_t uid)
{
    return find_or_add(uid, false);
}

struct account *account_of_published(uint32_t uid)
{
    return find_or_add(uid, true);
}

atomic_uint *account_closing_count(struct account *account)
{
    return &account->closing_count;
}

void account_set_limits(struct account *account, const union charge *limits)
{
    pthread_mutex_lock(&accounts.lock);
    account->limits = *limits;
    pthread_mutex_unlock(&accounts.lock);
}

/* The caller of these two functions holds the lock. */
static gemmd_status check_increase(const struct account *account, enum resource resource,
                                   uint64_t amount, struct reason *why)
{
    const char *meaning = descriptions[resource].meaning, *setting = descriptions[resource].setting;
    uint64_t used = account->used.of[resource], limit = account->limits.of[resource];
    uint64_t by_all = accounts.used.of[resource], capacity = accounts.capacities.of[resource];

    if (limit && used + amount > limit)
        return REFUSE(why, GEMMD_LIMIT,
                      "user %u has %" PRIu64 " %s, and %" PRIu64
                      " more would pass the %s of %" PRIu64,
                      account->uid, used, meaning, amount, setting, limit);
    if (capacity && !leaves_room(capacity, by_all + amount, used + amount))
        return REFUSE(why, GEMMD_LIMIT,
                      "user %u has %" PRIu64 " %s, and %" PRIu64
                      " more would leave too little for others: all users have %" PRIu64
                      " of the %" PRIu64 " that %s allows",
                      account->uid, used, meaning, amount, by_all, capacity, setting);
    return GEMMD_OK;
}

static void apply_change(struct account *account, const union charge *from, const union charge *to)
{
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        account->used.of[resource] += to->of[resource] - from->of[resource];
        accounts.used.of[resource] += to->of[resource] - from->of[resource];
    }
}

/* Returns the resource that stood in the way, or else RESOURCE_COUNT. */
static enum resource try_change(struct account *account, const union charge *from,
                                const union charge *to, struct reason *why)
{
    enum resource resource = 0;

    pthread_mutex_lock(&accounts.lock);
    for (; resource < RESOURCE_COUNT; resource++)
        if (to->of[resource] > from->of[resource] &&
            check_increase(account, resource, to->of[resource] - from->of[resource], why) !=
                GEMMD_OK)
            break;
    if (resource == RESOURCE_COUNT)
        apply_change(account, from, to);
    pthread_mutex_unlock(&accounts.lock);
    return resource;
}

/* Reaching a shared capacity is logged. A user's own limit is not, since the config asks for it. */
gemmd_status account_adjust(struct account *account, union charge *held, const union charge *wanted,
                            struct reason *why)
{
    struct reason unused;

    if (memcmp(held->of, wanted->of, sizeof held->of) == 0)
        return GEMMD_OK;

    enum resource lacking = try_change(account, held, wanted, why ? why : &unused);
    if (lacking == RESOURCE_COUNT) {
        *held = *wanted;
        return GEMMD_OK;
    }
    if (why && accounts.capacities.of[lacking])
        log_for_user(account->uid, LEVEL_WARNING, "at a limit: %s", why->text);
    return GEMMD_LIMIT;
}

gemmd_status account_charge(struct account *account, const union charge *charge, struct reason *why)
{
    return account_adjust(account, &(union charge){.of = {0}}, charge, why);
}

void account_force(struct account *account, const union charge *charge)
{
    pthread_mutex_lock(&accounts.lock);
    apply_change(account, &(union charge){.of = {0}}, charge);
    pthread_mutex_unlock(&accounts.lock);
}

void account_refund(struct account *account, const union charge *charge)
{
    pthread_mutex_lock(&accounts.lock);
    apply_change(account, charge, &(union charge){.of = {0}});
    pthread_mutex_unlock(&accounts.lock);
}
