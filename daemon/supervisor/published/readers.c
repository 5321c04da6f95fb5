#include "daemon/supervisor/published/readers.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/base/closer.h"
#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/supervisor/clients/user_limits.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/published/fd_store.h"
#include "daemon/supervisor/published/store_retry.h"

/* How long a reader with no lease is awaited, since nothing tells whether its client lives. */
#define WAIT_WITHOUT_LEASE_MS 60000

/* A client that is between workers has a few leases at most for each of its connections. */
#define OLD_LEASES_PER_CONNECTION 4

#define READER_AT(at) CONTAINER_OF(at, struct reader, node)
#define REF_AT(at) CONTAINER_OF(at, struct reader_ref, node)

static const union charge ref_charge = {.objects = sizeof(struct reader_ref) +
                                                   2 * sizeof(struct reader_ref *)};
static const union charge lease_charge = {.open_files = 1};

static struct list readers = {&readers, &readers};

static gemmd_status no_memory(struct reason *why)
{
    return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory to note an open buffer");
}

static struct reader *reader_connected_as(uint64_t client)
{
    LIST_FOR_EACH(node, &readers) {
        if (READER_AT(node)->client == client)
            return READER_AT(node);
    }
    return NULL;
}

static gemmd_status create(struct worker_slot *slot, uint64_t client, uint32_t uid,
                           struct reader **reader, struct reason *why)
{
    struct reader *made = malloc(sizeof *made);

    if (!made)
        return no_memory(why);
    *made = (struct reader){.client = client, .uid = uid, .slot = slot, .lease = -1};
    list_init(&made->claims);
    list_init(&made->unnamed_parts);
    list_append(&readers, &made->node);
    *reader = made;
    return GEMMD_OK;
}

gemmd_status reader_of(struct worker_slot *slot,
                       const Control__PublicationRequest *publication_request,
                       struct reader **reader, struct reason *why)
{
    *reader = reader_connected_as(publication_request->client);
    return *reader
               ? GEMMD_OK
               : create(slot, publication_request->client, publication_request->uid, reader, why);
}

struct reader_ref *reader_ref_to(const struct reader *reader, const struct publication *publication)
{
    LIST_FOR_EACH(node, &publication->refs) {
        if (REF_AT(node)->reader == reader)
            return REF_AT(node);
    }
    return NULL;
}

static gemmd_status store_lease(struct reader *reader, struct reason *why)
{
    if (reader->lease < 0 || reader->lease_stored_fd_id || !reader->ref_count)
        return GEMMD_OK;
    return fd_store_add_descriptor(reader->lease, reader->uid, &reader->lease_stored_fd_id, why);
}

static gemmd_status write_refs(struct reader *reader, size_t record_number, struct reason *why)
{
    Control__StoreRecord record = fd_store_record_for(reader->slot);
    size_t first = record_number * REFS_PER_RECORD;
    uint64_t ids[REFS_PER_RECORD];

    if (first == reader->ref_count) {
        fd_store_erase_record(&reader->record_rows[record_number]);
        return GEMMD_OK;
    }
    record.uid = reader->uid;
    record.lease = reader->lease_stored_fd_id;
    record.open_ids = ids;
    record.n_open_ids = min_u64(reader->ref_count - first, REFS_PER_RECORD);
    for (size_t i = 0; i < record.n_open_ids; i++)
        ids[i] = reader->refs[first + i]->publication->id;
    return fd_store_write_record(&reader->record_rows[record_number], &record, why);
}

/* Rewrites one of the reader's records in the descriptor store. Its first reference stores its
 * lease too. After a failure, only the retry does that, since it rewrites every record. */
static void save_refs(struct reader *reader, size_t record_number)
{
    struct reason why;

    if (!systemd_is_present())
        return;

    gemmd_status of_lease = reader->is_unsaved ? GEMMD_OK : store_lease(reader, &why);
    if (write_refs(reader, record_number, &why) == GEMMD_OK && of_lease == GEMMD_OK)
        return;
    if (!reader->is_unsaved)
        log_line(LEVEL_WARNING,
                 "what a client of user %u has open on %s might not outlive a restart yet: %s",
                 reader->uid, reader->slot->name, why.text);
    reader->is_unsaved = true;
    store_retry_later();
}

static gemmd_status write_all(struct reader *reader, struct reason *why)
{
    TRY(store_lease(reader, why));
    for (size_t number = 0; number < ceil_div(reader->ref_count, REFS_PER_RECORD); number++)
        TRY(write_refs(reader, number, why));
    return GEMMD_OK;
}

