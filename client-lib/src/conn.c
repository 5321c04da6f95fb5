#include "client-lib/src/conn.h"

#include <stdlib.h>

#include "client-lib/src/caller.h"
#include "client-lib/src/error.h"
#include "client-lib/src/lease.h"
#include "client-lib/src/missing.h"
#include "client-lib/src/queue.h"
#include "client-lib/src/recovery.h"
#include "proto/base/util.h"

#define MAX_RECOVERY_MS (UINT64_C(1) << 40)

/* A message that ends every worker which reads it must not be sent for ever. */
#define MAX_TRIES 4

/* Their handles go with the connection, so only the memory is left to free. */
static void free_callers(struct caller *first)
{
    for (struct caller *next; first; first = next) {
        next = first->next_idle;
        free(first);
    }
}

static void finalise_conn(struct object *object)
{
    struct conn *conn = (struct conn *)object;

    free_callers(conn->idle_callers);
    lease_drop(conn, conn->lease);
    if (conn->link)
        link_close(conn->link);
    free(conn->link);
    pthread_cond_destroy(&conn->changed);
    pthread_mutex_destroy(&conn->lock);
    pthread_mutex_destroy(&conn->exchange_lock);
}

const struct object_class conn_class = {"connection", sizeof(struct conn), finalise_conn};

static gemmd_status note_device(const Gemmd__Device *device, struct conn *conn)
{
    gemmd_device_info *info = &conn->device;

    if (!device)
        return FAIL(GEMMD_PROTOCOL, "the daemon's welcome names no device");
    info->compute_units = device->compute_units;
    info->memory_bytes = device->memory_bytes;
    COPY_TEXT(info->name, device->name);
    COPY_TEXT(info->runtime, device->runtime);
    COPY_TEXT(info->architecture, device->architecture);
    COPY_TEXT(info->model, device->model);
    COPY_TEXT(info->uuid, device->uuid);
    COPY_TEXT(conn->pci_address, device->pci_address);
    return GEMMD_OK;
}

static gemmd_status read_recovery_time(const gemmd_connect_options *options, int64_t *ns)
{
    uint64_t ms = options->recovery_ms ? (uint64_t)options->recovery_ms : DEFAULT_RECOVERY_MS;

    if (options->recovery_ms < GEMMD_NO_RECOVERY)
        return FAIL(GEMMD_INVALID, "recovery_ms is negative, but not GEMMD_NO_RECOVERY");
    if (!options->recovery_ms)
        TRY(number_from_environment("GEMMD_RECOVERY_MS", "a number of milliseconds", &ms));
    *ns = options->recovery_ms < 0 ? 0 : (int64_t)min_u64(ms, MAX_RECOVERY_MS) * NS_PER_MS;
    return GEMMD_OK;
}

/* A recovery in the meantime has taken one. */
static gemmd_status take_first_lease(void *context)
{
    struct conn *conn = context;

    return conn->lease ? GEMMD_OK : lease_take(conn);
}

static gemmd_status open_conn(struct conn *conn, const gemmd_connect_options *options)
{
    struct answer welcome;

    pthread_mutex_init(&conn->exchange_lock, NULL);
    pthread_mutex_init(&conn->lock, NULL);
    pthread_cond_init(&conn->changed, NULL);
    TRY(read_recovery_time(options, &conn->recovery_ns));
    conn->link = malloc(sizeof *conn->link);
    if (!conn->link)
        return FAIL(GEMMD_NO_MEMORY, "no memory for another connection");
    TRY(link_open(conn->link, options, false, &welcome));

    gemmd_status status = note_device(welcome.reply->welcome->device, conn);
    answer_clear(&welcome);
    TRY(status);
    return conn->recovery_ns ? conn_exchange(conn, take_first_lease, conn, RESEND_ALWAYS)
                             : GEMMD_OK;
}

gemmd_status gemmd_connect(const gemmd_connect_options *options, gemmd_conn *conn)
{
    gemmd_connect_options chosen = {0};
    struct object *object;

    REQUIRE(conn);
    conn->id = 0;
    if (options)
        TRY(import_struct("gemmd_connect_options", options, &chosen, sizeof chosen));
    TRY(object_create(&conn_class, NULL, &object));
    return conn_finish_object(object, open_conn((struct conn *)object, &chosen), &conn->id);
}

gemmd_status conn_closed_error(const struct conn *conn)
{
    return FAIL(GEMMD_INTERRUPTED, "the connection has ended: %s", conn->why_closed.text);
}

void conn_close(struct conn *conn, const char *cause)
{
    struct object *object;

    pthread_mutex_lock(&conn->lock);
    if (!conn->is_closed)
        reason_set(&conn->why_closed, "%s", cause);
    conn->is_closed = true;
    leases_end(conn);
    link_end(conn->link);
    pthread_cond_broadcast(&conn->changed);
    pthread_mutex_unlock(&conn->lock);
    for (uint32_t i = 0; (object = object_next_of(&conn->object, &i)); object_put(object))
        if (object->class == &queue_class)
            queue_wake_after_close((struct queue *)object);
}

gemmd_status gemmd_disconnect(gemmd_conn conn)
{
    struct object *object;

    /* It ends first, so that other threads can tell why their handles have gone. */
    TRY(object_get(&conn_class, conn.id, &object));
    conn_close((struct conn *)object, "it was closed");
    object_put(object);
    TRY(object_disable_handle(&conn_class, conn.id, &object));
    object_put(object);
    return GEMMD_OK;
}

gemmd_status gemmd_get_device(gemmd_conn conn, gemmd_device_info *info)
{
    struct object *object;

    REQUIRE(info);
    TRY(object_get(&conn_class, conn.id, &object));

    gemmd_status status =
        export_struct("gemmd_device_info", &((struct conn *)object)->device, sizeof *info, info);
    object_put(object);
    return status;
}

