/* The process's table of handles. Going through it, rather than handing out pointers, is what
 * turns a stale, foreign or inherited handle into an error. A handle's number also names its
 * object to the daemon. */
#ifndef CLIENT_HANDLES_H
#define CLIENT_HANDLES_H

#include <stdatomic.h>
#include <stddef.h>

#include <gemmd/types.h>

struct object;

struct object_class {
    const char *name;
    size_t bytes;                      /* of a struct that begins with a struct object */
    void (*finalise)(struct object *); /* releases its parts, however few were made */
};

struct object {
    const struct object_class *class;
    struct object *owner; /* its connection, kept alive by it; NULL for a connection */
    uint64_t handle;
    atomic_uint references;
};

/* Makes a zeroed object with a handle that does not resolve yet, and one reference. */
gemmd_status object_create(const struct object_class *class, struct object *owner,
                           struct object **object);

/* Makes the handle resolve; the table takes over the creator's reference. If the owner has been
 * withdrawn meanwhile, that reference is dropped instead. */
gemmd_status object_publish(struct object *object, uint64_t *handle);

/* Takes a reference. */
gemmd_status object_get(const struct object_class *class, uint64_t handle, struct object **object);
void object_put(struct object *object);

/* Like object_get(), but the handle stops resolving, and so do those of all that it owns. */
gemmd_status object_withdraw(const struct object_class *class, uint64_t handle,
                             struct object **object);

/* Whether the handle resolves to something of this owner's. */
gemmd_status object_check(const struct object_class *class, uint64_t handle,
                          const struct object *owner);

#endif
