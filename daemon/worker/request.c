#include "daemon/worker/request.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/worker/worker.h"
#include "proto/words.h"

static gemmd_status check_key(const struct vocabulary *vocabulary, const struct ring_arg *arg,
                              struct reason *why)
{
    if (word_name(vocabulary, arg->key))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_UNSUPPORTED,
                  "the key of an argument of kind %s is %u but must be the "
                  "constant for %s",
                  word_name(&arg_kind_words, arg->kind), arg->key, word_choices(vocabulary).text);
}

static gemmd_status given_twice(const struct vocabulary *vocabulary, const struct ring_arg *arg,
                                struct reason *why)
{
    return REFUSE(why, GEMMD_INVALID, "%s is given twice", word_name(vocabulary, arg->key));
}

static gemmd_status take_operand(struct request *request, const struct client *client,
                                 const struct ring_arg *arg)
{
    struct reason *why = &request->why;
    struct object *object;

    TRY(check_key(&role_words, arg, why));
    if (request->buffers[arg->key])
        return given_twice(&role_words, arg, why);
    if (client_get(client, &buffer_class, arg->buffer, &object, why) != GEMMD_OK)
        return REFUSE(why, GEMMD_BAD_HANDLE, "%s: %s", word_name(&role_words, arg->key), why->text);

    struct buffer *buffer = request->buffers[arg->key] = (struct buffer *)object;
    request->arguments.roles_given |= ROLE_BIT(arg->key);
    request->arguments.bindings[arg->key] =
        (struct binding){buffer->address, buffer->bytes, arg->value, buffer->data != NULL};
    return GEMMD_OK;
}

static gemmd_status take_scalar(struct arguments *arguments, const struct ring_arg *arg,
                                struct reason *why)
{
    TRY(check_key(&scalar_words, arg, why));
    if (arguments->scalars_given & SCALAR_BIT(arg->key))
        return given_twice(&scalar_words, arg, why);
    arguments->scalars_given |= SCALAR_BIT(arg->key);
    memcpy(&arguments->scalars[SCALAR_INDEX(arg->key)], &arg->value, sizeof(double));
    return GEMMD_OK;
}

static gemmd_status take_size(struct arguments *arguments, const struct ring_arg *arg,
                              struct reason *why)
{
    TRY(check_key(&size_words, arg, why));
    if (arguments->sizes_given & SIZE_BIT(arg->key))
        return given_twice(&size_words, arg, why);
    arguments->sizes_given |= SIZE_BIT(arg->key);
    arguments->sizes[SIZE_INDEX(arg->key)] = arg->value;
    return GEMMD_OK;
}

static gemmd_status take_arg(struct request *request, const struct client *client,
                             const struct ring_arg *arg)
{
    switch (arg->kind) {
    case GEMMD_ARG_OPERAND:
        return take_operand(request, client, arg);
    case GEMMD_ARG_SCALAR:
        return take_scalar(&request->arguments, arg, &request->why);
    case GEMMD_ARG_SIZE:
        return take_size(&request->arguments, arg, &request->why);
    default:
        return REFUSE(&request->why, GEMMD_UNSUPPORTED,
                      "an argument's kind is %u but must be the constant for %s", arg->kind,
                      word_choices(&arg_kind_words).text);
    }
}

struct request *request_create(const struct client *client, uint64_t plan,
                               const struct ring_arg *args, size_t arg_count)
{
    struct request *request = calloc(1, sizeof *request);
    struct object *object = NULL;

    if (!request)
        return NULL;
    request->status = client_get(client, &plan_class, plan, &object, &request->why);
    request->plan = (struct plan *)object;
    for (size_t i = 0; i < arg_count && request->status == GEMMD_OK; i++)
        request->status = take_arg(request, client, &args[i]);
    return request;
}

static gemmd_status run(const struct call *call, struct choice choice, unsigned lane,
                        struct reason *why)
{
    const struct solution *solution = worker.catalogue.solutions[choice.index];
    struct steps steps;

    steps.count = 0;
    solution->lower(solution, call, &worker.device->targets[lane], &steps);
    TRY(worker.device->ops->run(worker.device, lane, &steps, why));
    worker.counters->solution_runs[choice.index]++;
    worker.counters->flops += (uint64_t)call_flops(call);
    return GEMMD_OK;
}

bool request_start(struct request *request, unsigned lane, double *estimate_ns)
{
    struct plan *plan = request->plan;
    struct choice choice;
    struct call call;

    request->status =
        call_bind(&plan->problem, plan->expected_roles, &request->arguments, &call, &request->why);
    if (request->status != GEMMD_OK || call_is_empty(&call))
        return false;
    request->status = plan_choose(plan, &call, &choice, &request->why);
    if (request->status != GEMMD_OK)
        return false;
    request->status = run(&call, choice, lane, &request->why);
    *estimate_ns += choice.estimate_ns;
    return true;
}

void request_free(struct request *request)
{
    FOR_EACH_ROLE(role)
        object_drop((struct object *)request->buffers[role]);
    object_drop((struct object *)request->plan);
    free(request);
}
