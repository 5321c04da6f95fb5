/* The messages about buffers. Their work can be slow, so it is done off the loop. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/base/closer.h"
#include "daemon/worker/memory/buffer.h"
#include "daemon/worker/memory/ipc_import.h"
#include "daemon/worker/requests/tsan_order.h"
#include "daemon/worker/session/session.h"
#include "daemon/worker/session/side_thread.h"

struct job {
    uv_work_t work;
    struct side_thread side_thread; /* in its place, for work that may wait for a client */
    struct session *session;
    struct client *client;
    uint64_t id;
    gemmd_status (*perform)(struct job *job); /* on the pool */
    void (*answer)(struct job *job);          /* on the loop, if it went well */
    gemmd_status status;
    struct reason why;

    struct account *account;
    union charge charge;
    struct buffer *buffer;
    uint64_t handle, offset, bytes;
    struct buffer_spec spec;
    int fd;
    bool sends_fd, writes;
    uint8_t data[];
};

static void perform_job(uv_work_t *work)
{
    struct job *job = CONTAINER_OF(work, struct job, work);

    job->status = job->perform(job);
}

static void free_job(struct job *job)
{
    account_refund(job->account, &job->charge);
    free(job);
}

static void end_job(struct job *job)
{
    if (job->status == GEMMD_OK && job->answer)
        job->answer(job);
    else
        reply_status(&job->session->channel, job->id, job->status, &job->why);
    closer_close(job->fd, job->account);
    object_drop((struct object *)job->buffer);
    session_end_job(job->session);
    free_job(job);
}

static void finish_job(uv_work_t *work, int unused)
{
    (void)unused;
    end_job(CONTAINER_OF(work, struct job, work));
}

static gemmd_status create_job(const struct message *message, uint64_t data_bytes, struct job **job,
                               struct reason *why)
{
    struct account *account = message->session->client->user->account;
    union charge charge = {.messages = data_bytes};

    if (data_bytes > PROTOCOL_MAX_INLINE_BYTES)
        return REFUSE(why, GEMMD_LIMIT, "bytes is %" PRIu64 " but one message carries at most %u",
                      data_bytes, PROTOCOL_MAX_INLINE_BYTES);
    TRY(account_charge(account, &charge, why));
    *job = malloc(sizeof **job + data_bytes);
    if (!*job) {
        account_refund(account, &charge);
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for the message");
    }
    **job = (struct job){.session = message->session,
                         .client = message->session->client,
                         .id = message->request->id,
                         .account = account,
                         .charge = charge,
                         .bytes = data_bytes,
                         .fd = -1};
    return GEMMD_OK;
}

static void start_job(struct job *job)
{
    session_begin_job(job->session);
    session_queue_work(job->session, &job->work, perform_job, finish_job);
}

static void perform_on_side_thread(struct side_thread *side_thread)
{
    perform_job(&CONTAINER_OF(side_thread, struct job, side_thread)->work);
}

static void finish_on_side_thread(struct side_thread *side_thread)
{
    end_job(CONTAINER_OF(side_thread, struct job, side_thread));
}

static void start_job_that_may_wait(struct job *job)
{
    job->side_thread = (struct side_thread){perform_on_side_thread, finish_on_side_thread};
    job->status =
        REFUSE(&job->why, GEMMD_NO_MEMORY, "the daemon cannot start a thread for the import");
    session_begin_job(job->session);
    side_thread_start(job->session->channel.poll.loop, &job->side_thread);
}

static gemmd_status perform_create(struct job *job)
{
    return buffer_create(job->client, &job->spec, &job->fd, &job->buffer, &job->why);
}

static void answer_create(struct job *job)
{
    Gemmd__BufferCreated created = GEMMD__BUFFER_CREATED__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;

    created.allocation = job->buffer->suballocation.allocation_id;
    created.offset = job->buffer->suballocation.offset;
    created.allocation_bytes = round_up(job->buffer->suballocation.bytes, ALLOCATION_GRAIN);
    add_handle(job->session, job->handle, &job->buffer->object);
    job->buffer = NULL;
    reply.id = job->id;
    reply.body_case = GEMMD__REPLY__BODY_BUFFER_CREATED;
    reply.buffer_created = &created;
    channel_send(&job->session->channel, &reply.base, &job->fd, job->sends_fd);
    if (job->sends_fd)
        job->fd = -1;
}

static gemmd_status check_descriptors(const Gemmd__CreateBuffer *create, bool has_fd,
                                      struct reason *why)
{
    bool is_device = create->kind == GEMMD_DEVICE_BUFFER;

    if (create->restore && (!has_fd || create->want_descriptor))
        return REFUSE(why, GEMMD_INVALID,
                      "a buffer that is restored comes with its descriptor, and gives none");
    if (!create->restore && (is_device ? has_fd : create->want_descriptor))
        return REFUSE(
            why, GEMMD_INVALID,
            "only a host buffer comes with a descriptor, and only a device buffer gives one");
    return GEMMD_OK;
}

