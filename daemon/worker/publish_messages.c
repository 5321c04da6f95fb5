/* The messages about published buffers. The supervisor keeps the names, so each becomes a petition
 * to it. It answers at once, and a client that must wait asks again, so no session is held long. */
#include <stdlib.h>
#include <unistd.h>

#include "daemon/worker/buffer.h"
#include "daemon/worker/detour.h"
#include "daemon/worker/session.h"
#include "daemon/worker/worker.h"
#include "proto/publishing.h"

struct job {
    uv_work_t work;
    struct list node; /* while it awaits its verdict */
    struct session *session;
    struct client *client;
    uint64_t request_id, handle; /* no handle for the freeing of a name */
    gemmd_status status;
    struct reason why;

    char name[GEMMD_MAX_NAME_BYTES + 1], description[GEMMD_MAX_NAME_BYTES + 1];
    uint32_t flags, audience;
    uint64_t id, bytes;
    struct buffer *source, *buffer;
    int fd;
};

static struct list awaiting = {&awaiting, &awaiting};

static gemmd_status begin_job(const struct message *message, uint64_t handle, struct job **job,
                              struct reason *why)
{
    *job = malloc(sizeof **job);
    if (!*job)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for the message");
    **job = (struct job){.session = message->session,
                         .client = message->session->client,
                         .request_id = message->request->id,
                         .handle = handle,
                         .fd = -1};
    session_begin_job(message->session);
    return GEMMD_OK;
}

static void answer_opened(struct job *job)
{
    Gemmd__Opened opened = GEMMD__OPENED__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;

    if (job->buffer)
        add_handle(job->session, job->handle, &job->buffer->object);
    job->buffer = NULL;
    opened.id = job->id;
    opened.bytes = job->bytes;
    opened.description = job->description;
    reply.id = job->request_id;
    reply.body_case = GEMMD__REPLY__BODY_OPENED;
    reply.opened = &opened;
    channel_send(&job->session->channel, &reply.base, NULL, 0);
}

static void end_job(struct job *job)
{
    if (job->status == GEMMD_OK && job->handle)
        answer_opened(job);
    else
        reply_status(&job->session->channel, job->request_id, job->status, &job->why);
    if (job->fd >= 0)
        close(job->fd);
    object_drop((struct object *)job->source);
    object_drop((struct object *)job->buffer);
    session_end_job(job->session);
    free(job);
}

static void send_petition(struct job *job, const Gemmd__Request *request)
{
    Control__Petition petition = CONTROL__PETITION__INIT;
    Control__News news = CONTROL__NEWS__INIT;

    petition.request = (Gemmd__Request *)request;
    petition.client = job->client->identity.id;
    petition.uid = job->client->identity.uid;
    petition.gid = job->session->gid;
    petition.groups = job->session->groups;
    petition.n_groups = job->session->group_count;
    petition.id = job->id;
    petition.bytes = job->bytes;
    news.sharing_case = CONTROL__NEWS__SHARING_PETITION;
    news.petition = &petition;
    list_append(&awaiting, &job->node);
    worker_tell(&news, job->fd);
    job->fd = -1;
}

static void report_closed(uint64_t id)
{
    Control__News news = CONTROL__NEWS__INIT;

    news.sharing_case = CONTROL__NEWS__SHARING_CLOSED;
    news.closed = id;
    worker_tell(&news, -1);
}

void report_release(const struct object *object)
{
    const struct buffer *buffer = (const struct buffer *)object;

    if (object->class == &buffer_class && buffer->mapping)
        report_closed(buffer->mapping->id);
}

void report_departure(uint64_t client)
{
    Control__News news = CONTROL__NEWS__INIT;

    news.sharing_case = CONTROL__NEWS__SHARING_DEPARTED;
    news.departed = client;
    worker_tell(&news, -1);
}

static void perform_copy(uv_work_t *work)
{
    struct job *job = CONTAINER_OF(work, struct job, work);
    const struct buffer *source = job->source;
    uint64_t from = source->data ? (uintptr_t)source->data : source->address;
    struct mapping *mapping;

    job->bytes = source->bytes;
    detour_end(job->client, RING_TO_SOCKET);
    job->status = mapping_of_copy(from, job->bytes, &mapping, &job->fd, &job->why);
    detour_begin(job->client, SOCKET_TO_RING);
    if (job->status == GEMMD_OK)
        job->status = buffer_of_mapping(job->client, mapping, job->bytes, &job->buffer, &job->why);
}

