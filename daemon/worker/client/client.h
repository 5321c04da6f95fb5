/* This folder is the worker's lowest layer: who its clients are, and what they own and have used.
 *
 * A client is one connection. Its buffers, plans, queues and sequences are objects with a count of
 * references, in a hash table under the handles that it chose. All connections of one uid have one
 * user (user.h), which has the account that the limits apply to, and a record of granted memory
 * that outlives the worker (grants.h). share.h has the virtual times by which users and clients
 * share the device fairly, and state.h the device itself. */
#ifndef DAEMON_CLIENT_H
#define DAEMON_CLIENT_H

#include <pthread.h>
#include <stdatomic.h>

#include "daemon/base/list.h"
#include "daemon/worker/client/usage.h"
#include "daemon/worker/client/user.h"

struct object;

struct object_class {
    const char *name;
    void (*destroy)(struct object *object); /* on whichever thread drops the last reference */
};

/* The start of every buffer, plan and queue. */
struct object {
    const struct object_class *class;
    atomic_uint references;
    uint64_t handle;
    struct object *next_in_bucket;
};

struct client {
    struct object object;
    struct session *session; /* the loop's; NULL once the connection has ended */
    atomic_bool gone;        /* its requests are no longer worth running */
    struct identity identity;
    struct user *user;
    union charge charge;     /* for the connection and its table of handles; the loop changes it */
    atomic_bool has_resumed; /* it has sent the Resume that ends its recovery from a restart */
    atomic_bool has_spare_queue; /* see is_spare in struct queue */
    struct usage usage;
    struct share share;
    /* One request in so many is scanned for NaN and Inf. 0: the worker's setting applies. */
    _Atomic uint32_t numerics_check_interval;
    uint32_t requests_since_numerics_check; /* the engine's, as is the next */
    int64_t last_replay_check_ns; /* engine.now_ns when parts of its replays were last checked */
    atomic_uint queue_count;      /* released ones too, until their requests have finished */

    pthread_mutex_t lock;    /* guards what follows, and the intake of each of its queues */
    struct object **buckets; /* the hash table of its handles */
    size_t bucket_count, object_count;
    uint64_t hash_multiplier;
    struct list queues;        /* those that are not closed */
    struct list slabs;         /* the allocations that its small device buffers share */
    uint64_t allocation_count; /* the highest ID that an allocation of its has had */
    gemmd_status violation;    /* not GEMMD_OK: it has broken a rule, and is to be disconnected */
    struct reason violation_reason;
    struct reason last_non_finite; /* where NaN or Inf was last found in its results */
};

/* With one reference. */
void object_init(struct object *object, const struct object_class *class);

/* These take and drop a reference. Dropping the last destroys the object, and NULL is ignored. */
void object_hold(struct object *object);
void object_drop(struct object *object);

struct client *client_create(struct user *user);

/* Only the loop changes a client's handles, so it may call this without the lock. */
void client_for_each(const struct client *client, void (*visit)(struct object *, void *context),
                     void *context);

/* The rest need the lock. */

/* Whether client_add() may be given this handle. */
gemmd_status client_check_new_handle(const struct client *client, uint64_t handle,
                                     struct reason *why);

/* Takes over the caller's reference. */
void client_add(struct client *client, uint64_t handle, struct object *object);

/* Takes a reference. */
gemmd_status client_get(const struct client *client, const struct object_class *class,
                        uint64_t handle, struct object **object, struct reason *why);

/* These pass the table's references to the caller. The second links them by next_in_bucket. */
struct object *client_remove(struct client *client, uint64_t handle);
struct object *client_remove_all(struct client *client);

#endif
