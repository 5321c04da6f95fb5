#include "daemon/supervisor/petitions.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/publications.h"
#include "daemon/supervisor/seats.h"
#include "daemon/supervisor/supervisor.h"
#include "proto/printable.h"

#define PIPE_BYTES (1 << 20)

/* A petition while it is being decided. */
struct hearing {
    struct post *post;
    const Control__Petition *petition;
    struct reason why;
    const struct publication *opened; /* for a handle that the worker has yet to make, */
    int fd;                           /* with the descriptor for it */
};

static void log_event(const struct publication *publication, const char *event)
{
    log_line(LEVEL_DEBUG, "user %u's \"%s\" %s", publication->uid,
             quotable(printable_name(publication->name)).text, event);
}

static gemmd_status claim(struct hearing *hearing, const char *name, gemmd_audience audience,
                          struct publication **publication)
{
    TRY(publication_create(hearing->petition->uid, name, publication, &hearing->why));
    (*publication)->gid = hearing->petition->gid;
    (*publication)->audience = audience;
    (*publication)->client = hearing->petition->client;
    (*publication)->origin = hearing->post;
    return GEMMD_OK;
}

static gemmd_status await_loader(const struct publication *publication, struct reason *why)
{
    return REFUSE(why, GEMMD_PENDING, "client %" PRIu64 " is still loading \"%s\"",
                  publication->client, publication->name);
}

static gemmd_status check_name_is_free(struct hearing *hearing, const struct publication *holder)
{
    const Control__Petition *petition = hearing->petition;

    if (holder && holder->state == LOADING && holder->client != petition->client)
        return await_loader(holder, &hearing->why);
    if (holder && holder->state != LOADING &&
        !(petition->request->publish->flags & GEMMD_PUBLISH_REPLACE))
        return REFUSE(&hearing->why, GEMMD_INVALID,
                      "\"%s\" is published already; replace or remove it", holder->name);
    return GEMMD_OK;
}

static gemmd_status hear_publish(struct hearing *hearing, int *fd)
{
    const Gemmd__Publish *publish = hearing->petition->request->publish;
    struct publication *old = publication_named(hearing->petition->uid, publish->name), *made;
    struct copy *copy;

    TRY(check_name_is_free(hearing, old));
    if (*fd < 0)
        return REFUSE(&hearing->why, GEMMD_NO_MEMORY,
                      "the daemon has no room for another descriptor");
    TRY(claim(hearing, publish->name, publish->audience, &made));
    if (copy_create(made, hearing->post, &copy, &hearing->why) != GEMMD_OK) {
        publication_withdraw(made);
        return GEMMD_NO_MEMORY;
    }
    made->state = publish->flags & GEMMD_PUBLISH_KEEP ? KEPT : PUBLISHED;
    made->id = hearing->petition->id;
    made->bytes = hearing->petition->bytes;
    COPY_TEXT(made->description, publish->description);
    /* First, so that the descriptor store never has two of one name. */
    if (old)
        publication_withdraw(old);
    copy_arrive(made, copy, *fd);
    *fd = -1;
    copy->handles = 1;
    log_event(made, "is published");
    return GEMMD_OK;
}

/* GEMMD_PENDING if those that have it are between workers. */
static gemmd_status find_source(const struct publication *publication, const struct copy **source,
                                struct reason *why)
{
    gemmd_status status =
        REFUSE(why, GEMMD_NO_DEVICE, "no device that has \"%s\" is working", publication->name);

    LIST_FOR_EACH(node, &publication->copies) {
        *source = CONTAINER_OF(node, struct copy, node);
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
    Control__Ferry ferry = CONTROL__FERRY__INIT;
    Control__Order order = CONTROL__ORDER__INIT;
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
    order.body_case = CONTROL__ORDER__BODY_SEND;
    order.send = &ferry;
    child_send_pair(from->post->worker, &order, ends[1], memory_fd);
    order.body_case = CONTROL__ORDER__BODY_RECEIVE;
    order.receive = &ferry;
    child_send(to->worker, &order, ends[0]);
    return GEMMD_OK;
}

static gemmd_status start_copy(struct publication *publication, struct post *post,
                               struct copy **copy, struct reason *why)
{
    const struct copy *source;

