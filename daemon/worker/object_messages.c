/* The messages that are answered without leaving the loop: plans, queues, releases and submits. */
#include <inttypes.h>
#include <string.h>

#include "daemon/worker/engine.h"
#include "daemon/worker/session.h"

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
    TRY(plan_create(create, &plan, why));
    add_handle(message->session, create->handle, &plan->object);

    reply.id = message->request->id;
    reply.body_case = GEMMD__REPLY__BODY_PLAN_CREATED;
    reply.plan_created = &created;
    channel_send(&message->session->channel, &reply.base, NULL, 0);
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
    int fds[2];

    if (session->queue_count >= MAX_QUEUES)
        return REFUSE(why, GEMMD_LIMIT, "a connection may have at most %d queues", MAX_QUEUES);
    TRY(check_new_handle(session, create->handle, why));
    TRY(session_reserve_fds(session, fd_count, why));
    TRY(queue_create(session->client, create->ring, fds, &queue, why));
    add_handle(session, create->handle, &queue->object);
    session->queue_count++;
    engine_notice(queue);

    created.depth = QUEUE_DEPTH;
    created.ring_bytes = create->ring ? RING_BYTES : 0;
    reply.id = message->request->id;
    reply.body_case = GEMMD__REPLY__BODY_QUEUE_CREATED;
    reply.queue_created = &created;
    channel_send(&session->channel, &reply.base, fds, fd_count);
    return GEMMD_OK;
}

void take_earlier_submits(struct client *client, bool close_queues)
{
    LIST_FOR_EACH(node, &client->queues) {
        struct queue *queue = CONTAINER_OF(node, struct queue, client_node);

        queue_take_from_ring(queue);
        if (close_queues)
            queue_close(queue);
        if (close_queues || queue->waiting_count > 0)
            engine_notice(queue);
    }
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
        engine_notice((struct queue *)object);
        message->session->queue_count--;
    }
    pthread_mutex_unlock(&client->lock);
    if (!object)
        return REFUSE(why, GEMMD_BAD_HANDLE, "this connection has no handle %#" PRIx64, handle);
    report_release(object);
    object_drop(object);
    reply_status(&message->session->channel, message->request->id, GEMMD_OK, why);
    return GEMMD_OK;
}

/* The product of the submit itself, and then the rest of its group. */
static Gemmd__Member member_of(const Gemmd__Submit *submit, size_t index)
{
    if (index > 0)
        return *submit->more[index - 1];
    return (Gemmd__Member){.n_operands = submit->n_operands,
                           .operands = submit->operands,
                           .n_scalars = submit->n_scalars,
                           .scalars = submit->scalars,
                           .n_sizes = submit->n_sizes,
                           .sizes = submit->sizes};
}

static struct ring_arg *flatten_member(const Gemmd__Member *member, struct ring_arg *args)
{
    for (size_t i = 0; i < member->n_operands; i++)
        *args++ = (struct ring_arg){GEMMD_ARG_OPERAND, member->operands[i]->role,
                                    member->operands[i]->buffer, member->operands[i]->offset};
    for (size_t i = 0; i < member->n_sizes; i++)
        *args++ =
            (struct ring_arg){GEMMD_ARG_SIZE, member->sizes[i]->key, 0, member->sizes[i]->value};
    for (size_t i = 0; i < member->n_scalars; i++, args++) {
        *args = (struct ring_arg){GEMMD_ARG_SCALAR, member->scalars[i]->key, 0, 0};
        memcpy(&args->value, &member->scalars[i]->value, sizeof(double));
    }
    return args;
}

static gemmd_status flatten_args(const Gemmd__Request *request, struct ring_arg *args,
                                 size_t *count, struct reason *why)
{
    TRY(refuse_unknown_fields(&request->base, why));
    for (size_t i = 0; i <= request->submit->n_more; i++) {
        Gemmd__Member member = member_of(request->submit, i);

        if (*count + (i > 0) + member.n_operands + member.n_scalars + member.n_sizes >
            GEMMD_MAX_ARGS)
            return REFUSE(why, GEMMD_INVALID, "a submit may have at most %d arguments",
                          GEMMD_MAX_ARGS);
        if (i > 0)
            args[(*count)++] = (struct ring_arg){GEMMD_ARG_NEXT, 0, member.plan, 0};
        *count = (size_t)(flatten_member(&member, args + *count) - args);
    }
    return GEMMD_OK;
}

static void add_submit(struct queue *queue, const Gemmd__Request *message)
{
    struct ring_arg args[GEMMD_MAX_ARGS];
    struct reason why;
    size_t count = 0;
    gemmd_status status = flatten_args(message, args, &count, &why);
    struct request *request = request_create(queue->client, message->submit->plan, args, count);

    if (request) {
        request->ticket = message->id;
        request->seen_failure = message->submit->seen_failure;
    }
    if (request && status != GEMMD_OK) {
        request->status = status;
        request->why = why;
    }
    queue_add(queue, request);
    engine_notice(queue);
}

/* The answer comes from the engine, when the request has finished. */
gemmd_status handle_submit(const struct message *message, struct reason *why)
{
    struct client *client = message->session->client;
    struct object *queue = NULL;

    pthread_mutex_lock(&client->lock);

    gemmd_status status =
        client_get(client, &queue_class, message->request->submit->queue, &queue, why);
    if (status == GEMMD_OK && ((struct queue *)queue)->ring)
        status = REFUSE(why, GEMMD_INVALID,
                        "this queue has a ring, so it takes no submits over the socket");
    if (status == GEMMD_OK)
        add_submit((struct queue *)queue, message->request);
    pthread_mutex_unlock(&client->lock);
    object_drop(queue);
    return status;
}
