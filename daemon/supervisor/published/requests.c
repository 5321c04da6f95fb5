#include "daemon/supervisor/published/requests.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/device/device.h"
#include "daemon/supervisor/clients/user_limits.h"
#include "daemon/supervisor/published/fd_store.h"
#include "daemon/supervisor/published/readers.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/connection_counts.h"
#include "proto/printable.h"

#define PIPE_BYTES (1 << 20)

/* A petition while it is being decided. */
struct hearing {
    struct post *post;
    const Control__NameRequest *petition;
    struct reader *reader;
    struct reason why;
    struct publication *opened; /* for a handle that the worker has yet to make */
    int fd;                     /* for that handle, or the client's end of a lease */
};

static void log_event(const struct publication *publication, const char *event)
{
    log_line(LEVEL_DEBUG, "user %u's \"%s\" %s", publication->uid,
             quotable(printable_name(publication->name)).text, event);
}

/* Makes it for the petitioner, if their user has room for it. */
static gemmd_status create_publication(struct hearing *hearing, Control__StoreRecord *record,
                                       struct publication **publication)
{
    bool has_memory = record->id && !record->pack;
    struct room room = {has_memory ? allocation_bytes(record->bytes) : 0, !record->pack,
                        *record->name != '\0'};

    record->uid = hearing->petition->uid;
    record->gid = hearing->petition->gid;
    TRY(publications_check_room(record->uid, room, &hearing->why));
    TRY(publication_create(record, publication, &hearing->why));
    (*publication)->client = hearing->petition->client;
    return GEMMD_OK;
}

static gemmd_status await_loader(const struct publication *publication, struct reason *why)
{
    return REFUSE(why, GEMMD_PENDING, "client %" PRIu64 " is still loading \"%s\"",
                  publication->client, publication->name);
}

static gemmd_status check_name_is_free(struct hearing *hearing, const struct publication *holder,
                                       bool replaces)
{
    if (holder && holder->state == LOADING && holder->client != hearing->petition->client)
        return await_loader(holder, &hearing->why);
    if (holder && holder->state != LOADING && !replaces)
        return REFUSE(&hearing->why, GEMMD_INVALID,
                      "\"%s\" is published already; replace or remove it", holder->name);
    return GEMMD_OK;
}

static gemmd_status claim(struct hearing *hearing, const Gemmd__Open *open)
{
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;
    const struct publication *holder;
    struct publication *made;

    record.name = open->name;
    record.audience = open->audience;
    TRY(create_publication(hearing, &record, &made));

    gemmd_status status = publication_reserve_name(made, &holder, &hearing->why);
    if (status != GEMMD_OK) {
        publication_withdraw(made);
        return status;
    }
    publication_take_name(made, LOADING);
    list_append(&hearing->reader->claims, &made->client_node);
    return GEMMD_OK;
}

/* All of publishing that can fail once the publication has been made. */
static gemmd_status prepare_first_copy(struct hearing *hearing, struct publication *made,
                                       struct copy **copy)
{
    const struct publication *holder;

    if (!is_pack(made))
        TRY(publication_reserve_name(made, &holder, &hearing->why));
    TRY(copy_create(made, hearing->post, copy, &hearing->why));
    return reader_open(hearing->reader, made, &hearing->why);
}

static gemmd_status hear_publish(struct hearing *hearing, int *fd)
{
    const Gemmd__Publish *publish = hearing->petition->request->publish;
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;
    struct publication *made;
    struct copy *copy;

    TRY(check_name_is_free(hearing, publication_named(hearing->petition->uid, publish->name),
                           publish->flags & GEMMD_PUBLISH_REPLACE));
    if (*fd < 0)
        return REFUSE(&hearing->why, GEMMD_NO_MEMORY,
                      "the daemon has no room for another descriptor");
    record.name = publish->name;
    record.description = publish->description;
    record.audience = publish->audience;
    record.id = hearing->petition->id;
    record.bytes = hearing->petition->bytes;
    TRY(create_publication(hearing, &record, &made));

    gemmd_status status = prepare_first_copy(hearing, made, &copy);
    if (status != GEMMD_OK || is_pack(made))
        publication_withdraw(made);
    else
        publication_take_name(made, publish->flags & GEMMD_PUBLISH_KEEP ? KEPT : PUBLISHED);
    TRY(status);
    copy_arrive(made, copy, *fd);
    *fd = -1;
    log_event(made, "is published");
    return GEMMD_OK;
}

