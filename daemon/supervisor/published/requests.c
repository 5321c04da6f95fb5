#include "daemon/supervisor/published/requests.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/device/device.h"
#include "daemon/supervisor/clients/user_limits.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/published/fd_store.h"
#include "daemon/supervisor/published/readers.h"
#include "proto/base/printable.h"

#define PIPE_BYTES (1 << 20)

/* A PublicationRequest while it is being decided. */
struct request_context {
    struct worker_slot *slot;
    const Control__PublicationRequest *publication_request;
    struct reader *reader;
    struct reason why;
    struct publication *opened; /* for a handle that the worker has yet to make */
    struct publication *mapped; /* whose memory its owner has asked for */
    int fd;                     /* for either of those, or the client's end of a lease */
};

static void log_event(const struct publication *publication, const char *event)
{
    log_line(LEVEL_DEBUG, "user %u's \"%s\" %s", publication->uid,
             quotable(printable_name(publication->name)).text, event);
}

/* Creates it for the requesting client, if that is within its user's limits. */
static gemmd_status create_publication(struct request_context *context,
                                       Control__StoreRecord *record,
                                       struct publication **publication)
{
    bool has_memory = record->id && !record->pack;
    struct published_amount room = {has_memory ? allocation_bytes(record->bytes) : 0, !record->pack,
                                    *record->name != '\0'};

    record->uid = context->publication_request->uid;
    record->gid = context->publication_request->gid;
    TRY(publications_check_room(record->uid, room, &context->why));
    TRY(publication_create(record, publication, &context->why));
    (*publication)->client = context->publication_request->client;
    return GEMMD_OK;
}

static gemmd_status refuse_while_loading(const struct publication *publication, struct reason *why)
{
    return REFUSE(why, GEMMD_PENDING, "client %" PRIu64 " is still loading \"%s\"",
                  publication->client, publication->name);
}

static gemmd_status check_name_is_free(struct request_context *context,
                                       const struct publication *holder, bool replaces)
{
    if (holder && holder->state == LOADING &&
        holder->client != context->publication_request->client)
        return refuse_while_loading(holder, &context->why);
    if (holder && holder->state != LOADING && !replaces)
        return REFUSE(&context->why, GEMMD_INVALID,
                      "\"%s\" is published already; replace or remove it", holder->name);
    return GEMMD_OK;
}

static gemmd_status claim(struct request_context *context, const Gemmd__Open *open)
{
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;
    const struct publication *holder;
    struct publication *made;

    record.name = open->name;
    record.audience = open->audience;
    TRY(create_publication(context, &record, &made));

    gemmd_status status = publication_reserve_name(made, &holder, &context->why);
    if (status != GEMMD_OK) {
        publication_withdraw(made);
        return status;
    }
    publication_take_name(made, LOADING);
    list_append(&context->reader->claims, &made->client_node);
    return GEMMD_OK;
}

/* All of publishing that can fail once the publication has been made. */
static gemmd_status prepare_first_copy(struct request_context *context, struct publication *made,
                                       struct copy **copy)
{
    const struct publication *holder;

    if (!is_pack(made))
        TRY(publication_reserve_name(made, &holder, &context->why));
    TRY(copy_create(made, context->slot, copy, &context->why));
    return reader_open(context->reader, made, &context->why);
}

static gemmd_status handle_publish(struct request_context *context, int *fd)
{
    const Gemmd__Publish *publish = context->publication_request->request->publish;
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;
    struct publication *made;
    struct copy *copy;

    TRY(check_name_is_free(context,
                           publication_named(context->publication_request->uid, publish->name),
                           publish->flags & GEMMD_PUBLISH_REPLACE));
    if (*fd < 0)
        return REFUSE(&context->why, GEMMD_NO_MEMORY,
                      "the daemon has no room for another descriptor");
    record.name = publish->name;
    record.description = publish->description;
    record.audience = publish->audience;
    record.id = context->publication_request->id;
    record.bytes = context->publication_request->bytes;
    TRY(create_publication(context, &record, &made));

    gemmd_status status = prepare_first_copy(context, made, &copy);
    if (status != GEMMD_OK || is_pack(made))
        publication_withdraw(made);
    else
        publication_take_name(made, publish->flags & GEMMD_PUBLISH_KEEP ? KEPT : PUBLISHED);
    TRY(status);
    copy_attach_memory(made, copy, *fd);
    *fd = -1;
    log_event(made, "is published");
    return GEMMD_OK;
}