    TRY(find_source(publication, &source, why));
    TRY(copy_create(publication, post, copy, why));

    gemmd_status status = order_ferry(publication, source, post, why);
    if (status != GEMMD_OK)
        copy_destroy(publication, *copy);
    return status;
}

/* A failure is told once, so that whoever asks next gets another try. */
static gemmd_status get_copy(struct publication *publication, struct post *post, struct copy **copy,
                             struct reason *why)
{
    *copy = copy_on(publication, post);
    if (!*copy)
        TRY(start_copy(publication, post, copy, why));

    gemmd_status failure = (*copy)->failure;
    if (failure != GEMMD_OK) {
        reason_set(why, "cannot copy \"%.100s\" to %s: %s", publication->name, post->name,
                   (*copy)->why_failed ? (*copy)->why_failed : "out of memory");
        copy_destroy(publication, *copy);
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

/* An ID is no secret, so it opens a buffer that has lost its name only while its readers are
 * awaited. */
static bool may_come_back_to(const struct publication *publication,
                             const Control__Petition *petition)
{
    return publication && publication_is_for(publication, CREDENTIALS_OF(petition)) &&
           (publication->state != WITHDRAWN || publication->awaited_handles);
}

static gemmd_status hear_open(struct hearing *hearing)
{
    const Control__Petition *petition = hearing->petition;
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
        return claim(hearing, open->name, open->audience, &publication);
    if (!publication || !publication_is_for(publication, CREDENTIALS_OF(petition)))
        return no_such_name(owner, open->name, &hearing->why);
    if (publication->state == LOADING)
        return await_loader(publication, &hearing->why);
    TRY(get_copy(publication, hearing->post, &copy, &hearing->why));
    hearing->fd = fcntl(copy->fd, F_DUPFD_CLOEXEC, 0);
    if (hearing->fd < 0)
        return REFUSE(&hearing->why, GEMMD_NO_MEMORY, "cannot copy a descriptor: %m");
    copy->handles++;
    publication->awaited_handles -= open->id && publication->awaited_handles;
    hearing->opened = publication;
    return GEMMD_OK;
}

static gemmd_status hear_drop_claim(struct hearing *hearing)
{
    const Control__Petition *petition = hearing->petition;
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
    switch (hearing->petition->request->body_case) {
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

static void hear(struct post *post, const Control__Petition *petition, int *fd)
{
    struct hearing hearing = {post, petition, .fd = -1};
    Gemmd__Opened opened = GEMMD__OPENED__INIT;
    Gemmd__Reply verdict = GEMMD__REPLY__INIT;
    Control__Order order = CONTROL__ORDER__INIT;

    verdict.status = decide(&hearing, fd);
    if (verdict.status != GEMMD_OK)
        verdict.reason = hearing.why.text;
    if (hearing.opened) {
        opened.id = hearing.opened->id;
        opened.bytes = hearing.opened->bytes;
        opened.description = (char *)hearing.opened->description;
        verdict.body_case = GEMMD__REPLY__BODY_OPENED;
        verdict.opened = &opened;
    }
    order.body_case = CONTROL__ORDER__BODY_VERDICT;
    order.verdict = &verdict;
    child_send(post->worker, &order, hearing.fd);
}

/* The buffer may have ended while it was crossing. */
static void take_landing(const struct post *post, const Control__Landing *landing, int *fd)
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
    publications_drop_claims(client);
    seats_forget_client(client);
}

void petitions_take_news(struct post *post, const Control__News *news, int *fd)
{
    if (news->sharing_case == CONTROL__NEWS__SHARING_PETITION)
        hear(post, news->petition, fd);
    else if (news->sharing_case == CONTROL__NEWS__SHARING_LANDING)
        take_landing(post, news->landing, fd);
    else if (news->sharing_case == CONTROL__NEWS__SHARING_CLOSED)
        publication_close_handle(publication_numbered(news->closed), post);
    else
        take_departure(news->departed);
}
