#include "daemon/supervisor/published/publications.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/device/device.h"
#include "daemon/supervisor/clients/user_limits.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/published/fd_store.h"
#include "daemon/supervisor/published/store_retry.h"

/* For one user. An allocation takes a descriptor for every device that it is on. */
#define MAX_ALLOCATIONS 16384
#define MAX_NAMES 131072

/* NOLINTNEXTLINE(misc-redundant-expression): they are defined apart */
_Static_assert(PUBLISHED_GRAIN == ALLOCATION_GRAIN, "clients pack their arrays by the first");

/* One user's totals. They last as long as the process. */
struct publisher {
    struct publisher *next;
    uint32_t uid;
    struct published_amount used;
};

struct list publications = {&publications, &publications};

static struct publisher *publishers;
static void *by_name, *by_id;

/* Where the last page of a list began, so that the next need not be sought from the start. */
static struct list *list_cursor = &publications;

static int compare_names(const void *first, const void *second)
{
    const struct publication *a = first, *b = second;

    return a->uid != b->uid ? (a->uid > b->uid) - (a->uid < b->uid) : strcmp(a->name, b->name);
}

static int compare_ids(const void *first, const void *second)
{
    const struct publication *a = first, *b = second;

    return (a->id > b->id) - (a->id < b->id);
}

static struct publication *publication_in(const void *tree_node)
{
    return tree_node ? *(struct publication *const *)tree_node : NULL;
}

static gemmd_status no_memory(struct reason *why)
{
    return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another published buffer");
}

/* NULL if memory ran out. */
static struct publisher *publisher_of(uint32_t uid)
{
    struct publisher *publisher = publishers;

    while (publisher && publisher->uid != uid)
        publisher = publisher->next;
    if (publisher || !(publisher = malloc(sizeof *publisher)))
        return publisher;
    *publisher = (struct publisher){publishers, uid};
    return publishers = publisher;
}