static gemmd_status add_unnamed_part(struct hearing *hearing, const Gemmd__Part *part)
{
    const struct publication *pack = publication_numbered(part->pack);
    Control__StoreRecord record = CONTROL__STORE_RECORD__INIT;
    struct publication *made;

    if (!pack || !is_pack(pack) || !hold_of(hearing->reader, pack))
        return REFUSE(&hearing->why, GEMMD_BAD_HANDLE,
                      "this connection has no pack %" PRIu64 " open", part->pack);
    if (part->offset % PART_ALIGNMENT || part->offset > pack->bytes ||
        part->bytes > pack->bytes - part->offset)
        return REFUSE(&hearing->why, GEMMD_OUT_OF_BOUNDS,
                      "\"%.100s\" must lie within its pack's %" PRIu64
                      " bytes, and start at a multiple of %d",
                      part->name, pack->bytes, PART_ALIGNMENT);
    record.name = part->name;
    record.description = part->description;
    record.audience = hearing->petition->request->name_parts->audience;
    record.pack = part->pack;
    record.offset = part->offset;
    record.bytes = part->bytes;
    TRY(draw_published_id(&record.id, &hearing->why));
    TRY(create_publication(hearing, &record, &made));
    list_append(&hearing->reader->unnamed_parts, &made->client_node);
    hearing->reader->unnamed_part_count++;
    return GEMMD_OK;
}

static gemmd_status name_all_parts(struct hearing *hearing, bool replaces)
{
    struct list *parts = &hearing->reader->unnamed_parts;
    const struct publication *holder;

    LIST_FOR_EACH(node, parts) {
        struct publication *part = CONTAINER_OF(node, struct publication, client_node);

        TRY(publication_reserve_name(part, &holder, &hearing->why));
        TRY(check_name_is_free(hearing, holder == part ? NULL : holder, replaces));
    }
    for (struct list *node; (node = list_take(parts));)
        publication_take_name(CONTAINER_OF(node, struct publication, client_node), KEPT);
    hearing->reader->unnamed_part_count = 0;
    return GEMMD_OK;
}

static gemmd_status take_parts(struct hearing *hearing, const Gemmd__NameParts *naming)
{
    struct reader *reader = hearing->reader;

    if (naming->earlier == 0)
        reader_drop_unnamed_parts(reader);
    if (naming->earlier != reader->unnamed_part_count)
        return REFUSE(&hearing->why, GEMMD_CANCELLED,
                      "the %u parts before these were refused, or ended with their worker",
                      naming->earlier);
    for (size_t i = 0; i < naming->n_parts; i++)
        TRY(add_unnamed_part(hearing, naming->parts[i]));
    return reader->unnamed_part_count < naming->total ? GEMMD_OK
                                                      : name_all_parts(hearing, naming->replace);
}

static gemmd_status hear_name_parts(struct hearing *hearing)
{
    gemmd_status status = take_parts(hearing, hearing->petition->request->name_parts);

    if (status != GEMMD_OK)
        reader_drop_unnamed_parts(hearing->reader);
    return status;
}

static gemmd_status hear_check_room(struct hearing *hearing)
{
    const Gemmd__CheckRoom *check = hearing->petition->request->check_room;

    return publications_check_room(hearing->petition->uid,
                                   (struct room){check->bytes, check->packs, check->names},
                                   &hearing->why);
}

/* GEMMD_PENDING if those that have it are between workers. */
static gemmd_status find_source(struct publication *publication, const struct copy **source,
                                struct reason *why)
{
    gemmd_status status =
        REFUSE(why, GEMMD_NO_DEVICE, "no device that has \"%s\" is working", publication->name);

    LIST_FOR_EACH(node, &memory_of(publication)->copies) {
        *source = COPY_AT(node);
        if ((*source)->fd >= 0 && post_is_serving((*source)->post))
            return GEMMD_OK;
        if ((*source)->fd >= 0 && (*source)->post->state != POST_FAILED)
            status = GEMMD_PENDING;
    }
    return status;
}

static gemmd_status order_ferry(const struct publication *publication, const struct copy *from,
                                const struct post *to, struct reason *why)
{
    Control__PeerCopy ferry = CONTROL__PEER_COPY__INIT;
    Control__ToWorker order = CONTROL__TO_WORKER__INIT;
    int memory_fd = fcntl(from->fd, F_DUPFD_CLOEXEC, 0), ends[2];

    if (memory_fd < 0 || pipe2(ends, O_CLOEXEC) != 0) {
        reason_set(why, "cannot make the descriptors for a copy: %m");
        if (memory_fd >= 0)
            close(memory_fd);
        return GEMMD_NO_MEMORY;
    }
    /* If this is refused, the copy is merely slower. */
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
    ferry.id = publication->id;
    ferry.bytes = publication->bytes;
    ferry.uid = publication->uid;
    ferry.device_memory_is_auto = limits_device_memory_is_auto(
        &(struct credentials){.uid = publication->uid, .gid = publication->gid});
    order.body_case = CONTROL__TO_WORKER__BODY_SEND;
    order.send = &ferry;
    child_send_pair(from->post->worker, &order, ends[1], memory_fd);
    order.body_case = CONTROL__TO_WORKER__BODY_RECEIVE;
    order.receive = &ferry;
    child_send(to->worker, &order, ends[0]);
    return GEMMD_OK;
}