static gemmd_status add_unnamed_part(struct request_context *context, const Gemmd__Part *part)
{
    const struct publication *pack = publication_with_id(part->pack);
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;
    struct publication *made;

    if (!pack || !is_pack(pack) || !reader_ref_to(context->reader, pack))
        return REFUSE(&context->why, GEMMD_BAD_HANDLE,
                      "this connection has no pack %" PRIu64 " open", part->pack);
    if (part->offset % PART_ALIGNMENT || part->offset > pack->bytes ||
        part->bytes > pack->bytes - part->offset)
        return REFUSE(&context->why, GEMMD_OUT_OF_BOUNDS,
                      "\"%.100s\" must lie within its pack's %" PRIu64
                      " bytes, and start at a multiple of %d",
                      part->name, pack->bytes, PART_ALIGNMENT);
    record.name = part->name;
    record.description = part->description;
    record.audience = context->publication_request->request->name_parts->audience;
    record.pack = part->pack;
    record.offset = part->offset;
    record.bytes = part->bytes;
    TRY(draw_published_id(&record.id, &context->why));
    TRY(create_publication(context, &record, &made));
    list_append(&context->reader->unnamed_parts, &made->client_node);
    context->reader->unnamed_part_count++;
    return GEMMD_OK;
}

static gemmd_status name_all_parts(struct request_context *context, bool replaces)
{
    struct list *parts = &context->reader->unnamed_parts;
    const struct publication *holder;

    LIST_FOR_EACH(node, parts) {
        struct publication *part = CONTAINER_OF(node, struct publication, client_node);

        TRY(publication_reserve_name(part, &holder, &context->why));
        TRY(check_name_is_free(context, holder == part ? NULL : holder, replaces));
    }
    for (struct list *node; (node = list_take(parts));)
        publication_take_name(CONTAINER_OF(node, struct publication, client_node), KEPT);
    context->reader->unnamed_part_count = 0;
    return GEMMD_OK;
}

static gemmd_status add_parts(struct request_context *context, const Gemmd__NameParts *naming)
{
    struct reader *reader = context->reader;

    if (naming->earlier == 0)
        reader_drop_unnamed_parts(reader);
    if (naming->earlier != reader->unnamed_part_count)
        return REFUSE(&context->why, GEMMD_CANCELLED,
                      "the %u parts before these were refused, or ended with their worker",
                      naming->earlier);
    for (size_t i = 0; i < naming->n_parts; i++)
        TRY(add_unnamed_part(context, naming->parts[i]));
    return reader->unnamed_part_count < naming->total ? GEMMD_OK
                                                      : name_all_parts(context, naming->replace);
}

static gemmd_status handle_name_parts(struct request_context *context)
{
    gemmd_status status = add_parts(context, context->publication_request->request->name_parts);

    if (status != GEMMD_OK)
        reader_drop_unnamed_parts(context->reader);
    return status;
}

static gemmd_status handle_check_room(struct request_context *context)
{
    const Gemmd__CheckRoom *check = context->publication_request->request->check_room;

    return publications_check_room(
        context->publication_request->uid,
        (struct published_amount){check->bytes, check->packs, check->names}, &context->why);
}

/* Finds a device to copy from. GEMMD_PENDING if all that have it are waiting for a new worker. */
static gemmd_status find_source(struct publication *publication, const struct copy **source,
                                struct reason *why)
{
    gemmd_status status =
        REFUSE(why, GEMMD_NO_DEVICE, "no device that has \"%s\" is working", publication->name);