void readers_retry_saves(void)
{
    struct reason unused;

    LIST_FOR_EACH(node, &readers) {
        struct reader *reader = READER_AT(node);

        reader->is_unsaved = reader->is_unsaved && write_all(reader, &unused) != GEMMD_OK;
        if (reader->is_unsaved)
            store_retry_later();
    }
}

static bool make_room_for_ref(struct reader *reader)
{
    size_t old = reader->ref_capacity, capacity = old ? 2 * old : REFS_PER_RECORD;

    if (reader->ref_count < old)
        return true;

    struct reader_ref **refs =
        realloc((void *)reader->refs, capacity * sizeof(struct reader_ref *));
    if (!refs)
        return false;
    reader->refs = refs;

    unsigned *record_rows =
        realloc(reader->record_rows, capacity / REFS_PER_RECORD * sizeof *record_rows);
    if (!record_rows)
        return false;
    for (size_t i = old / REFS_PER_RECORD; i < capacity / REFS_PER_RECORD; i++)
        record_rows[i] = 0;
    reader->record_rows = record_rows;
    reader->ref_capacity = capacity;
    return true;
}

gemmd_status reader_open(struct reader *reader, struct publication *publication, struct reason *why)
{
    struct reader_ref *ref = reader_ref_to(reader, publication);

    if (ref) {
        ref->handles++;
        return GEMMD_OK;
    }
    if (reader->client) /* otherwise it is an earlier daemon's */
        TRY(limits_check(reader->uid, ref_charge, why));
    if (!make_room_for_ref(reader) || !(ref = malloc(sizeof *ref)))
        return no_memory(why);
    *ref = (struct reader_ref){
        .reader = reader, .publication = publication, .handles = 1, .index = reader->ref_count};
    limits_add(reader->uid, ref_charge);
    reader->refs[reader->ref_count++] = ref;
    list_append(&publication->refs, &ref->node);
    copy_on(backing_publication(publication), reader->slot)->ref_count++;
    save_refs(reader, ref->index / REFS_PER_RECORD);
    return GEMMD_OK;
}

/* The last reference moves into its place. That is recorded first, so that a crash loses none. */
static void drop_ref(struct reader_ref *ref)
{
    struct reader *reader = ref->reader;
    struct reader_ref *last = reader->refs[--reader->ref_count];

    last->index = ref->index;
    reader->refs[last->index] = last;
    if (last != ref)
        save_refs(reader, last->index / REFS_PER_RECORD);
    save_refs(reader, reader->ref_count / REFS_PER_RECORD);
    list_remove(&ref->node);
    publication_drop_ref(ref->publication, reader->slot);
    limits_remove(reader->uid, ref_charge);
    free(ref);
}

void readers_close_handle(uint64_t client, uint64_t id)
{
    struct reader_ref *ref = reader_ref_to(reader_connected_as(client), publication_with_id(id));

    if (--ref->handles == 0)
        drop_ref(ref);
}

static void free_reader(uv_handle_t *handle)
{
    struct reader *reader = CONTAINER_OF(handle, struct reader, watch.handle);

    if (reader->lease >= 0) {
        closer_close(reader->lease, account_of(reader->uid));
        limits_remove(reader->uid, lease_charge);
    }
    free((void *)reader->refs);
    free(reader->record_rows);
    free(reader);
}

static void destroy(struct reader *reader)
{
    while (reader->ref_count)
        drop_ref(reader->refs[reader->ref_count - 1]);
    fd_store_remove_descriptor(&reader->lease_stored_fd_id);
    list_remove(&reader->node);
    if (reader->watch.handle.loop)
        uv_close(&reader->watch.handle, free_reader);
    else
        free_reader(&reader->watch.handle);
}

/* Nothing is ever to be written to a lease, so any event is its end. */
static void on_lease_end(uv_poll_t *poll, int status, int events)
{
    struct reader *reader = CONTAINER_OF(poll, struct reader, watch.poll);

    (void)status;
    (void)events;
    uv_poll_stop(poll);
    reader->has_lease_ended = true;
    if (!reader->client)
        destroy(reader);
}

static bool watch_lease(struct reader *reader, int lease)
{
    if (uv_poll_init(&supervisor.loop, &reader->watch.poll, lease) != 0)
        return false;
    reader->lease = lease;
    limits_add(reader->uid, lease_charge);
    uv_poll_start(&reader->watch.poll, UV_READABLE, on_lease_end);
    uv_unref(&reader->watch.handle);
    return true;
}

