#include "daemon/supervisor/published/fd_store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/base/account.h"
#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/supervisor/published/store_retry.h"
#include "proto/base/util.h"

#define INDEX_NAME "index1" /* another layout must have another name */
#define FD_NAME_PREFIX 'p'

/* With the index, this is the unit's FileDescriptorStoreMax. */
#define MAX_DESCRIPTORS 20479

/* Linux's limit on one variable. The socket's name and the index's are in it too. */
#define MAX_VARIABLE_BYTES (128 << 10)
#define MAX_STORED_FD_ID UINT16_MAX
_Static_assert(MAX_DESCRIPTORS * sizeof "pffff" + 1024 <= MAX_VARIABLE_BYTES,
               "the daemon could not be started with a full store");

/* A row lies within one page, so a crash never leaves it half written. */
struct index_row {
    uint32_t bytes; /* 0: it is free */
    union {
        uint8_t record[1020];
        uint32_t next_free; /* means nothing to a later daemon */
    };
};

struct fd_name {
    char text[24];
};

static struct {
    unsigned row_count, first_free_row;

    /* A queue, whose positions wrap round. */
    uint16_t free_ids[MAX_STORED_FD_ID + 1], free_ids_start, free_ids_end;
    bool has_listed_free_ids;

    struct descriptor {
        uint64_t stored_fd_id;
        uint32_t uid;
        int inherited_fd;  /* -1 unless it has yet to be taken */
        bool is_discarded; /* but systemd has yet to be told */
    } descriptors[MAX_DESCRIPTORS];
    size_t count;
    size_t long_name_count; /* 0.1.0's IDs had no bound, and these take two places each */
} store;

/* Apart from the rest, which starts as zeros and so takes no room in the program's file. */
static int index_fd = -1;

static struct fd_name name_of(uint64_t stored_fd_id)
{
    struct fd_name name;

    snprintf(name.text, sizeof name.text, "%c%" PRIx64, FD_NAME_PREFIX, stored_fd_id);
    return name;
}

bool fd_store_inherit(const char *name, int fd)
{
    uint64_t stored_fd_id = *name == FD_NAME_PREFIX ? strtoull(name + 1, NULL, 16) : 0;

    if (strcmp(name, INDEX_NAME) == 0 && index_fd < 0) {
        index_fd = fd;
        return true;
    }
    if (!stored_fd_id || strcmp(name, name_of(stored_fd_id).text) != 0 ||
        store.count == MAX_DESCRIPTORS)
        return false;
    store.descriptors[store.count++] = (struct descriptor){stored_fd_id, .inherited_fd = fd};
    store.long_name_count += stored_fd_id > MAX_STORED_FD_ID;
    return true;
}

static struct descriptor *find_descriptor(uint64_t stored_fd_id)
{
    for (size_t i = 0; stored_fd_id && i < store.count; i++)
        if (store.descriptors[i].stored_fd_id == stored_fd_id)
            return &store.descriptors[i];
    return NULL;
}

int *fd_store_inherited(uint64_t stored_fd_id, uint32_t uid)
{
    struct descriptor *found = find_descriptor(stored_fd_id);

    if (!found || found->inherited_fd < 0)
        return NULL;
    found->uid = uid;
    return &found->inherited_fd;
}

static void list_free_ids_once(void)
{
    static bool is_inherited[MAX_STORED_FD_ID + 1];

    if (store.has_listed_free_ids)
        return;
    store.has_listed_free_ids = true;
    for (size_t i = 0; i < store.count; i++)
        if (store.descriptors[i].stored_fd_id <= MAX_STORED_FD_ID)
            is_inherited[store.descriptors[i].stored_fd_id] = true;
    for (unsigned stored_fd_id = 1; stored_fd_id <= MAX_STORED_FD_ID; stored_fd_id++)
        if (!is_inherited[stored_fd_id])
            store.free_ids[store.free_ids_end++] = (uint16_t)stored_fd_id;
}

/* The last descriptor moves into its place. One that systemd still holds keeps its place and its
 * ID. */
static void discard(struct descriptor *descriptor)
{
    list_free_ids_once();
    if (!systemd_remove_fd(name_of(descriptor->stored_fd_id).text) && systemd_is_present()) {
        descriptor->is_discarded = true;
        store_retry_later();
        return;
    }
    if (descriptor->stored_fd_id <= MAX_STORED_FD_ID)
        store.free_ids[store.free_ids_end++] = (uint16_t)descriptor->stored_fd_id;
    store.long_name_count -= descriptor->stored_fd_id > MAX_STORED_FD_ID;
    *descriptor = store.descriptors[--store.count];
}

void fd_store_discard_untaken(void)
{
    for (size_t i = store.count; i-- > 0;) {
        if (store.descriptors[i].inherited_fd >= 0) {
            close(store.descriptors[i].inherited_fd);
            store.descriptors[i].inherited_fd = -1;
            discard(&store.descriptors[i]);
        }
    }
}

void fd_store_retry_removals(void)
{
    for (size_t i = store.count; i-- > 0;)
        if (store.descriptors[i].is_discarded)
            discard(&store.descriptors[i]);
}

static gemmd_status not_sent(struct reason *why)
{
    return REFUSE(why, GEMMD_NO_MEMORY, "it could not be sent to the service manager");
}

