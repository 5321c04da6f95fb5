/* Each copy's descriptor is stored under a short name, its tag, because systemd passes all the
 * names in one variable of at most 128 KiB. One more descriptor, the index, is a memfd with a
 * record for each. A record is written before its descriptor is stored, and a tag is never used
 * twice, so after a crash at any point a descriptor has either its own record or none. */
#include "daemon/supervisor/deposit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/devices.h"
#include "daemon/supervisor/manager.h"
#include "daemon/supervisor/supervisor.h"

#define INDEX_NAME "index1" /* another layout must have another name */
#define TAG_PREFIX 'p'

/* With the index, this is the unit's FileDescriptorStoreMax. */
#define SLOT_COUNT 8191

/* It lies within a page, so a write of one is never seen in part. */
struct slot {
    uint32_t bytes; /* 0: it is free */
    uint8_t record[1020];
};

struct tag_name {
    char text[24];
};

static struct {
    int index;
    uint64_t tags[SLOT_COUNT], last_tag; /* 0: the slot is free */

    struct heirloom {
        uint64_t tag;
        int fd; /* -1 once it is restored */
    } heirlooms[SLOT_COUNT];
    size_t heirloom_count;
    bool is_pending;
} deposit = {.index = -1};

static struct tag_name name_of(uint64_t tag)
{
    struct tag_name name;

    snprintf(name.text, sizeof name.text, "%c%" PRIx64, TAG_PREFIX, tag);
    return name;
}

bool deposit_inherit(const char *name, int fd)
{
    uint64_t tag = *name == TAG_PREFIX ? strtoull(name + 1, NULL, 16) : 0;

    if (strcmp(name, INDEX_NAME) == 0 && deposit.index < 0) {
        deposit.index = fd;
        return deposit.is_pending = true;
    }
    if (!tag || strcmp(name, name_of(tag).text) != 0 || deposit.heirloom_count == SLOT_COUNT)
        return false;
    deposit.heirlooms[deposit.heirloom_count++] = (struct heirloom){tag, fd};
    deposit.last_tag = max_u64(deposit.last_tag, tag);
    return deposit.is_pending = true;
}

bool deposit_is_pending(void)
{
    return deposit.is_pending;
}

static bool write_slot(unsigned number, const struct slot *slot)
{
    return pwrite(deposit.index, slot, sizeof *slot, (off_t)(number * sizeof *slot)) ==
           sizeof *slot;
}

static void free_slot(unsigned number)
{
    write_slot(number, &(struct slot){0});
    deposit.tags[number] = 0;
}

/* The CPU has no UUID. */
static char *lasting_name(const struct post *post)
{
    return post->surveyed ? post->surveyed->uuid : (char *)post->name;
}

static struct post *post_named(const char *name)
{
    for (struct post *post = devices.posts; post < devices.posts + devices.count; post++)
        if (post->counters && strcmp(lasting_name(post), name) == 0)
            return post;
    return NULL;
}

static struct heirloom *heirloom_tagged(uint64_t tag)
{
    for (size_t i = 0; i < deposit.heirloom_count; i++)
        if (deposit.heirlooms[i].tag == tag && deposit.heirlooms[i].fd >= 0)
            return &deposit.heirlooms[i];
    return NULL;
}

static bool restore_record(const Control__Deposit *record, unsigned number)
{
    struct heirloom *heirloom = heirloom_tagged(record->tag);
    struct post *post = post_named(record->device);
    struct reason why = {"its device is no longer served"};
    struct copy *copy;

    if (!heirloom)
        return false;
    if (!post || publication_restore(record, post, &copy, &why) != GEMMD_OK) {
        log_line(LEVEL_WARNING, "dropping the copy of user %u's \"%s\" on %s: %s", record->uid,
                 record->name, record->device, why.text);
        return false;
    }
    deposit.tags[number] = record->tag;
    copy->slot = number + 1;
    copy_arrive(publication_numbered(record->id), copy, heirloom->fd);
    heirloom->fd = -1;
    return true;
}

