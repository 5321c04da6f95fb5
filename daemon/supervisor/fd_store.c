#include "daemon/supervisor/fd_store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/base/account.h"
#include "daemon/base/log.h"
#include "daemon/supervisor/manager.h"
#include "proto/util.h"

#define INDEX_NAME "index1" /* another layout must have another name */
#define TAG_PREFIX 'p'

/* With the index, this is the unit's FileDescriptorStoreMax. */
#define MOST_DESCRIPTORS 8191

/* It lies within a page, so a write of one is never seen in part. */
struct slot {
    uint32_t bytes; /* 0: it is free */
    union {
        uint8_t record[1020];
        uint32_t next_free; /* means nothing to a later daemon */
    };
};

struct tag_name {
    char text[24];
};

static struct {
    int index;
    unsigned slot_count, first_free;
    uint64_t last_tag;

    struct descriptor {
        uint64_t tag;
        uint32_t uid;
        int inherited; /* -1 unless it has yet to be taken */
    } descriptors[MOST_DESCRIPTORS];
    size_t count;
} store = {.index = -1};

static struct tag_name name_of(uint64_t tag)
{
    struct tag_name name;

    snprintf(name.text, sizeof name.text, "%c%" PRIx64, TAG_PREFIX, tag);
    return name;
}

bool fd_store_inherit(const char *name, int fd)
{
    uint64_t tag = *name == TAG_PREFIX ? strtoull(name + 1, NULL, 16) : 0;

    if (strcmp(name, INDEX_NAME) == 0 && store.index < 0) {
        store.index = fd;
        return true;
    }
    if (!tag || strcmp(name, name_of(tag).text) != 0 || store.count == MOST_DESCRIPTORS)
        return false;
    store.descriptors[store.count++] = (struct descriptor){tag, .inherited = fd};
    store.last_tag = max_u64(store.last_tag, tag);
    return true;
}

static struct descriptor *descriptor_tagged(uint64_t tag)
{
    for (size_t i = 0; tag && i < store.count; i++)
        if (store.descriptors[i].tag == tag)
            return &store.descriptors[i];
    return NULL;
}

int *fd_store_inherited(uint64_t tag, uint32_t uid)
{
    struct descriptor *found = descriptor_tagged(tag);

    if (!found || found->inherited < 0)
        return NULL;
    found->uid = uid;
    return &found->inherited;
}

/* The last takes its place. */
static void discard(struct descriptor *descriptor)
{
    manager_discard(name_of(descriptor->tag).text);
    *descriptor = store.descriptors[--store.count];
}

void fd_store_discard_untaken(void)
{
    for (size_t i = store.count; i-- > 0;) {
        if (store.descriptors[i].inherited >= 0) {
            close(store.descriptors[i].inherited);
            discard(&store.descriptors[i]);
        }
    }
}

static gemmd_status not_sent(struct reason *why)
{
    return REFUSE(why, GEMMD_NO_MEMORY, "it could not be sent to the service manager");
}

static gemmd_status open_index(struct reason *why)
{
    if (store.index >= 0)
        return GEMMD_OK;

    int fd = memfd_create("gemmd-index", MFD_CLOEXEC);
    if (fd >= 0 && manager_store(INDEX_NAME, fd))
        store.index = fd;
    else if (fd >= 0)
        close(fd);
    return store.index >= 0 ? GEMMD_OK : not_sent(why);
}

static gemmd_status check_room(uint32_t uid, struct reason *why)
{
    size_t own = 0;

    for (size_t i = 0; i < store.count; i++)
        own += store.descriptors[i].uid == uid;
    if (leaves_room(MOST_DESCRIPTORS, store.count + 1, own + 1))
        return GEMMD_OK;
    return REFUSE(
        why, GEMMD_LIMIT,
        "the user has %zu of the descriptor store's %d places, and must leave others room", own,
        MOST_DESCRIPTORS);
}

gemmd_status fd_store_add_descriptor(int fd, uint32_t uid, uint64_t *tag, struct reason *why)
{
    TRY(open_index(why));
    TRY(check_room(uid, why));
    if (!manager_store(name_of(++store.last_tag).text, fd))
        return not_sent(why);
    *tag = store.last_tag;
    store.descriptors[store.count++] = (struct descriptor){*tag, uid, -1};
    return GEMMD_OK;
}

void fd_store_remove_descriptor(uint64_t *tag)
{
    struct descriptor *found = descriptor_tagged(*tag);

    if (found)
        discard(found);
    *tag = 0;
}

static off_t offset_of(unsigned number)
{
    return (off_t)((number - 1) * sizeof(struct slot));
}

static bool read_slot(unsigned number, struct slot *slot)
{
    return pread(store.index, slot, sizeof *slot, offset_of(number)) == sizeof *slot;
}

static bool write_slot(unsigned number, const struct slot *slot)
{
    return pwrite(store.index, slot, sizeof *slot, offset_of(number)) == sizeof *slot;
}

static unsigned take_slot(void)
{
    unsigned number = store.first_free;
    struct slot slot;

    if (!number || !read_slot(number, &slot))
        return ++store.slot_count;
    store.first_free = slot.next_free;
    return number;
}

gemmd_status fd_store_write_record(unsigned *slot, const Control__Deposit *record,
                                   struct reason *why)
{
    struct slot contents = {0};

    TRY(open_index(why));
    if (control__deposit__get_packed_size(record) > sizeof contents.record)
        return REFUSE(why, GEMMD_LIMIT, "its record is too long for the index");
    contents.bytes = (uint32_t)control__deposit__pack(record, contents.record);
    if (!*slot)
        *slot = take_slot();
    if (!write_slot(*slot, &contents))
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot write its record: %m");
    return GEMMD_OK;
}

void fd_store_erase_record(unsigned *slot)
{
    struct slot contents = {0};

    contents.next_free = store.first_free;
    if (*slot && write_slot(*slot, &contents))
        store.first_free = *slot;
    *slot = 0;
}

static Control__Deposit *read_record(unsigned number)
{
    struct slot slot;

    if (!read_slot(number, &slot) || !slot.bytes)
        return NULL;
    return control__deposit__unpack(NULL, min_u64(slot.bytes, sizeof slot.record), slot.record);
}

struct stored_records fd_store_read_records(void)
{
    off_t bytes = store.index >= 0 ? lseek(store.index, 0, SEEK_END) : 0;

    store.slot_count = bytes > 0 ? (unsigned)((size_t)bytes / sizeof(struct slot)) : 0;

    struct stored_records records = {calloc(store.slot_count + 1, sizeof *records.items)};
    if (!records.items)
        log_line(LEVEL_ERROR, "no memory to read the descriptor store's index");
    for (unsigned number = 1; number <= store.slot_count; number++) {
        struct stored_record found = {records.items ? read_record(number) : NULL, number};

        if (found.record)
            records.items[records.count++] = found;
        else
            fd_store_erase_record(&found.slot);
    }
    return records;
}

void stored_records_free(struct stored_records *records)
{
    for (size_t i = 0; i < records->count; i++)
        control__deposit__free_unpacked(records->items[i].record, NULL);
    free(records->items);
}