static gemmd_status open_index(struct reason *why)
{
    if (index_fd >= 0)
        return GEMMD_OK;

    int fd = memfd_create("gemmd-index", MFD_CLOEXEC);
    if (fd >= 0 && systemd_store_fd(INDEX_NAME, fd))
        index_fd = fd;
    else if (fd >= 0)
        close(fd);
    return index_fd >= 0 ? GEMMD_OK : not_sent(why);
}

/* The index takes one of the store's places. */
static size_t place_count(void)
{
    return min_u64(systemd_store_capacity() - 1, MAX_DESCRIPTORS);
}

static size_t used_place_count(void)
{
    return store.count + store.long_name_count;
}

gemmd_status fd_store_check_room(uint32_t uid, size_t more, enum store_use use, struct reason *why)
{
    size_t places = place_count() - place_count() / 32 * use, own = 0;

    if (!more || !systemd_is_present())
        return GEMMD_OK;
    for (size_t i = 0; i < store.count; i++)
        own += store.descriptors[i].uid == uid;
    if (leaves_room(places, used_place_count() + more, own + more))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_LIMIT,
                  "user %u has %zu of the %zu places in systemd's descriptor store, and %zu more "
                  "would leave too few for others; remove or close some published buffers",
                  uid, own, place_count(), more);
}

gemmd_status fd_store_add_descriptor(int fd, uint32_t uid, uint64_t *stored_fd_id,
                                     struct reason *why)
{
    TRY(open_index(why));
    list_free_ids_once();
    if (used_place_count() >= place_count() || store.free_ids_start == store.free_ids_end)
        return REFUSE(why, GEMMD_LIMIT, "the descriptor store is full");
    if (!systemd_store_fd(name_of(store.free_ids[store.free_ids_start]).text, fd))
        return not_sent(why);
    *stored_fd_id = store.free_ids[store.free_ids_start++];
    store.descriptors[store.count++] = (struct descriptor){*stored_fd_id, uid, -1};
    return GEMMD_OK;
}

void fd_store_remove_descriptor(uint64_t *stored_fd_id)
{
    struct descriptor *found = find_descriptor(*stored_fd_id);

    if (found)
        discard(found);
    *stored_fd_id = 0;
}

static off_t offset_of(unsigned number)
{
    return (off_t)((number - 1) * sizeof(struct index_row));
}

static bool read_row(unsigned number, struct index_row *row)
{
    return pread(index_fd, row, sizeof *row, offset_of(number)) == sizeof *row;
}

static bool write_row(unsigned number, const struct index_row *row)
{
    return pwrite(index_fd, row, sizeof *row, offset_of(number)) == sizeof *row;
}

static unsigned allocate_row(void)
{
    unsigned number = store.first_free_row;
    struct index_row row;

    if (!number || !read_row(number, &row))
        return ++store.row_count;
    store.first_free_row = row.next_free;
    return number;
}

/* The CPU has no UUID. */
Control__StoreRecord fd_store_record_for(const struct worker_slot *slot)
{
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;

    record.device = record.device_name = (char *)slot->name;
    if (slot->probed_device) {
        record.device = slot->probed_device->uuid;
        record.pci_address = slot->probed_device->pci_address;
    }
    return record;
}

gemmd_status fd_store_write_record(unsigned *row, const Control__StoreRecord *record,
                                   struct reason *why)
{
    struct index_row contents = {0};

    TRY(open_index(why));
    if (control__store_record__get_packed_size(record) > sizeof contents.record)
        return REFUSE(why, GEMMD_LIMIT, "its record is too long for the index");
    contents.bytes = (uint32_t)control__store_record__pack(record, contents.record);
    if (!*row)
        *row = allocate_row();
    if (!write_row(*row, &contents))
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot write its record: %m");
    return GEMMD_OK;
}

void fd_store_erase_record(unsigned *row)
{
    struct index_row contents = {0};

    contents.next_free = store.first_free_row;
    if (*row && write_row(*row, &contents))
        store.first_free_row = *row;
    *row = 0;
}

static Control__StoreRecord *read_record(unsigned number)
{
    struct index_row row;

    if (!read_row(number, &row) || !row.bytes)
        return NULL;
    return control__store_record__unpack(NULL, min_u64(row.bytes, sizeof row.record), row.record);
}

struct stored_records fd_store_read_records(void)
{
    off_t bytes = index_fd >= 0 ? lseek(index_fd, 0, SEEK_END) : 0;

    store.row_count = bytes > 0 ? (unsigned)((size_t)bytes / sizeof(struct index_row)) : 0;

    struct stored_records records = {calloc(store.row_count + 1, sizeof *records.items)};
    if (!records.items)
        log_line(LEVEL_ERROR, "no memory to read the descriptor store's index");
    for (unsigned number = 1; number <= store.row_count; number++) {
        struct stored_record found = {records.items ? read_record(number) : NULL, number};

        if (found.record)
            records.items[records.count++] = found;
        else
            fd_store_erase_record(&found.row);
    }
    return records;
}

void stored_records_free(struct stored_records *records)
{
    for (size_t i = 0; i < records->count; i++)
        control__store_record__free_unpacked(records->items[i].record, NULL);
    free(records->items);
}
