#include <stdlib.h>

#include "client-lib/src/conn.h"
#include "client-lib/src/error.h"
#include "client-lib/src/plan.h"
#include "client-lib/src/queue.h"

static void finalise_sequence(struct object *object)
{
    (void)object;
}

static const struct object_class sequence_class = {"sequence", sizeof(struct object),
                                                   finalise_sequence};

/* Room for the longest. Only the pages that are used cost anything. */
struct wire_sequence {
    Gemmd__Recorded requests[GEMMD_MAX_SEQUENCE], *request_list[GEMMD_MAX_SEQUENCE];
    Gemmd__Arg args[GEMMD_MAX_SEQUENCE_ARGS], *arg_list[GEMMD_MAX_SEQUENCE_ARGS];
    size_t arg_count;
};

static gemmd_status check_request(const struct object *conn, const gemmd_request *request,
                                  size_t args_before)
{
    const gemmd_arg *args = request->args;

    REQUIRE(args);
    if (request->arg_count > GEMMD_MAX_SEQUENCE_ARGS - args_before)
        return FAIL(GEMMD_LIMIT, "a sequence may have at most %d arguments in all",
                    GEMMD_MAX_SEQUENCE_ARGS);
    TRY(object_check(&plan_class, request->plan.id, conn));
    return args_check_handles(conn, args, request->arg_count, false);
}

static void add_to_wire(struct wire_sequence *wire, size_t index, const gemmd_request *request)
{
    Gemmd__Recorded *recorded = wire->request_list[index] = &wire->requests[index];

    gemmd__recorded__init(recorded);
    recorded->plan = request->plan.id;
    recorded->args = &wire->arg_list[wire->arg_count];
    recorded->n_args = request->arg_count;
    for (size_t i = 0; i < request->arg_count; i++) {
        Gemmd__Arg *arg = recorded->args[i] = &wire->args[wire->arg_count++];

        gemmd__arg__init(arg);
        arg->kind = request->args[i].kind;
        arg->key = request->args[i].key;
        arg->buffer = request->args[i].buffer.id;
        arg->value = request->args[i].value;
    }
}

static gemmd_status create_in_daemon(const struct object *sequence, const gemmd_request *requests,
                                     size_t count, struct wire_sequence *wire)
{
    Gemmd__CreateSequence create = GEMMD__CREATE_SEQUENCE__INIT;
    Gemmd__Request message = GEMMD__REQUEST__INIT;
    struct answer answer;

    wire->arg_count = 0;
    for (size_t i = 0; i < count; i++) {
        gemmd_status status = check_request(sequence->owner, &requests[i], wire->arg_count);

        if (status != GEMMD_OK)
            return FAIL(status, "request %zu: %s", i, gemmd_last_error());
        add_to_wire(wire, i, &requests[i]);
    }
    create.handle = sequence->handle;
    create.requests = wire->request_list;
    create.n_requests = count;
    message.body_case = GEMMD__REQUEST__BODY_CREATE_SEQUENCE;
    message.create_sequence = &create;
    TRY(link_call(&conn_of(sequence)->link, &message, -1, GEMMD__REPLY__BODY__NOT_SET, &answer));
    answer_clear(&answer);
    return GEMMD_OK;
}

gemmd_status gemmd_sequence_create(gemmd_conn conn, const gemmd_request *requests, size_t count,
                                   gemmd_sequence *sequence)
{
    struct object *object;

    REQUIRE(sequence);
    sequence->id = 0;
    REQUIRE(requests);
    if (count > GEMMD_MAX_SEQUENCE)
        return FAIL(GEMMD_LIMIT, "count is %zu, but a sequence may have at most %d requests", count,
                    GEMMD_MAX_SEQUENCE);
    TRY(conn_create_object(conn, &sequence_class, &object));

    struct wire_sequence *wire = malloc(sizeof *wire);
    gemmd_status status = wire ? create_in_daemon(object, requests, count, wire)
                               : FAIL(GEMMD_NO_MEMORY, "no memory for another sequence");
    free(wire);
    return conn_finish_object(object, status, &sequence->id);
}

gemmd_status gemmd_sequence_destroy(gemmd_sequence sequence)
{
    return conn_destroy_object(&sequence_class, sequence.id);
}

gemmd_status gemmd_replay(gemmd_queue queue, gemmd_sequence sequence, const gemmd_arg *bindings,
                          size_t binding_count, gemmd_ticket *ticket)
{
    static const gemmd_arg none;

    if (binding_count)
        REQUIRE(bindings);
    return queue_submit(queue,
                        &(struct submission){RING_REPLAY, &sequence_class, sequence.id,
                                             binding_count ? bindings : &none, binding_count},
                        ticket);
}