static void finish_copy(uv_work_t *work, int unused)
{
    struct job *job = CONTAINER_OF(work, struct job, work);
    Gemmd__Publish publish = GEMMD__PUBLISH__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    (void)unused;
    if (job->status != GEMMD_OK) {
        end_job(job);
        return;
    }
    job->id = job->buffer->mapping->id;
    publish.name = job->name;
    publish.description = job->description;
    publish.flags = job->flags;
    publish.audience = job->audience;
    request.body_case = GEMMD__REQUEST__BODY_PUBLISH;
    request.publish = &publish;
    send_petition(job, &request);
}

static gemmd_status get_buffer(struct client *client, uint64_t handle, struct object **object,
                               struct reason *why)
{
    pthread_mutex_lock(&client->lock);

    gemmd_status status = client_get(client, &buffer_class, handle, object, why);
    pthread_mutex_unlock(&client->lock);
    return status;
}

gemmd_status handle_publish(const struct message *message, struct reason *why)
{
    const Gemmd__Publish *publish = message->request->publish;
    struct object *source;
    struct job *job;

    TRY(check_publishing(publish->name, publish->description, publish->flags, publish->audience,
                         why));
    TRY(check_new_handle(message->session, publish->handle, why));
    TRY(get_buffer(message->session->client, publish->source, &source, why));

    gemmd_status status = begin_job(message, publish->handle, &job, why);
    if (status != GEMMD_OK) {
        object_drop(source);
        return status;
    }
    job->source = (struct buffer *)source;
    COPY_TEXT(job->name, publish->name);
    COPY_TEXT(job->description, publish->description);
    job->flags = publish->flags;
    job->audience = publish->audience;
    uv_queue_work(job->session->channel.poll.loop, &job->work, perform_copy, finish_copy);
    return GEMMD_OK;
}

gemmd_status handle_open(const struct message *message, struct reason *why)
{
    const Gemmd__Open *open = message->request->open;
    struct job *job;

    if (open->id && (*open->name || open->or_claim))
        return REFUSE(why, GEMMD_INVALID, "an open by ID has no name and claims none");
    if (!open->id)
        TRY(check_publishing(open->name, "", 0, open->audience, why));
    TRY(check_new_handle(message->session, open->handle, why));
    TRY(begin_job(message, open->handle, &job, why));
    send_petition(job, message->request);
    return GEMMD_OK;
}

gemmd_status handle_freeing_of_name(const struct message *message, struct reason *why)
{
    const Gemmd__Request *request = message->request;
    bool is_claim = request->body_case == GEMMD__REQUEST__BODY_DROP_CLAIM;
    struct job *job;

    TRY(check_published_name(is_claim ? request->drop_claim->name : request->unpublish->name, why));
    TRY(begin_job(message, 0, &job, why));
    send_petition(job, request);
    return GEMMD_OK;
}

static void perform_import(uv_work_t *work)
{
    struct job *job = CONTAINER_OF(work, struct job, work);
    struct mapping *mapping;

    job->status = mapping_import(job->id, job->fd, job->bytes, &mapping, &job->why);
    if (job->status == GEMMD_OK)
        job->status = buffer_of_mapping(job->client, mapping, job->bytes, &job->buffer, &job->why);
}

static void finish_import(uv_work_t *work, int unused)
{
    struct job *job = CONTAINER_OF(work, struct job, work);

    (void)unused;
    if (job->status != GEMMD_OK)
        report_closed(job->id);
    end_job(job);
}

/* The supervisor answers every petition once, and in order. */
void take_verdict(const Gemmd__Reply *verdict, int fd)
{
    struct job *job = CONTAINER_OF(list_take(&awaiting), struct job, node);

    job->fd = fd;
    job->status = REFUSE(&job->why, (gemmd_status)verdict->status, "%s", verdict->reason);
    if (verdict->body_case != GEMMD__REPLY__BODY_OPENED) {
        end_job(job);
        return;
    }
    job->id = verdict->opened->id;
    job->bytes = verdict->opened->bytes;
    COPY_TEXT(job->description, verdict->opened->description);
    uv_queue_work(job->session->channel.poll.loop, &job->work, perform_import, finish_import);
}