    LIST_FOR_EACH(node, &backing_publication(publication)->copies) {
        *source = COPY_AT(node);
        if ((*source)->fd >= 0 && worker_slot_is_serving((*source)->slot))
            return GEMMD_OK;
        if ((*source)->fd >= 0 && (*source)->slot->state != SLOT_FAILED)
            status = GEMMD_PENDING;
    }
    return status;
}

static gemmd_status start_peer_copy(const struct publication *publication, const struct copy *from,
                                    const struct worker_slot *to, struct reason *why)
{
    Control__PeerCopy peer_copy = CONTROL__PEER_COPY__INIT;
    Control__ToWorker message = CONTROL__TO_WORKER__INIT;
    int memory_fd = fcntl(from->fd, F_DUPFD_CLOEXEC, 0), ends[2];

    if (memory_fd < 0 || pipe2(ends, O_CLOEXEC) != 0) {
        reason_set(why, "cannot make the descriptors for a copy: %m");
        if (memory_fd >= 0)
            close(memory_fd);
        return GEMMD_NO_MEMORY;
    }
    /* If this is refused, the copy is merely slower. */
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
    peer_copy.id = publication->id;
    peer_copy.bytes = publication->bytes;
    peer_copy.uid = publication->uid;
    peer_copy.device_memory_is_auto = limits_device_memory_is_auto(
        &(struct credentials){.uid = publication->uid, .gid = publication->gid});
    message.body_case = CONTROL__TO_WORKER__BODY_SEND;
    message.send = &peer_copy;
    child_send_all(from->slot->worker, &message, (const int[]){ends[1], memory_fd}, 2);
    message.body_case = CONTROL__TO_WORKER__BODY_RECEIVE;
    message.receive = &peer_copy;
    child_send(to->worker, &message, ends[0]);
    return GEMMD_OK;
}

static gemmd_status start_copy(struct publication *publication, struct worker_slot *slot,
                               struct copy **copy, struct reason *why)
{
    struct publication *memory = backing_publication(publication);
    const struct copy *source;

    TRY(find_source(publication, &source, why));
    TRY(limits_check_copies(memory->uid, 1, why));
    TRY(fd_store_check_room(memory->uid, 1, STORE_FOR_COPIES, why));
    TRY(copy_create(memory, slot, copy, why));

    gemmd_status status = start_peer_copy(memory, source, slot, why);
    if (status != GEMMD_OK)
        copy_destroy(memory, *copy);
    return status;
}

/* A failed copy is reported once, so that whoever asks next gets another try. */
static gemmd_status get_copy(struct publication *publication, struct worker_slot *slot,
                             struct copy **copy, struct reason *why)
{
    *copy = copy_on(backing_publication(publication), slot);
    if (!*copy)
        TRY(start_copy(publication, slot, copy, why));

    gemmd_status failure = (*copy)->failure;
    if (failure != GEMMD_OK) {
        reason_set(why, "cannot copy \"%.100s\" to %s: %s", publication->name, slot->name,
                   (*copy)->why_failed ? (*copy)->why_failed : "out of memory");
        copy_destroy(backing_publication(publication), *copy);
        return failure;
    }
    if ((*copy)->fd < 0)
        return REFUSE(why, GEMMD_PENDING, "\"%s\" is still being copied to %s", publication->name,
                      slot->name);
    return GEMMD_OK;
}

/* A buffer that this user may not open gets the same error, so that names cannot be probed. */
static gemmd_status no_such_name(uint32_t owner, const char *name, struct reason *why)
{
    return REFUSE(why, GEMMD_BAD_HANDLE,
                  "user %u has published no buffer named \"%s\" that this user may open", owner,
                  name);
}

/* An ID is no secret, so it opens a buffer that has lost its name only for one who had it open.
 * While a reader with no lease is awaited, whose user may be unknown, all the audience may. */