static gemmd_status start_copy(struct publication *publication, struct post *post,
                               struct copy **copy, struct reason *why)
{
    struct publication *memory = memory_of(publication);
    const struct copy *source;

    TRY(find_source(publication, &source, why));
    TRY(limits_check_copies(memory->uid, 1, why));
    TRY(fd_store_check_room(memory->uid, 1, STORE_FOR_COPIES, why));
    TRY(copy_create(memory, post, copy, why));

    gemmd_status status = order_ferry(memory, source, post, why);
    if (status != GEMMD_OK)
        copy_destroy(memory, *copy);
    return status;
}

/* A failure is told once, so that whoever asks next gets another try. */
static gemmd_status get_copy(struct publication *publication, struct post *post, struct copy **copy,
                             struct reason *why)
{
    *copy = copy_on(memory_of(publication), post);
    if (!*copy)
        TRY(start_copy(publication, post, copy, why));

    gemmd_status failure = (*copy)->failure;
    if (failure != GEMMD_OK) {
        reason_set(why, "cannot copy \"%.100s\" to %s: %s", publication->name, post->name,
                   (*copy)->why_failed ? (*copy)->why_failed : "out of memory");
        copy_destroy(memory_of(publication), *copy);
        return failure;
    }
    if ((*copy)->fd < 0)
        return REFUSE(why, GEMMD_PENDING, "\"%s\" is still being copied to %s", publication->name,
                      post->name);
    return GEMMD_OK;
}

/* One that is not for this user gets the same words, so that names cannot be probed. */
static gemmd_status no_such_name(uint32_t owner, const char *name, struct reason *why)
{
    return REFUSE(why, GEMMD_BAD_HANDLE,
                  "user %u has published no buffer named \"%s\" that this user may open", owner,
                  name);
}

/* An ID is no secret, so it opens a buffer that has lost its name only for one who had it open. */
static bool may_come_back_to(const struct publication *publication,
                             const Control__NameRequest *petition)
{
    return publication && publication_is_for(publication, CREDENTIALS_OF(petition)) &&
           (publication->state == PUBLISHED || publication->state == KEPT ||
            may_be_reader_of(publication, petition->uid));
}

static gemmd_status hear_open(struct hearing *hearing)
{
    const Control__NameRequest *petition = hearing->petition;
    const Gemmd__Open *open = petition->request->open;
    uint32_t owner = open->set_owner_case ? open->owner : petition->uid;
    struct publication *publication =
        open->id ? publication_numbered(open->id) : publication_named(owner, open->name);
    struct copy *copy;

    if (open->id && !may_come_back_to(publication, petition))
        return REFUSE(&hearing->why, GEMMD_LOST, "the published buffer did not outlive its worker");
    if (open->or_claim && owner != petition->uid)
        return REFUSE(&hearing->why, GEMMD_INVALID, "only its own user may claim a name");
    if (open->or_claim && !publication)
        return claim(hearing, open);
    if (!publication || !publication_is_for(publication, CREDENTIALS_OF(petition)))
        return no_such_name(owner, open->name, &hearing->why);
    if (publication->state == LOADING)
        return await_loader(publication, &hearing->why);
    if (hearing->reader->lease >= 0 && !hearing->reader->lease_tag)
        TRY(fd_store_check_room(petition->uid, 1, open->id ? STORE_FOR_RECOVERY : STORE_FOR_OPENING,
                                &hearing->why));
    TRY(get_copy(publication, hearing->post, &copy, &hearing->why));
    hearing->fd = fcntl(copy->fd, F_DUPFD_CLOEXEC, 0);
    if (hearing->fd < 0)
        return REFUSE(&hearing->why, GEMMD_NO_MEMORY, "cannot copy a descriptor: %m");

    gemmd_status status = reader_open(hearing->reader, publication, &hearing->why);
    hearing->opened = status == GEMMD_OK ? publication : NULL;
    return status;
}

