/* A submit that comes over the socket, made into what a ring would have brought. */
#include <string.h>

#include "daemon/worker/engine/engine.h"
#include "daemon/worker/session/session.h"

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

static gemmd_status check_form(const Gemmd__Submit *submit, size_t arg_count, struct reason *why)
{
    if (submit->instead_case != GEMMD__SUBMIT__INSTEAD__NOT_SET && submit->plan)
        return REFUSE(why, GEMMD_INVALID, "a submit with a sequence or an await has no plan");
    if (submit->instead_case == GEMMD__SUBMIT__INSTEAD_AWAIT && arg_count)
        return REFUSE(why, GEMMD_INVALID, "a submit with an await has no arguments");
    return GEMMD_OK;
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
    return check_form(request->submit, *count, why);
}

static struct request *request_of(const struct client *client, const Gemmd__Submit *submit,
                                  const struct ring_arg *args, size_t arg_count)
{
    if (submit->instead_case == GEMMD__SUBMIT__INSTEAD_AWAIT)
        return request_create(client, RING_AWAIT, submit->await->queue,
                              &(struct ring_arg){.value = submit->await->position}, 1);
    if (submit->instead_case == GEMMD__SUBMIT__INSTEAD_SEQUENCE)
        return request_create(client, RING_REPLAY, submit->sequence, args, arg_count);
    return request_create(client, RING_SUBMIT, submit->plan, args, arg_count);
}

static void add_submit(struct queue *queue, const Gemmd__Request *message)
{
    struct ring_arg args[GEMMD_MAX_ARGS];
    struct reason why;
    size_t count = 0;
    gemmd_status status = flatten_args(message, args, &count, &why);
    struct request *request = request_of(queue->client, message->submit, args, count);

    if (request) {
        request->ticket = message->id;
        request->seen_failure = message->submit->seen_failure;
    }
    if (request && status != GEMMD_OK) {
        request->status = status;
        request->why = why;
    }
    queue_add(queue, request, monotonic_ns());
    engine_notify(queue);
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
