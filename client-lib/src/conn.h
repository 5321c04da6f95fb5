/* How libgemmd works. A connection is a socket to one device's worker (link.c). Buffers, plans,
 * sequences and queues are objects behind numbered handles (handles.c). Making one is an exchange:
 * a request over the socket and its reply, under the connection's exchange lock. Work bypasses the
 * socket. A submit writes an entry on its queue's ring in shared memory (queue.c), and a wait polls
 * the ring and then sleeps on the queue's doorbell (wait.c). A blocking call, such as gemmd_run(),
 * borrows a queue and cached plans from the connection (caller.c).
 *
 * The library keeps what it needs to make each object again. When the worker ends, a thread
 * connects anew and restores the objects: each one's class creates it again in the new worker
 * (recovery.c). Rings go on from where they were (resumption.c). Each worker that a connection has
 * had is one generation of it. */
#ifndef CLIENT_CONN_H
#define CLIENT_CONN_H

#include "client-lib/src/handles.h"
#include "client-lib/src/link.h"

struct conn {
    struct object object;
    gemmd_device_info device;
    char pci_address[32];  /* of the device, to find it again after a restart */
    int64_t recovery_ns;   /* how long a recovery may take; 0: it does not recover */
    bool is_daemon_absent; /* when a recovery last ended; only the recovering thread uses it */
    /* The worker was lost with requests under way, and nothing has shown yet that they have
     * stopped. Only the recovering thread changes it. */
    atomic_bool may_still_run;

    /* Held for an exchange of messages and for noting what that made, and for a whole restoration.
     */
    pthread_mutex_t exchange_lock;
    struct link *link;           /* the socket; changed under both locks, as are the next two */
    _Atomic uint64_t generation; /* how many times it has moved to a new worker */
    struct lease *lease;         /* the newest; NULL if it does not recover */
    uint64_t last_allocation_id; /* the highest that any of its device allocations has had */
    bool may_have_missing_device_buffers; /* a worker has refused to restore one */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    bool needs_recovery;     /* this generation's worker is gone */
    bool is_recovering;      /* a thread is running the recovery */
    atomic_bool is_closed;   /* for good, so that no recovery follows */
    atomic_bool is_refused;  /* the daemon hung up for why_refused, so a recovery only closes it */
    bool recovery_timed_out; /* no worker came in time; the next call starts another recovery */
    uint64_t recovery_timeout_count;
    struct reason why_closed, why_refused, why_timed_out;
    struct lease *leases;                  /* all that are still open */
    struct device_allocation *allocations; /* the memory behind its device buffers */
    struct caller *idle_callers;           /* for blocking calls to borrow (caller.h) */
    unsigned caller_count;                 /* with those that are busy or being made */
};

extern const struct object_class conn_class;

static inline struct conn *conn_of(const struct object *owned)
{
    return (struct conn *)owned->owner;
}

/* Makes an object of this connection's, as object_create() does. */
gemmd_status conn_create_object(gemmd_conn conn, const struct object_class *class,
                                struct object **object);

/* An exchange runs under the connection's exchange lock. If the worker's end cuts it short, this
 * says whether it runs again after the recovery. */
enum resending {
    RESEND_ALWAYS,    /* what it did has ended with the worker, or does no harm twice */
    RESEND_IF_UNREAD, /* what it did may last; if that cannot be known, it is interrupted */
};

gemmd_status conn_exchange(struct conn *conn, gemmd_status (*run)(void *context), void *context,
                           enum resending resending);

/* An exchange of one request, which makes no object. On success answer_clear() must follow. */
gemmd_status conn_call(struct conn *conn, Gemmd__Request *request, enum resending resending,
                       Gemmd__Reply__BodyCase expected, struct answer *answer);

/* The same, for a request that names an object and may be sent twice. */
gemmd_status conn_call_about(struct object *subject, Gemmd__Request *request,
                             Gemmd__Reply__BodyCase expected, struct answer *answer);

/* Within an exchange: a request of whose reply only the kind matters. */
gemmd_status conn_call_for_status(struct conn *conn, Gemmd__Request *request, int fd,
                                  Gemmd__Reply__BodyCase expected);

/* Within an exchange: has the worker forget an object's handle. Keeps the last error. */
gemmd_status conn_send_release(const struct object *object);

/* Has a new object's class create it in the worker, in an exchange. */
gemmd_status conn_create_in_worker(struct object *object, enum resending resending);

/* Ends the making of an object: enables its handle, or drops it if `status` is a failure. */
gemmd_status conn_finish_object(struct object *object, gemmd_status status, uint64_t *handle);

/* Drops one of its worker_references. With the last, the worker is sent a Release. */
void conn_drop_worker_reference(struct object *object);

/* Destroys an object both here and in the daemon. */
gemmd_status conn_destroy_object(const struct object_class *class, uint64_t handle);

/* For good. It wakes every thread that waits on the connection. */
void conn_close(struct conn *conn, const char *cause);

/* Why a request gives GEMMD_DEVICE_ERROR if its recovery ends while may_still_run is set. */
#define MAY_STILL_RUN_REASON                                                                     \
    "the worker has stopped serving but has not exited, so it may still write to the request's " \
    "outputs"

/* Sets the error of a connection that is closed, and returns its status. */
gemmd_status conn_closed_error(const struct conn *conn);

#endif