static size_t restore_slots(void)
{
    size_t restored = 0;
    struct slot slot;

    for (unsigned i = 0; i < SLOT_COUNT; i++) {
        if (pread(deposit.index, &slot, sizeof slot, (off_t)(i * sizeof slot)) != sizeof slot)
            break;
        if (!slot.bytes)
            continue;

        Control__Deposit *record =
            control__deposit__unpack(NULL, min_u64(slot.bytes, sizeof slot.record), slot.record);
        if (record && restore_record(record, i))
            restored++;
        else
            free_slot(i);
        if (record)
            control__deposit__free_unpacked(record, NULL);
    }
    return restored;
}

void deposit_restore(void)
{
    if (!deposit.is_pending)
        return;
    deposit.is_pending = false;

    size_t restored = restore_slots();
    for (size_t i = 0; i < deposit.heirloom_count; i++) {
        if (deposit.heirlooms[i].fd >= 0) {
            manager_discard(name_of(deposit.heirlooms[i].tag).text);
            close(deposit.heirlooms[i].fd);
        }
    }
    log_line(LEVEL_INFO, "restored %zu of %zu stored copies of published buffers", restored,
             deposit.heirloom_count);
}

static bool open_index(void)
{
    if (deposit.index >= 0)
        return true;

    int fd = memfd_create("gemmd-index", MFD_CLOEXEC);
    if (fd >= 0 && manager_store(INDEX_NAME, fd))
        deposit.index = fd;
    else if (fd >= 0)
        close(fd);
    return deposit.index >= 0;
}

static bool write_record(const struct publication *publication, const struct copy *copy)
{
    Control__Deposit record = CONTROL__DEPOSIT__INIT;
    struct slot slot = {0};

    record.tag = deposit.tags[copy->slot - 1];
    record.device = lasting_name(copy->post);
    record.id = publication->id;
    record.bytes = publication->bytes;
    record.name = (char *)publication->name;
    record.description = (char *)publication->description;
    record.uid = publication->uid;
    record.gid = publication->gid;
    record.audience = publication->audience;
    record.is_kept = publication->state == KEPT;
    record.is_withdrawn = publication->state == WITHDRAWN;
    if (control__deposit__get_packed_size(&record) > sizeof slot.record)
        return false;
    slot.bytes = (uint32_t)control__deposit__pack(&record, slot.record);
    return write_slot(copy->slot - 1, &slot);
}

static gemmd_status store_anew(const struct publication *publication, struct copy *copy,
                               struct reason *why)
{
    unsigned number = 0;

    while (number < SLOT_COUNT && deposit.tags[number])
        number++;
    if (number == SLOT_COUNT)
        return REFUSE(why, GEMMD_LIMIT, "the descriptor store holds at most %d", SLOT_COUNT);
    deposit.tags[number] = ++deposit.last_tag;
    copy->slot = number + 1;
    if (open_index() && write_record(publication, copy) &&
        manager_store(name_of(deposit.last_tag).text, copy->fd))
        return GEMMD_OK;
    free_slot(number);
    copy->slot = 0;
    return REFUSE(why, GEMMD_NO_MEMORY, "it could not be sent to the service manager");
}

void deposit_put(const struct publication *publication, struct copy *copy)
{
    struct reason why;

    if (copy->slot)
        write_record(publication, copy);
    else if (manager_is_listening() && store_anew(publication, copy, &why) != GEMMD_OK)
        log_line(LEVEL_WARNING, "user %u's \"%s\" will not outlive a restart on %s: %s",
                 publication->uid, publication->name, copy->post->name, why.text);
}

/* A stop closes every handle, but their owners will be back for them after a restart. */
void deposit_remove(const struct copy *copy)
{
    if (!copy->slot || supervisor.stopping)
        return;
    manager_discard(name_of(deposit.tags[copy->slot - 1]).text);
    free_slot(copy->slot - 1);
}
