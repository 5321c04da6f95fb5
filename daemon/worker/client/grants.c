#include "daemon/worker/client/grants.h"

#include <pthread.h>
#include <systemd/sd-id128.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/client/user.h"

/* The file is an array of these. The next release reads it after an upgrade. */
struct entry {
    sd_id128_t boot; /* no memory outlives the machine's restart */
    uint64_t uid;
    struct grant total;
};

static struct {
    pthread_mutex_t lock; /* also guards each user's grants */
    int fd;
    sd_id128_t boot;
    unsigned length;
    bool keeps_all; /* see grants_keep_all() */
} record = {PTHREAD_MUTEX_INITIALIZER};

static off_t offset_of(unsigned index)
{
    return (off_t)(index * sizeof(struct entry));
}

gemmd_status grants_open(int fd, struct reason *why)
{
    struct entry entry;

    record.fd = fd;
    sd_id128_get_boot(&record.boot);
    while (pread(fd, &entry, sizeof entry, offset_of(record.length)) == sizeof entry &&
           sd_id128_equal(entry.boot, record.boot)) {
        struct user *user = user_of((uint32_t)entry.uid);

        if (!user)
            return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another user");
        user->grants = (struct grants){entry.total, entry.total, entry.total, ++record.length};
    }
    return GEMMD_OK;
}

static uint64_t bounded(uint64_t total, uint64_t inherited, uint64_t capacity)
{
    return min_u64(total, max_u64(inherited, capacity));
}

/* What clients never bring back stays in the total, which would so grow with every restart until no
 * limit bound the user's restores. So the record never grows past all that there is. */
static struct grant amount_to_record(const struct grants *grants)
{
    const struct grant *total = &grants->total, *inherited = &grants->inherited;
    uint64_t device_bytes =
        worker.device->memory_is_host ? worker.host_memory_bytes : worker.device->info.memory_bytes;

    return (struct grant){
        bounded(total->device_bytes, inherited->device_bytes, device_bytes),
        bounded(total->host_bytes, inherited->host_bytes, worker.host_memory_bytes),
        bounded(total->allocations, inherited->allocations, accounts_capacity(RESOURCE_mappings))};
}

/* It need not reach the disk, since only this boot's entries count. Needs the lock. */
static void write_entry(struct user *user)
{
    struct entry entry = {record.boot, user->uid, amount_to_record(&user->grants)};

    if (!user->grants.entry_number)
        user->grants.entry_number = ++record.length;
    if (pwrite(record.fd, &entry, sizeof entry, offset_of(user->grants.entry_number - 1)) < 0)
        log_for_user(user->uid, LEVEL_WARNING,
                     "cannot record user %u's memory, so after a restart the limits may delay its "
                     "return: %m",
                     user->uid);
}

static void increase(struct grant *sum, struct grant grant)
{
    sum->device_bytes += grant.device_bytes;
    sum->host_bytes += grant.host_bytes;
    sum->allocations += grant.allocations;
}

static bool decrease(struct grant *sum, struct grant grant)
{
    if (grant.device_bytes > sum->device_bytes || grant.host_bytes > sum->host_bytes ||
        grant.allocations > sum->allocations)
        return false;
    sum->device_bytes -= grant.device_bytes;
    sum->host_bytes -= grant.host_bytes;
    sum->allocations -= grant.allocations;
    return true;
}

void grants_add(struct user *user, struct grant grant)
{
    pthread_mutex_lock(&record.lock);
    increase(&user->grants.total, grant);
    write_entry(user);
    pthread_mutex_unlock(&record.lock);
}

bool grants_restore(struct user *user, struct grant grant)
{
    pthread_mutex_lock(&record.lock);

    bool was_granted = decrease(&user->grants.unrestored, grant);
    pthread_mutex_unlock(&record.lock);
    return was_granted;
}

void grants_end(struct user *user, struct grant grant, bool client_keeps_it)
{
    pthread_mutex_lock(&record.lock);
    if (client_keeps_it || record.keeps_all)
        increase(&user->grants.unrestored, grant);
    else if (decrease(&user->grants.total, grant))
        write_entry(user);
    pthread_mutex_unlock(&record.lock);
}

void grants_keep_all(void)
{
    pthread_mutex_lock(&record.lock);
    record.keeps_all = true;
    pthread_mutex_unlock(&record.lock);
}