gemmd_status handle_create_buffer(const struct message *message, struct reason *why)
{
    const Gemmd__CreateBuffer *create = message->request->create_buffer;
    struct job *job;

    if (create->kind != GEMMD_HOST_BUFFER && create->kind != GEMMD_DEVICE_BUFFER)
        return REFUSE(why, GEMMD_INVALID,
                      "kind is %u but must be the constant for a host or device buffer",
                      create->kind);
    TRY(check_descriptors(create, *message->fd >= 0, why));
    TRY(check_new_handle(message->session, create->handle, why));
    TRY(session_reserve_fds(message->session, create->want_descriptor, why));
    TRY(create_job(message, 0, &job, why));
    job->perform = perform_create;
    job->answer = answer_create;
    job->handle = create->handle;
    job->spec = (struct buffer_spec){create->kind, create->bytes, create->restore != NULL};
    if (create->restore && create->kind == GEMMD_DEVICE_BUFFER)
        job->spec.old =
            (struct suballocation){NULL, create->restore->allocation, create->restore->offset};
    job->sends_fd = create->want_descriptor;
    job->fd = *message->fd;
    *message->fd = -1;
    /* To import a file is to ask its file system, which may be the client itself. */
    if (job->fd >= 0 && !fd_is_memory_or_device(job->fd))
        start_job_that_may_wait(job);
    else
        start_job(job);
    return GEMMD_OK;
}

/* A driver can wait for the exporting process, which may be stopped. */
static gemmd_status perform_import(struct job *job)
{
    return buffer_import(job->client, (const struct ipc_handle *)job->data, job->offset, job->bytes,
                         &job->buffer, &job->why);
}

gemmd_status handle_import_buffer(const struct message *message, struct reason *why)
{
    const Gemmd__ImportBuffer *import = message->request->import_buffer;
    struct job *job;

    /* First, since a client asks with an empty handle whether it may import. */
    TRY(ipc_import_check_allowed(message->session->may_import, why));
    if (import->ipc_handle.len != sizeof(struct ipc_handle))
        return REFUSE(why, GEMMD_INVALID, "the IPC handle has %zu bytes but must have %zu",
                      import->ipc_handle.len, sizeof(struct ipc_handle));
    TRY(check_new_handle(message->session, import->handle, why));
    TRY(create_job(message, import->ipc_handle.len, &job, why));
    memcpy(job->data, import->ipc_handle.data, import->ipc_handle.len);
    job->perform = perform_import;
    job->answer = answer_create;
    job->handle = import->handle;
    job->offset = import->offset;
    job->bytes = import->bytes;
    start_job_that_may_wait(job);
    return GEMMD_OK;
}

static gemmd_status await_reaper(struct job *job)
{
    (void)job;
    reaper_catch_up();
    return GEMMD_OK;
}

gemmd_status answer_once_memory_is_freed(const struct message *message, struct reason *why)
{
    struct job *job;

    TRY(create_job(message, 0, &job, why));
    job->perform = await_reaper;
    start_job(job);
    return GEMMD_OK;
}

static gemmd_status perform_transfer(struct job *job)
{
    tsan_acquire(job->client, RING_TO_SOCKET);

    gemmd_status status =
        job->writes ? buffer_write(job->buffer, job->offset, job->data, job->bytes, &job->why)
                    : buffer_read(job->buffer, job->offset, job->data, job->bytes, &job->why);
    tsan_release(job->client, SOCKET_TO_RING);
    return status;
}

static gemmd_status start_transfer(struct job *job, uint64_t handle, uint64_t offset,
                                   struct reason *why)
{
    struct object *object;

    pthread_mutex_lock(&job->client->lock);

    gemmd_status status = client_get(job->client, &buffer_class, handle, &object, why);
    pthread_mutex_unlock(&job->client->lock);
    if (status != GEMMD_OK) {
        free_job(job);
        return status;
    }
    job->perform = perform_transfer;
    job->buffer = (struct buffer *)object;
    job->offset = offset;
    start_job(job);
    return GEMMD_OK;
}

gemmd_status handle_write(const struct message *message, struct reason *why)
{
    const Gemmd__Write *write = message->request->write;
    struct job *job;

    TRY(create_job(message, write->data.len, &job, why));
    if (write->data.len)
        memcpy(job->data, write->data.data, write->data.len);
    job->writes = true;
    return start_transfer(job, write->buffer, write->offset, why);
}

static void answer_read(struct job *job)
{
    Gemmd__Data data = GEMMD__DATA__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;

    data.data = (ProtobufCBinaryData){job->bytes, job->data};
    reply.id = job->id;
    reply.body_case = GEMMD__REPLY__BODY_DATA;
    reply.data = &data;
    channel_send(&job->session->channel, &reply.base, NULL, 0);
}

gemmd_status handle_read(const struct message *message, struct reason *why)
{
    const Gemmd__Read *read = message->request->read;
    struct job *job;

    TRY(create_job(message, read->bytes, &job, why));
    job->answer = answer_read;
    return start_transfer(job, read->buffer, read->offset, why);
}
