#include "daemon/supervisor/published/restore.h"

#include <string.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/published/fd_store.h"
#include "daemon/supervisor/published/readers.h"
#include "daemon/supervisor/workers/devices.h"

static bool is_pending;

bool restore_inherit_fd(const char *name, int fd)
{
    bool is_ours = fd_store_inherit(name, fd);

    is_pending |= is_ours;
    return is_ours;
}

bool restore_is_pending(void)
{
    return is_pending;
}

/* GPUs with no ID share a UUID, and partitions may share a PCI address too. A GPU's name can change
 * between starts, so it only settles a tie. 0.1.0 recorded the UUID alone. */
static struct worker_slot *slot_of(const Control__StoreRecord *record)
{
    struct worker_slot *found = NULL;

    for (struct worker_slot *slot = devices.slots; slot < devices.slots + devices.count; slot++) {
        Control__StoreRecord own = fd_store_record_for(slot);

        if (slot->counters && strcmp(own.device, record->device) == 0 &&
            (!*record->pci_address || strcmp(own.pci_address, record->pci_address) == 0) &&
            (!found || strcmp(slot->name, record->device_name) == 0))
            found = slot;
    }
    return found;
}

/* One that is withdrawn stays in the state PREPARING until its readers have been restored. */
static gemmd_status restore_publication(const Control__StoreRecord *record,
                                        struct publication **publication, struct reason *why)
{
    const struct publication *holder;

    TRY(publication_create(record, publication, why));
    if (record->is_withdrawn)
        return GEMMD_OK;
    if (publication_reserve_name(*publication, &holder, why) == GEMMD_OK && holder == *publication)
        (*publication)->state = record->is_kept ? KEPT : PUBLISHED;
    return GEMMD_OK;
}

static gemmd_status restore_copy(struct stored_record *stored, int *fd, struct reason *why)
{
    const Control__StoreRecord *record = stored->record;
    struct publication *publication = publication_with_id(record->id);
    struct worker_slot *slot = slot_of(record);
    struct copy *copy;

    if (!slot)
        return REFUSE(why, GEMMD_NO_DEVICE, "its device is no longer served");
    if (!publication)
        TRY(restore_publication(record, &publication, why));
    if (copy_on(publication, slot))
        return REFUSE(why, GEMMD_INVALID, "the device has one already");
    TRY(copy_create(publication, slot, &copy, why));
    copy->stored_fd_id = record->stored_fd_id;
    copy->record_row = stored->row;
    stored->row = 0;
    copy_attach_memory(publication, copy, *fd);
    *fd = -1;
    return GEMMD_OK;
}

static gemmd_status restore_part(struct stored_record *stored, struct reason *why)
{
    struct publication *part;

    if (!publication_with_id(stored->record->pack))
        return REFUSE(why, GEMMD_NO_DEVICE, "its device is no longer served");
    TRY(restore_publication(stored->record, &part, why));
    part->record_row = stored->row;
    stored->row = 0;
    return GEMMD_OK;
}

/* A buffer that the record names may have ended, and so may the reader. */
static void restore_refs(const Control__StoreRecord *record, const uint64_t *ids, size_t count)
{
    int none = -1, *lease = fd_store_inherited(record->lease, record->uid);
    struct worker_slot *slot = slot_of(record);
    struct reader *reader;
    struct reason why;

    if (!slot || reader_restore(slot, record, lease ? lease : &none, &reader, &why) != GEMMD_OK)
        return;
    for (size_t i = 0; i < count; i++) {
        struct publication *publication = publication_with_id(ids[i]);

        if (publication && copy_on(backing_publication(publication), slot))
            reader_open(reader, publication, &why);
    }
}

static size_t restore_copies(const struct stored_records *all)
{
    size_t restored = 0;
    struct reason why;

    for (struct stored_record *stored = all->items; stored < all->items + all->count; stored++) {
        const Control__StoreRecord *record = stored->record;
        int *fd = fd_store_inherited(record->stored_fd_id, record->uid);

        if (fd && restore_copy(stored, fd, &why) == GEMMD_OK)
            restored++;
        else if (fd && *record->name)
            log_line(LEVEL_WARNING, "dropping the copy of user %u's \"%s\" on %s: %s", record->uid,
                     record->name, record->device, why.text);
    }
    return restored;
}

static void restore_parts(const struct stored_records *all)
{
    struct reason why;

    for (struct stored_record *stored = all->items; stored < all->items + all->count; stored++)
        if (stored->record->pack && restore_part(stored, &why) != GEMMD_OK)
            log_line(LEVEL_WARNING, "dropping user %u's \"%s\" from its pack: %s",
                     stored->record->uid, stored->record->name, why.text);
}

/* 0.1.0 recorded no readers, so each of its buffers is given one that has no lease. */
static void restore_readers(const struct stored_records *all)
{
    for (struct stored_record *stored = all->items; stored < all->items + all->count; stored++) {
        const Control__StoreRecord *record = stored->record;

        if (record->n_open_ids)
            restore_refs(record, record->open_ids, record->n_open_ids);
        else if (!record->readers_are_recorded && !record->is_kept)
            restore_refs(record, &record->id, 1);
    }
}

static void drop_what_has_no_reader(void)
{
    LIST_FOR_EACH(node, &publications) {
        if (PUBLICATION_AT(node)->state == PREPARING)
            publication_withdraw(PUBLICATION_AT(node));
        else
            publication_prune(PUBLICATION_AT(node));
    }
}

void restore_published_buffers(void)
{
    if (!is_pending)
        return;
    is_pending = false;

    struct stored_records all = fd_store_read_records();
    size_t restored = restore_copies(&all);
    restore_parts(&all);
    restore_readers(&all);
    drop_what_has_no_reader();
    for (size_t i = 0; i < all.count; i++)
        fd_store_erase_record(&all.items[i].row);
    stored_records_free(&all);
    fd_store_discard_untaken();
    log_line(LEVEL_INFO, "restored %zu stored copies of published buffers", restored);
}
