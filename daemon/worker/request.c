#include "daemon/worker/request.h"

#include <stdlib.h>
#include <string.h>

#include "proto/words.h"

static const struct vocabulary *const keys_of_kind[] = {[GEMMD_ARG_OPERAND] = &role_words,
                                                        [GEMMD_ARG_SCALAR] = &scalar_words,
                                                        [GEMMD_ARG_SIZE] = &size_words};

static gemmd_status check_kind_and_key(const struct ring_arg *arg, struct reason *why)
{
    if (!word_name(&arg_kind_words, arg->kind))
        return REFUSE(why, GEMMD_UNSUPPORTED,
                      "an argument's kind is %u but must be the constant for %s", arg->kind,
                      word_choices(&arg_kind_words).text);
    if (arg->kind == GEMMD_ARG_NEXT && (arg->key || arg->value))
        return REFUSE(why, GEMMD_UNSUPPORTED, "an argument of kind next takes no key or value");
    if (arg->kind != GEMMD_ARG_NEXT && !word_name(keys_of_kind[arg->kind], arg->key))
        return REFUSE(why, GEMMD_UNSUPPORTED,
                      "the key of an argument of kind %s is %u but must be the constant for %s",
                      word_name(&arg_kind_words, arg->kind), arg->key,
                      word_choices(keys_of_kind[arg->kind]).text);
    return GEMMD_OK;
}

static gemmd_status hold_arg(struct request *request, const struct client *client,
                             const struct ring_arg *arg)
{
    struct reason *why = &request->why;
    struct object *object = NULL;

    TRY(check_kind_and_key(arg, why));
    if (arg->kind == GEMMD_ARG_OPERAND &&
        client_get(client, &buffer_class, arg->buffer, &object, why))
        return REFUSE(why, GEMMD_BAD_HANDLE, "%s: %s", word_name(&role_words, arg->key), why->text);
    if (arg->kind == GEMMD_ARG_NEXT && arg->buffer)
        TRY(client_get(client, &plan_class, arg->buffer, &object, why));
    request->is_group |= arg->kind == GEMMD_ARG_NEXT;
    request->args[request->arg_count++] =
        (struct held_arg){arg->kind, arg->key, object, arg->value};
    return GEMMD_OK;
}

struct request *request_create(const struct client *client, uint64_t plan,
                               const struct ring_arg *args, size_t arg_count)
{
    struct request *request = calloc(1, sizeof *request + arg_count * sizeof *request->args);
    struct object *object = NULL;

    if (!request)
        return NULL;
    request->status = client_get(client, &plan_class, plan, &object, &request->why);
    request->plan = (struct plan *)object;
    for (size_t i = 0; i < arg_count && request->status == GEMMD_OK; i++)
        request->status = hold_arg(request, client, &args[i]);
    return request;
}

void request_free(struct request *request)
{
    for (size_t i = 0; i < request->arg_count; i++)
        object_drop(request->args[i].object);
    object_drop((struct object *)request->plan);
    free(request->probes);
    free(request->slices);
    free(request);
}

static gemmd_status note_arg(const struct held_arg *arg, struct arguments *arguments,
                             struct reason *why)
{
    const struct buffer *buffer = (const struct buffer *)arg->object;
    bool twice;

    if (arg->kind == GEMMD_ARG_OPERAND) {
        twice = arguments->roles_given & ROLE_BIT(arg->key);
        arguments->roles_given |= ROLE_BIT(arg->key);
        arguments->bindings[arg->key] = (struct binding){
            buffer->address, buffer->bytes, arg->value, buffer->data != NULL, buffer->is_read_only};
    } else if (arg->kind == GEMMD_ARG_SCALAR) {
        twice = arguments->scalars_given & SCALAR_BIT(arg->key);
        arguments->scalars_given |= SCALAR_BIT(arg->key);
        memcpy(&arguments->scalars[SCALAR_INDEX(arg->key)], &arg->value, sizeof(double));
    } else {
        twice = arguments->sizes_given & SIZE_BIT(arg->key);
        arguments->sizes_given |= SIZE_BIT(arg->key);
        arguments->sizes[SIZE_INDEX(arg->key)] = arg->value;
    }
    if (twice)
        return REFUSE(why, GEMMD_INVALID, "%s is given twice",
                      word_name(keys_of_kind[arg->kind], arg->key));
    return GEMMD_OK;
}

/* Binds the arguments from *arg up to the next product's, and leaves *arg there. */
static gemmd_status bind_one(struct request *request, const struct plan *plan, size_t *arg,
                             struct call *call)
{
    struct arguments arguments;

    TRY(plan_check_member(request->plan, plan, &request->why));
    arguments.roles_given = arguments.scalars_given = arguments.sizes_given = 0;
    for (; *arg < request->arg_count && request->args[*arg].kind != GEMMD_ARG_NEXT; ++*arg)
        TRY(note_arg(&request->args[*arg], &arguments, &request->why));
    return call_bind(&plan->problem, plan->expected_roles, &arguments, call, &request->why);
}

static gemmd_status bind_all(struct request *request, struct call *calls, size_t *count)
{
    const struct plan *plan = request->plan;

    for (size_t arg = 0; *count < GEMMD_MAX_GROUP; arg++) {
        gemmd_status status = bind_one(request, plan, &arg, &calls[(*count)++]);

        if (status != GEMMD_OK && *count > 1)
            reason_set(&request->why, "product %zu: %s", *count - 1, request->why.text);
        if (status != GEMMD_OK || arg == request->arg_count)
            return status;
        plan = request->args[arg].object ? (const struct plan *)request->args[arg].object
                                         : request->plan;
    }
    return REFUSE(&request->why, GEMMD_INVALID, "a group may have at most %d products",
                  GEMMD_MAX_GROUP);
}

/* The calls that have something to write, linked, or NULL. */
static struct call *link_nonempty(struct call *calls, size_t count)
{
    struct call *first = NULL;

    while (count--) {
        calls[count].next = first;
        calls[count].member = (unsigned)count;
        if (!call_is_empty(&calls[count]))
            first = &calls[count];
    }
    return first;
}

gemmd_status request_bind(struct request *request, struct call *calls, struct call **first)
{
    size_t count = 0;

    TRY(bind_all(request, calls, &count));
    TRY(calls_check_together(calls, count, &request->why));
    *first = link_nonempty(calls, count);
    return GEMMD_OK;
}