static gemmd_status hear_drop_claim(struct hearing *hearing)
{
    const Control__NameRequest *petition = hearing->petition;
    const char *name = petition->request->drop_claim->name;
    struct publication *publication = publication_named(petition->uid, name);

    if (!publication || publication->state != LOADING || publication->client != petition->client)
        return REFUSE(&hearing->why, GEMMD_BAD_HANDLE, "this connection has no claim to \"%s\"",
                      name);
    publication_withdraw(publication);
    return GEMMD_OK;
}

static gemmd_status hear_unpublish(struct hearing *hearing)
{
    const Gemmd__Unpublish *unpublish = hearing->petition->request->unpublish;
    uint32_t uid = hearing->petition->uid;
    uint32_t owner = unpublish->set_owner_case ? unpublish->owner : uid;
    struct publication *publication = publication_named(owner, unpublish->name);

    if (owner != uid)
        TRY(check_is_admin(&supervisor.config, CREDENTIALS_OF(hearing->petition),
                           "remove another user's buffer", &hearing->why));
    if (!publication)
        return REFUSE(&hearing->why, GEMMD_BAD_HANDLE,
                      "user %u has published no buffer named \"%s\"", owner, unpublish->name);
    log_event(publication, "is removed");
    publication_withdraw(publication);
    return GEMMD_OK;
}

static gemmd_status decide(struct hearing *hearing, int *fd)
{
    TRY(reader_of(hearing->post, hearing->petition, &hearing->reader, &hearing->why));
    switch (hearing->petition->request->body_case) {
    case GEMMD__REQUEST__BODY_TAKE_LEASE:
        return reader_grant_lease(hearing->reader, &hearing->fd, &hearing->why);
    case GEMMD__REQUEST__BODY_CHECK_ROOM:
        return hear_check_room(hearing);
    case GEMMD__REQUEST__BODY_NAME_PARTS:
        return hear_name_parts(hearing);
    case GEMMD__REQUEST__BODY_PUBLISH:
        return hear_publish(hearing, fd);
    case GEMMD__REQUEST__BODY_OPEN:
        return hear_open(hearing);
    case GEMMD__REQUEST__BODY_DROP_CLAIM:
        return hear_drop_claim(hearing);
    default:
        return hear_unpublish(hearing);
    }
}

static void hear(struct post *post, const Control__NameRequest *petition, int *fd)
{
    struct hearing hearing = {post, petition, .fd = -1};
    Gemmd__Opened opened = GEMMD__OPENED__INIT;
    Gemmd__Reply verdict = GEMMD__REPLY__INIT;
    Control__Placement placement = CONTROL__PLACEMENT__INIT;
    Control__ToWorker order = CONTROL__TO_WORKER__INIT;

    verdict.status = decide(&hearing, fd);
    if (verdict.status != GEMMD_OK)
        verdict.reason = hearing.why.text;
    if (hearing.opened) {
        opened.id = hearing.opened->id;
        opened.bytes = hearing.opened->bytes;
        opened.description = (char *)hearing.opened->description;
        verdict.body_case = GEMMD__REPLY__BODY_OPENED;
        verdict.opened = &opened;
        placement.memory_id = memory_of(hearing.opened)->id;
        placement.memory_bytes = memory_of(hearing.opened)->bytes;
        placement.offset = hearing.opened->offset;
        order.placement = &placement;
    }
    order.body_case = CONTROL__TO_WORKER__BODY_NAME_REPLY;
    order.name_reply = &verdict;
    child_send(post->worker, &order, hearing.fd);
}

/* The buffer may have ended while it was crossing. */
static void take_landing(const struct post *post, const Control__PeerCopyResult *landing, int *fd)
{
    const struct publication *publication = publication_numbered(landing->id);
    struct copy *copy = publication ? copy_on(publication, post) : NULL;

    if (!copy)
        return;
    if (*fd >= 0) {
        copy_arrive(publication, copy, *fd);
        *fd = -1;
        return;
    }
    copy->failure = landing->status ? (gemmd_status)landing->status : GEMMD_NO_MEMORY;
    copy->why_failed = strdup(landing->status ? landing->reason : "no room for its descriptor");
}

static void take_departure(uint64_t client)
{
    readers_forget_client(client);
    seats_forget_client(client);
}

void petitions_take_news(struct post *post, const Control__FromWorker *news, int *fd)
{
    if (news->body_case == CONTROL__FROM_WORKER__BODY_NAME_REQUEST)
        hear(post, news->name_request, fd);
    else if (news->body_case == CONTROL__FROM_WORKER__BODY_PEER_COPY_RESULT)
        take_landing(post, news->peer_copy_result, fd);
    else if (news->body_case == CONTROL__FROM_WORKER__BODY_HANDLE_CLOSED)
        readers_close_handle(news->handle_closed->client, news->handle_closed->id);
    else
        take_departure(news->client_gone);
}