static bool may_reopen_by_id(const struct publication *publication,
                             const Control__PublicationRequest *publication_request)
{
    return publication &&
           publication_is_visible_to(publication, CREDENTIALS_OF(publication_request)) &&
           (publication->state == PUBLISHED || publication->state == KEPT ||
            may_be_reader_of(publication, publication_request->uid));
}

static gemmd_status handle_open(struct request_context *context)
{
    const Control__PublicationRequest *publication_request = context->publication_request;
    const Gemmd__Open *open = publication_request->request->open;
    uint32_t owner = open->set_owner_case ? open->owner : publication_request->uid;
    struct publication *publication =
        open->id ? publication_with_id(open->id) : publication_named(owner, open->name);
    struct copy *copy;

    if (open->id && !may_reopen_by_id(publication, publication_request))
        return REFUSE(&context->why, GEMMD_LOST, "the published buffer did not outlive its worker");
    if (open->or_claim && owner != publication_request->uid)
        return REFUSE(&context->why, GEMMD_INVALID, "only its own user may claim a name");
    if (open->or_claim && !publication)
        return claim(context, open);
    if (!publication ||
        !publication_is_visible_to(publication, CREDENTIALS_OF(publication_request)))
        return no_such_name(owner, open->name, &context->why);
    if (publication->state == LOADING)
        return refuse_while_loading(publication, &context->why);
    if (context->reader->lease >= 0 && !context->reader->lease_stored_fd_id)
        TRY(fd_store_check_room(publication_request->uid, 1,
                                open->id ? STORE_FOR_RECOVERY : STORE_FOR_OPENING, &context->why));
    TRY(get_copy(publication, context->slot, &copy, &context->why));
    context->fd = fcntl(copy->fd, F_DUPFD_CLOEXEC, 0);
    if (context->fd < 0)
        return REFUSE(&context->why, GEMMD_NO_MEMORY, "cannot copy a descriptor: %m");

    gemmd_status status = reader_open(context->reader, publication, &context->why);
    context->opened = status == GEMMD_OK ? publication : NULL;
    return status;
}

/* A descriptor of device memory gives write access, to the rest of its pack too. */
static gemmd_status handle_get_memory(struct request_context *context)
{
    const Control__PublicationRequest *publication_request = context->publication_request;
    struct publication *publication =
        publication_with_id(publication_request->request->get_published_memory->id);
    struct copy *copy;

    if (!publication || !reader_ref_to(context->reader, publication))
        return REFUSE(&context->why, GEMMD_BAD_HANDLE,
                      "this connection has no such published buffer open");
    if (publication->uid != publication_request->uid)
        return REFUSE(&context->why, GEMMD_DENIED,
                      "only its owner, user %u, may map a published buffer, since a mapping could "
                      "be written; give it to requests as an operand instead",
                      publication->uid);
    TRY(get_copy(publication, context->slot, &copy, &context->why));
    context->fd = fcntl(copy->fd, F_DUPFD_CLOEXEC, 0);
    if (context->fd < 0)
        return REFUSE(&context->why, GEMMD_NO_MEMORY, "cannot copy a descriptor: %m");
    context->mapped = publication;
    return GEMMD_OK;
}

static gemmd_status handle_drop_claim(struct request_context *context)
{
    const Control__PublicationRequest *publication_request = context->publication_request;
    const char *name = publication_request->request->drop_claim->name;
    struct publication *publication = publication_named(publication_request->uid, name);

    if (!publication || publication->state != LOADING ||
        publication->client != publication_request->client)
        return REFUSE(&context->why, GEMMD_BAD_HANDLE, "this connection has no claim to \"%s\"",
                      name);
    publication_withdraw(publication);
    return GEMMD_OK;
}

