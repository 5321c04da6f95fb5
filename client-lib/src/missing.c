#include "client-lib/src/missing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "client-lib/src/error.h"

/* A caller that is told of a loss would throw the object away, so a shortage keeps its status. */
gemmd_status object_missing_error(const struct object *object)
{
    const char *cause = object->why_missing ? object->why_missing : "";

    if (is_shortage(object->restore_status))
        return FAIL(object->restore_status,
                    "%s handle %#" PRIx64 " is intact, but the restarted worker has no room for "
                    "it yet: %s",
                    object->class->name, object->handle, cause);
    return FAIL(GEMMD_LOST, "%s handle %#" PRIx64 " could not be restored after a restart: %s",
                object->class->name, object->handle, cause);
}

gemmd_status object_restore(struct object *object)
{
    gemmd_status status = object->class->create_in_worker(object);

    if (conn_of(object)->link->ended)
        return status;
    free(object->why_missing);
    object->why_missing = status == GEMMD_OK ? NULL : strdup(gemmd_last_error());
    object->restore_status = status;
    object->is_missing_in_worker = status != GEMMD_OK;
    return status == GEMMD_OK ? GEMMD_OK : object_missing_error(object);
}

gemmd_status object_restore_if_missing(struct object *object)
{
    return object->is_missing_in_worker && !object->is_released ? object_restore(object) : GEMMD_OK;
}

static gemmd_status restore_if_missing(void *object)
{
    return object_restore_if_missing(object);
}

gemmd_status object_check(const struct object_class *class, uint64_t handle,
                          const struct object *conn)
{
    struct object *object;
    bool is_missing_in_worker;

    TRY(object_check_owner(class, handle, conn, &is_missing_in_worker));
    if (!is_missing_in_worker)
        return GEMMD_OK;
    TRY(object_get(class, handle, &object));

    gemmd_status status = conn_exchange(conn_of(object), restore_if_missing, object, RESEND_ALWAYS);
    object_put(object);
    return status;
}
