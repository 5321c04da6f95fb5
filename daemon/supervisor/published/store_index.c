#include "daemon/supervisor/published/store_index.h"

#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/supervisor/published/fd_store.h"

/* The CPU has no UUID. */
Control__StoreRecord fd_store_record_for(const struct worker_slot *slot)
{
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;

    record.device = record.device_name = (char *)slot->name;
    if (slot->probed) {
        record.device = slot->probed->uuid;
        record.pci_address = slot->probed->pci_address;
    }
    return record;
}

static void describe(const struct publication *publication, Control__StoreRecord *record)
{
    record->id = publication->id;
    record->bytes = publication->bytes;
    record->name = (char *)publication->name;
    record->description = (char *)publication->description;
    record->uid = publication->uid;
    record->gid = publication->gid;
    record->audience = publication->audience;
    record->is_kept = publication->state == KEPT;
    record->is_withdrawn = publication->state == WITHDRAWN || publication->state == PREPARING;
    record->readers_are_recorded = true;
}

static gemmd_status store_copy(const struct publication *publication, struct copy *copy,
                               struct reason *why)
{
    Control__StoreRecord record = fd_store_record_for(copy->slot);

    if (!copy->tag)
        TRY(fd_store_add_descriptor(copy->fd, publication->uid, &copy->tag, why));
    record.tag = copy->tag;
    describe(publication, &record);
    return fd_store_write_record(&copy->row, &record, why);
}

void save_copy(const struct publication *publication, struct copy *copy)
{
    struct reason why;

    if (systemd_is_present() && store_copy(publication, copy, &why) != GEMMD_OK)
        log_line(LEVEL_WARNING, "user %u's \"%s\" will not outlive a restart on %s: %s",
                 publication->uid, is_pack(publication) ? "pack" : publication->name,
                 copy->slot->name, why.text);
}

void deposit_remove_copy(struct copy *copy)
{
    fd_store_remove_descriptor(&copy->tag);
    fd_store_erase_record(&copy->row);
}

static void put_part(struct publication *part)
{
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;
    struct reason why;

    describe(part, &record);
    record.pack = part->pack->id;
    record.offset = part->offset;
    if (fd_store_write_record(&part->row, &record, &why) != GEMMD_OK)
        log_line(LEVEL_WARNING, "user %u's \"%s\" will not outlive a restart: %s", part->uid,
                 part->name, why.text);
}

void save_state(struct publication *publication)
{
    if (publication->pack && systemd_is_present())
        put_part(publication);
    LIST_FOR_EACH(node, &publication->copies) {
        if (COPY_AT(node)->tag)
            save_copy(publication, COPY_AT(node));
    }
}

void deposit_remove_part(struct publication *part)
{
    fd_store_erase_record(&part->row);
}

static void warn_of_reader(const struct reader *reader, const struct reason *why)
{
    log_line(LEVEL_WARNING, "a restart may end what a client of user %u has open on %s: %s",
             reader->uid, reader->slot->name, why->text);
}

void save_holds(struct reader *reader, size_t record_number)
{
    Control__StoreRecord record = fd_store_record_for(reader->slot);
    size_t first = record_number * HOLDS_PER_RECORD;
    uint64_t ids[HOLDS_PER_RECORD];
    struct reason why;

    if (!systemd_is_present())
        return;
    if (first == reader->hold_count) {
        fd_store_erase_record(&reader->rows[record_number]);
        return;
    }
    if (reader->hold_count == 1 && reader->lease >= 0 && !reader->lease_tag &&
        fd_store_add_descriptor(reader->lease, reader->uid, &reader->lease_tag, &why) != GEMMD_OK)
        warn_of_reader(reader, &why);
    record.uid = reader->uid;
    record.lease = reader->lease_tag;
    record.open_ids = ids;
    record.n_open_ids = min_u64(reader->hold_count - first, HOLDS_PER_RECORD);
    for (size_t i = 0; i < record.n_open_ids; i++)
        ids[i] = reader->holds[first + i]->publication->id;
    if (fd_store_write_record(&reader->rows[record_number], &record, &why) != GEMMD_OK)
        warn_of_reader(reader, &why);
}

void deposit_remove_lease(struct reader *reader)
{
    fd_store_remove_descriptor(&reader->lease_tag);
}
