/* The process's table of handles. Going through it, rather than handing out pointers, is what
 * turns a stale, foreign or inherited handle into an error. A handle's number also names its
 * object to the daemon. */
#ifndef CLIENT_HANDLES_H
#define CLIENT_HANDLES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include <gemmd/types.h>

struct object;

struct object_class {
    const char *name;
    size_t bytes;                      /* of a struct that begins with a struct object */
    void (*finalise)(struct object *); /* releases its parts, however few were made */

    /* Makes it in the daemon: for the first time, or again if it is established. The caller holds
     * the connection's exchange lock. NULL for a connection. */
    gemmd_status (*create_in_worker)(struct object *);
    enum {
        RESTORE_BUFFERS_AND_PLANS,
        RESTORE_SEQUENCES,
        RESTORE_QUEUES
    } restore_stage;
};

struct object {
    const struct object_class *class;
    struct object *owner; /* its connection, kept alive by it; NULL for a connection */
    uint64_t handle;
    atomic_uint references;
    atomic_uint worker_references; /* its handle and each use by a sequence; the daemon has it until
                                      the last */
    atomic_bool was_created_in_worker, is_missing_in_worker;

    /* These need the connection's exchange lock. */
    bool is_released; /* the daemon is to have it only for as long as a restoration needs it */
    gemmd_status restore_status; /* of a missing one, as is the next */
    char *why_missing;
};

/* Makes a zeroed object with a handle that does not resolve yet, and one reference. */
gemmd_status object_create(const struct object_class *class, struct object *owner,
                           struct object **object);

/* Makes the handle resolve; the table takes over the creator's reference. If the owner has been
 * withdrawn meanwhile, that reference is dropped instead. */
gemmd_status object_enable_handle(struct object *object, uint64_t *handle);

/* Takes a reference. */
gemmd_status object_get(const struct object_class *class, uint64_t handle, struct object **object);
void object_put(struct object *object);

/* Takes a reference to the owner's next established object at or after *index, which starts at 0.
 * NULL after the last. */
struct object *object_next_of(const struct object *owner, uint32_t *index);

/* Like object_get(), but the handle stops resolving, and so do those of all that it owns. */
gemmd_status object_disable_handle(const struct object_class *class, uint64_t handle,
                                   struct object **object);

/* In missing.c. Whether the handle resolves to something of this connection's that the daemon has,
 * or can be given again. */
gemmd_status object_check(const struct object_class *class, uint64_t handle,
                          const struct object *conn);

/* Whether the handle resolves to something of this owner's. */
gemmd_status object_check_owner(const struct object_class *class, uint64_t handle,
                                const struct object *owner, bool *is_missing_in_worker);

/* Takes a reference to the owner's object if it is missing, even if its handle has been withdrawn.
 * Otherwise NULL. */
struct object *object_if_missing(uint64_t handle, const struct object *owner);

#endif