static void on_wait_over(uv_timer_t *timer)
{
    destroy(CONTAINER_OF(timer, struct reader, watch.timer));
}

static void await_without_lease(struct reader *reader)
{
    uv_timer_init(&supervisor.loop, &reader->watch.timer);
    uv_timer_start(&reader->watch.timer, on_wait_over, WAIT_WITHOUT_LEASE_MS, 0);
    uv_unref(&reader->watch.handle);
}

static gemmd_status check_room_for_lease(uint32_t uid, struct reason *why)
{
    uint64_t count = 0;

    LIST_FOR_EACH(node, &readers)
        count += READER_AT(node)->uid == uid && !READER_AT(node)->client;
    if (count / OLD_LEASES_PER_CONNECTION < supervisor.config.connections_per_user)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_LIMIT,
                  "user %u still holds the leases of %d times connections_per_user connections "
                  "that have ended",
                  uid, OLD_LEASES_PER_CONNECTION);
}

gemmd_status reader_create_lease(struct reader *reader, int *fd, struct reason *why)
{
    int ends[2];

    if (reader->lease >= 0 || reader->ref_count)
        return REFUSE(why, GEMMD_INVALID,
                      "a connection takes one lease, before it opens any published buffer");
    TRY(check_room_for_lease(reader->uid, why));
    TRY(limits_check(reader->uid, lease_charge, why));
    if (pipe2(ends, O_CLOEXEC) != 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon cannot make a lease: %m");
    /* The least size, since the kernel limits the pages of all of a user's pipes. */
    fcntl(ends[0], F_SETPIPE_SZ, 1);
    if (watch_lease(reader, ends[0])) {
        *fd = ends[1];
        return GEMMD_OK;
    }
    close(ends[0]);
    close(ends[1]);
    return REFUSE(why, GEMMD_NO_MEMORY, "the daemon cannot watch a lease");
}

gemmd_status reader_restore(struct worker_slot *slot, const Control__StoreRecord *record,
                            int *lease, struct reader **reader, struct reason *why)
{
    LIST_FOR_EACH(node, &readers) {
        *reader = READER_AT(node);
        if ((*reader)->slot == slot && (*reader)->lease_stored_fd_id == record->lease)
            return GEMMD_OK;
    }
    if (record->lease && *lease < 0)
        return REFUSE(why, GEMMD_LOST, "its lease is gone");
    TRY(create(slot, 0, record->uid, reader, why));
    if (record->lease && watch_lease(*reader, *lease)) {
        (*reader)->lease_stored_fd_id = record->lease;
        *lease = -1;
    } else {
        await_without_lease(*reader);
    }
    return GEMMD_OK;
}

static void withdraw_all(struct list *list)
{
    for (struct list *node; (node = list_take(list));)
        publication_withdraw(CONTAINER_OF(node, struct publication, client_node));
}

void reader_drop_unnamed_parts(struct reader *reader)
{
    withdraw_all(&reader->unnamed_parts);
    reader->unnamed_part_count = 0;
}

/* A reader with no lease is kept only if it was the daemon that ended the connection. */
static void disconnect(struct reader *reader, bool was_cut_off)
{
    bool may_return = reader->lease >= 0 ? !reader->has_lease_ended : was_cut_off;

    reader->client = 0;
    withdraw_all(&reader->claims);
    reader_drop_unnamed_parts(reader);
    if (!may_return || reader->ref_count == 0)
        destroy(reader);
    else if (reader->lease < 0)
        await_without_lease(reader);
}

void readers_forget_client(uint64_t client)
{
    struct reader *reader = reader_connected_as(client);

    if (reader)
        disconnect(reader, supervisor.stopping);
}

void readers_forget_worker(const struct worker_slot *slot)
{
    LIST_FOR_EACH(node, &readers) {
        if (READER_AT(node)->slot == slot && READER_AT(node)->client)
            disconnect(READER_AT(node), true);
    }
}

uint64_t publication_count_handles(const struct publication *publication,
                                   const struct worker_slot *slot)
{
    uint64_t count = 0;

    LIST_FOR_EACH(node, &publication->refs)
        count += REF_AT(node)->reader->slot == slot ? REF_AT(node)->handles : 0;
    return count;
}

bool may_be_reader_of(const struct publication *publication, uint32_t uid)
{
    LIST_FOR_EACH(node, &publication->refs) {
        const struct reader *reader = REF_AT(node)->reader;

        if (!reader->client && (reader->uid == uid || reader->lease < 0))
            return true;
    }
    return false;
}
