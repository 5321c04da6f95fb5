#ifndef CLIENT_CONN_H
#define CLIENT_CONN_H

#include "client-lib/src/handles.h"
#include "client-lib/src/link.h"

struct conn {
    struct object object;
    struct link link;
    gemmd_device_info device;

    pthread_mutex_t lock; /* guards the two lists */
    struct held_allocation *allocations;
    struct caller *idle_callers;
};

extern const struct object_class conn_class;

static inline struct conn *conn_of(const struct object *owned)
{
    return (struct conn *)owned->owner;
}

/* Makes an object of this connection's, as object_create() does. */
gemmd_status conn_create_object(gemmd_conn conn, const struct object_class *class,
                                struct object **object);

/* Ends the making of an object: publishes it, or drops it if `status` is a failure. */
gemmd_status conn_finish_object(struct object *object, gemmd_status status, uint64_t *handle);

/* Has the daemon forget an object that could not be finished here. Keeps the last error. */
void conn_retract_object(const struct object *object);

/* Destroys an object both here and in the daemon. */
gemmd_status conn_destroy_object(const struct object_class *class, uint64_t handle);

#endif
