#include "daemon/supervisor/published/store_index.h"

#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/supervisor/published/fd_store.h"

/* The CPU has no UUID. */
Control__StoreRecord deposit_record_on(const struct post *post)
{
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;

    record.device = record.device_name = (char *)post->name;
    if (post->surveyed) {
        record.device = post->surveyed->uuid;
        record.pci_address = post->surveyed->pci_address;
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
    Control__StoreRecord record = deposit_record_on(copy->post);

    if (!copy->tag)
        TRY(fd_store_add_descriptor(copy->fd, publication->uid, &copy->tag, why));
    record.tag = copy->tag;
    describe(publication, &record);
    return fd_store_write_record(&copy->slot, &record, why);
}

void deposit_put_copy(const struct publication *publication, struct copy *copy)
{
    struct reason why;

    if (manager_is_listening() && store_copy(publication, copy, &why) != GEMMD_OK)
        log_line(LEVEL_WARNING, "user %u's \"%s\" will not outlive a restart on %s: %s",
                 publication->uid, is_pack(publication) ? "pack" : publication->name,
                 copy->post->name, why.text);
}

void deposit_remove_copy(struct copy *copy)
{
    fd_store_remove_descriptor(&copy->tag);
    fd_store_erase_record(&copy->slot);
}

static void put_part(struct publication *part)
{
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;
    struct reason why;

    describe(part, &record);
    record.pack = part->pack->id;
    record.offset = part->offset;
    if (fd_store_write_record(&part->slot, &record, &why) != GEMMD_OK)
        log_line(LEVEL_WARNING, "user %u's \"%s\" will not outlive a restart: %s", part->uid,
                 part->name, why.text);
}

void deposit_update(struct publication *publication)
{
    if (publication->pack && manager_is_listening())
        put_part(publication);
    LIST_FOR_EACH(node, &publication->copies) {
        if (COPY_AT(node)->tag)
            deposit_put_copy(publication, COPY_AT(node));
    }
}

void deposit_remove_part(struct publication *part)
{
    fd_store_erase_record(&part->slot);
}

static void warn_of_reader(const struct reader *reader, const struct reason *why)
{
    log_line(LEVEL_WARNING, "a restart may end what a client of user %u has open on %s: %s",
             reader->uid, reader->post->name, why->text);
}

void deposit_put_holds(struct reader *reader, size_t record_number)
{
    Control__StoreRecord record = deposit_record_on(reader->post);
    size_t first = record_number * HOLDS_PER_RECORD;
    uint64_t ids[HOLDS_PER_RECORD];
    struct reason why;

    if (!manager_is_listening())
        return;
    if (first == reader->hold_count) {
        fd_store_erase_record(&reader->slots[record_number]);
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
    if (fd_store_write_record(&reader->slots[record_number], &record, &why) != GEMMD_OK)
        warn_of_reader(reader, &why);
}

void deposit_remove_lease(struct reader *reader)
{
    fd_store_remove_descriptor(&reader->lease_tag);
}