static gemmd_status handle_unpublish(struct request_context *context)
{
    const Gemmd__Unpublish *unpublish = context->publication_request->request->unpublish;
    uint32_t uid = context->publication_request->uid;
    uint32_t owner = unpublish->set_owner_case ? unpublish->owner : uid;
    struct publication *publication = publication_named(owner, unpublish->name);

    if (owner != uid)
        TRY(check_is_admin(&supervisor.config, CREDENTIALS_OF(context->publication_request),
                           "remove another user's buffer", &context->why));
    if (!publication)
        return REFUSE(&context->why, GEMMD_BAD_HANDLE,
                      "user %u has published no buffer named \"%s\"", owner, unpublish->name);
    log_event(publication, "is removed");
    publication_withdraw(publication);
    return GEMMD_OK;
}

static gemmd_status dispatch(struct request_context *context, int *fd)
{
    TRY(reader_of(context->slot, context->publication_request, &context->reader, &context->why));
    switch (context->publication_request->request->body_case) {
    case GEMMD__REQUEST__BODY_TAKE_LEASE:
        return reader_create_lease(context->reader, &context->fd, &context->why);
    case GEMMD__REQUEST__BODY_CHECK_ROOM:
        return handle_check_room(context);
    case GEMMD__REQUEST__BODY_NAME_PARTS:
        return handle_name_parts(context);
    case GEMMD__REQUEST__BODY_PUBLISH:
        return handle_publish(context, fd);
    case GEMMD__REQUEST__BODY_OPEN:
        return handle_open(context);
    case GEMMD__REQUEST__BODY_GET_PUBLISHED_MEMORY:
        return handle_get_memory(context);
    case GEMMD__REQUEST__BODY_DROP_CLAIM:
        return handle_drop_claim(context);
    default:
        return handle_unpublish(context);
    }
}

void published_on_request(struct worker_slot *slot,
                          const Control__PublicationRequest *publication_request, int *fd)
{
    struct request_context context = {slot, publication_request, .fd = -1};
    Gemmd__Opened opened = GEMMD__OPENED__INIT;
    Gemmd__BufferCreated memory = GEMMD__BUFFER_CREATED__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    Control__BufferLocation location = CONTROL__BUFFER_LOCATION__INIT;
    Control__ToWorker message = CONTROL__TO_WORKER__INIT;

    reply.status = dispatch(&context, fd);
    if (reply.status != GEMMD_OK)
        reply.reason = context.why.text;
    if (context.opened) {
        opened.id = context.opened->id;
        opened.bytes = context.opened->bytes;
        opened.description = (char *)context.opened->description;
        reply.body_case = GEMMD__REPLY__BODY_OPENED;
        reply.opened = &opened;
        location.memory_id = backing_publication(context.opened)->id;
        location.memory_bytes = backing_publication(context.opened)->bytes;
        location.offset = context.opened->offset;
        message.location = &location;
    }
    if (context.mapped) {
        struct publication *backing = backing_publication(context.mapped);

        memory.allocation = backing->id;
        memory.allocation_bytes = allocation_bytes(backing->bytes);
        memory.offset = context.mapped->offset;
        reply.body_case = GEMMD__REPLY__BODY_BUFFER_CREATED;
        reply.buffer_created = &memory;
    }
    message.body_case = CONTROL__TO_WORKER__BODY_PUBLICATION_REPLY;
    message.publication_reply = &reply;
    child_send(slot->worker, &message, context.fd);
}

/* The buffer may have ended while it was being copied. */
void published_on_peer_copy_result(const struct worker_slot *slot,
                                   const Control__PeerCopyResult *result, int *fd)
{
    struct publication *publication = publication_with_id(result->id);
    struct copy *copy = publication ? copy_on(publication, slot) : NULL;

    if (!copy)
        return;
    if (*fd >= 0) {
        copy_attach_memory(publication, copy, *fd);
        *fd = -1;
        return;
    }
    copy->failure = result->status ? (gemmd_status)result->status : GEMMD_NO_MEMORY;
    copy->why_failed = strdup(result->status ? result->reason : "no room for its descriptor");
}
