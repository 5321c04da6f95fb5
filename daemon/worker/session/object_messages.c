/* The messages that are answered without leaving the loop: plans, sequences, queues and releases.
 */
#include <inttypes.h>

#include "daemon/worker/engine/engine.h"
#include "daemon/worker/requests/sequence.h"
#include "daemon/worker/session/session.h"

#define MAX_QUEUES 1024

gemmd_status check_new_handle(struct session *session, uint64_t handle, struct reason *why)
{
    pthread_mutex_lock(&session->client->lock);

    gemmd_status status = client_check_new_handle(session->client, handle, why);
    pthread_mutex_unlock(&session->client->lock);
    return status;
}

void add_handle(struct session *session, uint64_t handle, struct object *object)
{
    struct client *client = session->client;

    pthread_mutex_lock(&client->lock);
    client_add(client, handle, object);
    if (object->class == &queue_class)
        list_append(&client->queues, &((struct queue *)object)->client_node);
    pthread_mutex_unlock(&client->lock);
}

gemmd_status handle_create_plan(const struct message *message, struct reason *why)
{
    const Gemmd__CreatePlan *create = message->request->create_plan;
    Gemmd__PlanCreated created = GEMMD__PLAN_CREATED__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;

    struct plan *plan;

    TRY(check_new_handle(message->session, create->handle, why));
    TRY(plan_create(message->session->client->user->account, create, &plan, why));
    add_handle(message->session, create->handle, &plan->object);

    reply.id = message->request->id;
    reply.body_case = GEMMD__REPLY__BODY_PLAN_CREATED;
    reply.plan_created = &created;
    channel_send(&message->session->channel, &reply.base, NULL, 0);
    return GEMMD_OK;
}

gemmd_status handle_create_sequence(const struct message *message, struct reason *why)
{
    const Gemmd__CreateSequence *create = message->request->create_sequence;
    struct sequence *sequence;

    TRY(check_new_handle(message->session, create->handle, why));
    TRY(sequence_create(message->session->client, create, &sequence, why));
    add_handle(message->session, create->handle, &sequence->object);
    reply_status(&message->session->channel, message->request->id, GEMMD_OK, why);
    return GEMMD_OK;
}

static gemmd_status check_queue_count(const struct session *session, struct reason *why)
{
    if (session->queue_count >= MAX_QUEUES)
        return REFUSE(why, GEMMD_LIMIT, "a connection may have at most %d queues", MAX_QUEUES);
    if (session->client->queue_count >= 2 * MAX_QUEUES)
        return REFUSE(why, GEMMD_LIMIT,
                      "too many of this connection's released queues are still waiting");
    return GEMMD_OK;
}

gemmd_status handle_create_queue(const struct message *message, struct reason *why)
{
    const Gemmd__CreateQueue *create = message->request->create_queue;
    Gemmd__QueueCreated created = GEMMD__QUEUE_CREATED__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    struct session *session = message->session;
    unsigned fd_count = create->ring ? 2 : 0;
    struct queue *queue;
    int *own_fd = message->fd, fds[2] = {*own_fd, -1};

    if (create->restore && (!create->ring || *own_fd < 0))
        return REFUSE(why, GEMMD_INVALID, "only a ring is restored, and it comes with its memory");
    if (!create->spare || session->client->has_spare_queue)
        TRY(check_queue_count(session, why));
    TRY(check_new_handle(session, create->handle, why));
    TRY(session_reserve_fds(session, fd_count, why));

    gemmd_status status = queue_create(session->client, create, fds, &queue, why);
    *own_fd = status == GEMMD_OK ? -1 : fds[0];
    TRY(status);
    add_handle(session, create->handle, &queue->object);
    session->queue_count += !queue->is_spare;
    engine_notify(queue);

    created.depth = QUEUE_DEPTH;
    created.ring_bytes = create->ring ? RING_BYTES : 0;
    reply.id = message->request->id;
    reply.body_case = GEMMD__REPLY__BODY_QUEUE_CREATED;
    reply.queue_created = &created;
    channel_send(&session->channel, &reply.base, fds, fd_count);
    return GEMMD_OK;
}

static bool take_from_all_rings(struct client *client)
{
    bool has_taken = false;

    LIST_FOR_EACH(node, &client->queues) {
        struct queue *queue = CONTAINER_OF(node, struct queue, client_node);
        uint64_t position = queue->ring_read_position;

        queue_take_from_ring(queue, monotonic_ns());
        has_taken |= queue->ring_read_position != position;
    }
    return has_taken;
}

/* An await must not be taken without what it waits for, which may have come on a ring that was
 * passed already. The passes end, since the engine starts nothing of this client's meanwhile. */
void take_earlier_submits(struct client *client, bool close_queues)
{
    while (take_from_all_rings(client) && close_queues)
        ;
    LIST_FOR_EACH(node, &client->queues) {
        struct queue *queue = CONTAINER_OF(node, struct queue, client_node);

        if (close_queues)
            queue_close(queue);
        if (close_queues || queue->queued_count > 0)
            engine_notify(queue);
    }
}

gemmd_status handle_resume(const struct message *message, struct reason *why)
{
    struct client *client = message->session->client;

    client->has_resumed = true;
    pthread_mutex_lock(&client->lock);
    LIST_FOR_EACH(node, &client->queues)
        CONTAINER_OF(node, struct queue, client_node)->paused = false;
    take_earlier_submits(client, false);
    pthread_mutex_unlock(&client->lock);
    reply_status(&message->session->channel, message->request->id, GEMMD_OK, why);
    return GEMMD_OK;
}

/* Submits that are still on a ring take their references first, so they run as they were meant. */
gemmd_status handle_release(const struct message *message, struct reason *why)
{
    struct client *client = message->session->client;
    uint64_t handle = message->request->release->handle;

    pthread_mutex_lock(&client->lock);
    take_earlier_submits(client, false);

    struct object *object = client_remove(client, handle);
    if (object && object->class == &queue_class) {
        queue_close((struct queue *)object);
        engine_notify((struct queue *)object);
        message->session->queue_count -= !((struct queue *)object)->is_spare;
    }
    pthread_mutex_unlock(&client->lock);
    if (!object)
        return REFUSE(why, GEMMD_BAD_HANDLE, "this connection has no handle %#" PRIx64, handle);

    /* The client frees imported memory next, which a driver forbids while it is open here. */
    bool is_import = object->class == &buffer_class &&
                     buffer_kind((struct buffer *)object) == GEMMD_IMPORTED_BUFFER;
    report_if_published_handle(object);
    object_drop(object);
    if (is_import)
        return answer_once_memory_is_freed(message, why);
    reply_status(&message->session->channel, message->request->id, GEMMD_OK, why);
    return GEMMD_OK;
}