gemmd_status conn_create_object(gemmd_conn conn, const struct object_class *class,
                                struct object **object)
{
    struct object *owner;

    TRY(object_get(&conn_class, conn.id, &owner));

    gemmd_status status = object_create(class, owner, object);
    object_put(owner);
    return status;
}

gemmd_status conn_finish_object(struct object *object, gemmd_status status, uint64_t *handle)
{
    if (status == GEMMD_OK)
        return object_enable_handle(object, handle);
    object_put(object);
    return status;
}

struct exchange {
    gemmd_status (*run)(void *context);
    void *context;
    bool outcome_is_unknown;
};

/* A daemon that hangs up with a reason, or makes no sense, would do so again. */
static gemmd_status exchange_once(struct conn *conn, struct exchange *exchange)
{
    pthread_mutex_lock(&conn->exchange_lock);

    gemmd_status status = exchange->run(exchange->context);
    uint64_t generation = conn->generation;
    bool has_ended = conn->link->ended;
    exchange->outcome_is_unknown = conn->link->outcome_is_unknown;
    pthread_mutex_unlock(&conn->exchange_lock);
    if (has_ended && status == GEMMD_INTERRUPTED)
        recovery_begin(conn, generation);
    else if (has_ended && status != GEMMD_OK)
        recovery_close_refused(conn, generation);
    return status;
}

gemmd_status conn_exchange(struct conn *conn, gemmd_status (*run)(void *context), void *context,
                           enum resending resending)
{
    struct exchange exchange = {run, context};
    gemmd_status status = GEMMD_INTERRUPTED;

    for (int tries = 0; tries < MAX_TRIES && status == GEMMD_INTERRUPTED; tries++) {
        TRY(recovery_await(conn));
        status = exchange_once(conn, &exchange);
        if (status == GEMMD_INTERRUPTED && exchange.outcome_is_unknown &&
            resending == RESEND_IF_UNREAD)
            return FAIL(status, "the worker ended before it answered, so the call may or may not "
                                "have taken effect");
    }
    return status;
}

struct plain_call {
    struct conn *conn;
    Gemmd__Request *request;
    Gemmd__Reply__BodyCase expected;
    struct answer *answer;
    struct object *subject; /* may be NULL */
};

static gemmd_status make_plain_call(void *context)
{
    const struct plain_call *call = context;

    if (call->subject)
        TRY(object_restore_if_missing(call->subject));
    return link_call(call->conn->link, call->request, -1, call->expected, call->answer);
}

gemmd_status conn_call(struct conn *conn, Gemmd__Request *request, enum resending resending,
                       Gemmd__Reply__BodyCase expected, struct answer *answer)
{
    struct plain_call call = {conn, request, expected, answer};

    *answer = (struct answer){0};
    return conn_exchange(conn, make_plain_call, &call, resending);
}

gemmd_status conn_call_about(struct object *subject, Gemmd__Request *request,
                             Gemmd__Reply__BodyCase expected, struct answer *answer)
{
    struct plain_call call = {conn_of(subject), request, expected, answer, subject};

    *answer = (struct answer){0};
    return conn_exchange(call.conn, make_plain_call, &call, RESEND_ALWAYS);
}

gemmd_status conn_call_for_status(struct conn *conn, Gemmd__Request *request, int fd,
                                  Gemmd__Reply__BodyCase expected)
{
    struct answer answer;

    TRY(link_call(conn->link, request, fd, expected, &answer));
    answer_clear(&answer);
    return GEMMD_OK;
}

static gemmd_status create_for_the_first_time(void *context)
{
    struct object *object = context;

    TRY(object->class->create_in_worker(object));
    object->was_created_in_worker = true;
    return GEMMD_OK;
}

gemmd_status conn_create_in_worker(struct object *object, enum resending resending)
{
    return conn_exchange(conn_of(object), create_for_the_first_time, object, resending);
}

gemmd_status conn_send_release(const struct object *object)
{
    Gemmd__Release release = GEMMD__RELEASE__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct reason cause = *last_error();

    release.handle = object->handle;
    request.body_case = GEMMD__REQUEST__BODY_RELEASE;
    request.release = &release;

    gemmd_status status =
        conn_call_for_status(conn_of(object), &request, -1, GEMMD__REPLY__BODY__NOT_SET);
    *last_error() = cause;
    return status;
}

static gemmd_status release_in_worker(void *context)
{
    struct object *object = context;

    object->is_released = true;
    return object->is_missing_in_worker && !conn_of(object)->link->ended
               ? GEMMD_OK
               : conn_send_release(object);
}

static bool has_untaken_entries(struct conn *conn)
{
    struct object *object;
    bool has_some = false;

    for (uint32_t i = 0; !has_some && (object = object_next_of(&conn->object, &i));
         object_put(object))
        has_some =
            object->class == &queue_class && queue_has_untaken_entries((struct queue *)object);
    return has_some;
}

/* A daemon that is gone holds nothing, which is all that was asked. But requests that it never saw
 * will go to the next, and need the object there. */
void conn_drop_worker_reference(struct object *object)
{
    struct conn *conn = conn_of(object);

    if (--object->worker_references > 0)
        return;

    struct reason before = *last_error();
    object_end_attachment(object);
    if (exchange_once(conn, &(struct exchange){release_in_worker, object}) == GEMMD_INTERRUPTED &&
        has_untaken_entries(conn))
        recovery_await(conn);
    *last_error() = before;
}

gemmd_status conn_destroy_object(const struct object_class *class, uint64_t handle)
{
    struct object *object;

    TRY(object_disable_handle(class, handle, &object));
    conn_drop_worker_reference(object);
    object_put(object);
    return GEMMD_OK;
}