gemmd_status publications_check_room(uint32_t uid, struct published_amount more, struct reason *why)
{
    const struct publisher *publisher = publisher_of(uid);
    uint64_t limit = supervisor.config.device_memory_per_user;

    if (!publisher)
        return no_memory(why);

    const struct published_amount *used = &publisher->used;
    if (more.names && used->names + more.names > MAX_NAMES)
        return REFUSE(why, GEMMD_LIMIT,
                      "user %u would have %" PRIu64 " published buffers, but may have at most %d",
                      uid, used->names + more.names, MAX_NAMES);
    if (more.allocations && used->allocations + more.allocations > MAX_ALLOCATIONS)
        return REFUSE(why, GEMMD_LIMIT,
                      "a user may have at most %d published buffers, where those that are packed "
                      "together count as one",
                      MAX_ALLOCATIONS);
    if (more.bytes && limit && used->bytes + more.bytes > limit)
        return REFUSE(why, GEMMD_LIMIT,
                      "user %u would have published %" PRIu64
                      " bytes, past the device_memory_per_user of %" PRIu64,
                      uid, used->bytes + more.bytes, limit);

    uint64_t descriptors = more.bytes ? more.allocations : 0;
    TRY(fd_store_check_room(uid, descriptors, STORE_FOR_COPIES, why));
    TRY(limits_check_copies(uid, descriptors, why));
    return limits_check(uid,
                        (union charge){.objects = max_u64(more.names, more.allocations) *
                                                  sizeof(struct publication)},
                        why);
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

static gemmd_status write_copy(const struct publication *publication, struct copy *copy,
                               struct reason *why)
{
    Control__StoreRecord record = fd_store_record_for(copy->slot);

    if (!copy->stored_fd_id)
        TRY(fd_store_add_descriptor(copy->fd, publication->uid, &copy->stored_fd_id, why));
    record.stored_fd_id = copy->stored_fd_id;
    describe(publication, &record);
    return fd_store_write_record(&copy->record_row, &record, why);
}

static gemmd_status write_part(struct publication *part, struct reason *why)
{
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;

    describe(part, &record);
    record.pack = part->pack->id;
    record.offset = part->offset;
    return fd_store_write_record(&part->record_row, &record, why);
}

/* One failure does not keep the other copies' records from being brought up to date. */
static gemmd_status write_copies(const struct publication *publication, struct reason *why)
{
    gemmd_status status = GEMMD_OK;

    LIST_FOR_EACH(node, &publication->copies) {
        gemmd_status of_copy =
            COPY_AT(node)->fd < 0 ? GEMMD_OK : write_copy(publication, COPY_AT(node), why);

        status = of_copy == GEMMD_OK ? status : of_copy;
    }
    return status;
}

/* Brings its descriptors and records in the descriptor store up to date, if there is a store. */
static void save(struct publication *publication)
{
    struct reason why;

    if (!systemd_is_present())
        return;

    gemmd_status status =
        publication->pack ? write_part(publication, &why) : write_copies(publication, &why);
    if (status != GEMMD_OK && !publication->is_unsaved)
        log_line(LEVEL_WARNING, "user %u's \"%s\" would not outlive a restart yet: %s",
                 publication->uid, is_pack(publication) ? "pack" : publication->name, why.text);
    publication->is_unsaved = status != GEMMD_OK;
    if (publication->is_unsaved)
        store_retry_later();
}

void publications_retry_saves(void)
{
    LIST_FOR_EACH(node, &publications) {
        if (PUBLICATION_AT(node)->is_unsaved)
            save(PUBLICATION_AT(node));
    }
}

/* Adds it to its user's totals and its pack's, or with a sign of -1 takes it from them. */
static void count(const struct publication *publication, int sign)
{
    struct published_amount *used = &publisher_of(publication->uid)->used;
    struct publication *pack = publication->pack;
    uint64_t one = (uint64_t)sign;

    (sign > 0 ? limits_add : limits_remove)(publication->uid,
                                            (union charge){.objects = sizeof *publication});
    used->names += is_pack(publication) ? 0 : one;
    if (pack) {
        pack->part_count += one;
        pack->part_bytes += one * part_bytes_of(publication);
    } else {
        used->allocations += one;
        used->bytes += publication->id ? one * allocation_bytes(publication->bytes) : 0;
    }
}

gemmd_status publication_create(const Control__StoreRecord *record,
                                struct publication **publication, struct reason *why)
{
    static uint64_t last_serial;
    struct publication *made = publisher_of(record->uid) ? malloc(sizeof *made) : NULL;

    if (!made)
        return no_memory(why);
    *made = (struct publication){.serial = ++last_serial,
                                 .state = PREPARING,
                                 .uid = record->uid,
                                 .gid = record->gid,
                                 .audience = record->audience,
                                 .id = record->id,
                                 .bytes = record->bytes,
                                 .pack = publication_with_id(record->pack),
                                 .offset = record->offset};
    if (made->id && publication_in(tsearch(made, &by_id, compare_ids)) != made) {
        free(made);
        return no_memory(why);
    }
    COPY_TEXT(made->name, record->name);
    COPY_TEXT(made->description, record->description);
    list_init(&made->client_node);
    list_init(&made->copies);
    list_init(&made->refs);
    list_append(&publications, &made->node);
    count(made, 1);
    if (made->pack)
        made->pack->published_part_count++;
    *publication = made;
    return GEMMD_OK;
}

static void destroy(struct publication *publication)
{
    if (list_cursor == &publication->node)
        list_cursor = list_cursor->previous;
    if (publication->id)
        tdelete(publication, &by_id, compare_ids);
    fd_store_erase_record(&publication->record_row);
    count(publication, -1);
    list_remove(&publication->node);
    free(publication);
}

gemmd_status publication_reserve_name(struct publication *publication,
                                      const struct publication **holder, struct reason *why)
{
    *holder = publication_in(tsearch(publication, &by_name, compare_names));
    return *holder ? GEMMD_OK : no_memory(why);
}

/* The old holder goes first, so that the descriptor store never has two of one name. */
void publication_take_name(struct publication *publication, enum publication_state state)
{
    struct publication **entry = tfind(publication, &by_name, compare_names), *old = *entry;

    *entry = publication;
    if (old != publication)
        publication_withdraw(old);
    publication->state = state;
    save(publication);
}

bool publication_is_visible_to(const struct publication *publication, const struct credentials *who)
{
    return publication->uid == who->uid || publication->audience == GEMMD_FOR_EVERYONE ||
           (publication->audience == GEMMD_FOR_GROUP && is_in_group(who, publication->gid));
}

struct publication *publication_named(uint32_t uid, const char *name)
{
    struct publication wanted = {.uid = uid};

    COPY_TEXT(wanted.name, name);
    return publication_in(tfind(&wanted, &by_name, compare_names));
}

struct publication *publication_with_id(uint64_t id)
{
    return publication_in(tfind(&(struct publication){.id = id}, &by_id, compare_ids));
}

struct list *publications_from(uint64_t serial)
{
    if (list_cursor == &publications || PUBLICATION_AT(list_cursor)->serial > serial)
        list_cursor = publications.next;
    while (list_cursor != &publications && PUBLICATION_AT(list_cursor)->serial < serial)
        list_cursor = list_cursor->next;
    return list_cursor;
}

struct copy *copy_on(const struct publication *publication, const struct worker_slot *slot)
{
    LIST_FOR_EACH(node, &publication->copies) {
        if (COPY_AT(node)->slot == slot)
            return COPY_AT(node);
    }
    return NULL;
}

gemmd_status copy_create(struct publication *publication, struct worker_slot *slot,
                         struct copy **copy, struct reason *why)
{
    *copy = malloc(sizeof **copy);
    if (!*copy)
        return no_memory(why);
    **copy = (struct copy){.slot = slot, .fd = -1};
    list_append(&publication->copies, &(*copy)->node);
    return GEMMD_OK;
}

void copy_attach_memory(struct publication *publication, struct copy *copy, int fd)
{
    copy->fd = fd;
    copy->slot->counters->published_bytes += allocation_bytes(publication->bytes);
    copy->slot->counters->device_bytes += allocation_bytes(publication->bytes);
    limits_add_copy(publication->uid, copy->slot->index, allocation_bytes(publication->bytes));
    save(publication);
}

void copy_destroy(const struct publication *publication, struct copy *copy)
{
    if (copy->fd >= 0) {
        fd_store_remove_descriptor(&copy->stored_fd_id);
        fd_store_erase_record(&copy->record_row);
        close(copy->fd);
        limits_remove_copy(publication->uid, copy->slot->index,
                           allocation_bytes(publication->bytes));
        copy->slot->counters->published_bytes -= allocation_bytes(publication->bytes);
        copy->slot->counters->device_bytes -= allocation_bytes(publication->bytes);
    }
    list_remove(&copy->node);
    free(copy->why_failed);
    free(copy);
}

/* Whether it stays, with all its copies, even if nobody has it open. */
static bool outlives_its_readers(const struct publication *publication)
{
    return (publication->state != PUBLISHED && publication->state != WITHDRAWN) ||
           publication->published_part_count > 0;
}

static void prune_one(struct publication *publication)
{
    bool is_open = !list_is_empty(&publication->refs) || publication->part_count > 0;

    if (outlives_its_readers(publication) || (is_open && publication->state == PUBLISHED))
        return;
    LIST_FOR_EACH(node, &publication->copies) {
        if (COPY_AT(node)->ref_count == 0)
            copy_destroy(publication, COPY_AT(node));
    }
    if (is_open)
        return;
    if (publication->state == PUBLISHED)
        tdelete(publication, &by_name, compare_names);
    destroy(publication);
}

void publication_prune(struct publication *publication)
{
    struct publication *pack = publication->pack;

    prune_one(publication);
    if (pack)
        prune_one(pack);
}

void publication_withdraw(struct publication *publication)
{
    struct publication **entry = tfind(publication, &by_name, compare_names);

    if (entry && *entry == publication)
        tdelete(publication, &by_name, compare_names);
    if (publication->pack)
        publication->pack->published_part_count--;
    list_remove(&publication->client_node);
    publication->state = WITHDRAWN;
    save(publication);
    publication_prune(publication);
}

void publication_drop_ref(struct publication *publication, const struct worker_slot *slot)
{
    struct publication *memory = backing_publication(publication);
    struct copy *copy = copy_on(memory, slot);

    if (--copy->ref_count == 0 && !outlives_its_readers(memory))
        copy_destroy(memory, copy);
    publication_prune(publication);
}

void publications_forget_worker(const struct worker_slot *slot)
{
    LIST_FOR_EACH(node, &publications) {
        struct copy *copy = copy_on(PUBLICATION_AT(node), slot);

        if (copy && copy->fd < 0)
            copy_destroy(PUBLICATION_AT(node), copy);
    }
}
