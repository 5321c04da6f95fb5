#include "client-lib/src/conn.h"

#include "client-lib/src/caller.h"
#include "client-lib/src/error.h"
#include "proto/util.h"

static void finalise_conn(struct object *object)
{
    struct conn *conn = (struct conn *)object;

    callers_free(conn->idle_callers);
    link_close(&conn->link);
    pthread_mutex_destroy(&conn->lock);
}

const struct object_class conn_class = {"connection", sizeof(struct conn), finalise_conn};

static gemmd_status note_device(const Gemmd__Device *device, gemmd_device_info *info)
{
    if (!device)
        return FAIL(GEMMD_PROTOCOL, "the daemon's welcome names no device");
    info->compute_units = device->compute_units;
    info->memory_bytes = device->memory_bytes;
    COPY_TEXT(info->name, device->name);
    COPY_TEXT(info->runtime, device->runtime);
    COPY_TEXT(info->architecture, device->architecture);
    COPY_TEXT(info->model, device->model);
    COPY_TEXT(info->uuid, device->uuid);
    return GEMMD_OK;
}

static gemmd_status open_conn(struct conn *conn, const gemmd_connect_options *options)
{
    struct answer welcome;

    pthread_mutex_init(&conn->lock, NULL);
    TRY(link_open(&conn->link, options, false, &welcome));

    gemmd_status status = note_device(welcome.reply->welcome->device, &conn->device);
    answer_clear(&welcome);
    return status;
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

gemmd_status gemmd_disconnect(gemmd_conn conn)
{
    struct object *object;

    /* It ends first, so that other threads can tell why their handles have gone. */
    TRY(object_get(&conn_class, conn.id, &object));
    link_end(&((struct conn *)object)->link);
    object_put(object);
    TRY(object_withdraw(&conn_class, conn.id, &object));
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
        return object_publish(object, handle);
    object_put(object);
    return status;
}

static gemmd_status release_in_daemon(const struct object *object)
{
    Gemmd__Release release = GEMMD__RELEASE__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct answer answer;

    release.handle = object->handle;
    request.body_case = GEMMD__REQUEST__BODY_RELEASE;
    request.release = &release;
    TRY(link_call(&conn_of(object)->link, &request, -1, GEMMD__REPLY__BODY__NOT_SET, &answer));
    answer_clear(&answer);
    return GEMMD_OK;
}

void conn_retract_object(const struct object *object)
{
    struct reason cause = *last_error();

    release_in_daemon(object);
    *last_error() = cause;
}

gemmd_status conn_destroy_object(const struct object_class *class, uint64_t handle)
{
    struct object *object;

    TRY(object_withdraw(class, handle, &object));

    gemmd_status status = release_in_daemon(object);
    object_put(object);
    /* A daemon that is gone holds nothing, which is all that was asked. */
    return status == GEMMD_INTERRUPTED ? GEMMD_OK : status;
}
