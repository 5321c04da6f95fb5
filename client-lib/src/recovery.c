#include "client-lib/src/recovery.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

#include "client-lib/src/error.h"
#include "client-lib/src/queue.h"
#include "proto/util.h"

#define FIRST_PAUSE_NS (2 * NS_PER_MS)
#define LONGEST_PAUSE_NS (50 * NS_PER_MS)
#define LONGEST_LAST_TRY_NS (2 * NS_PER_S)

bool start_thread(pthread_t *thread, void *(*body)(void *), void *context)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    int error = pthread_create(thread, NULL, body, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error == 0;
}

/* Stops at the first failure. */
static gemmd_status for_each_object(struct conn *conn,
                                    gemmd_status (*visit)(struct object *, int64_t),
                                    int64_t argument)
{
    gemmd_status status = GEMMD_OK;
    struct object *object;

    for (uint32_t i = 0; status == GEMMD_OK && (object = object_next_of(&conn->object, &i));) {
        status = visit(object, argument);
        object_put(object);
    }
    return status;
}

static gemmd_status leave_old_worker(struct object *object, int64_t deadline)
{
    return object->class == &queue_class ? queue_outlast_worker((struct queue *)object, deadline)
                                         : GEMMD_OK;
}

/* Only the loss of the new worker stops a restoration. A queue holds nothing that could be lost, so
 * its failure is the daemon's passing trouble. */
static gemmd_status restore_if_of_rank(struct object *object, int64_t rank)
{
    if (object->class->rank != rank || object->is_lost)
        return GEMMD_OK;

    gemmd_status status = object->class->establish(object);
    if (conn_of(object)->link->ended || object->class == &queue_class)
        return status;
    object->is_lost = status != GEMMD_OK;
    return GEMMD_OK;
}

static gemmd_status release_again(struct object *object, int64_t unused)
{
    (void)unused;
    if (object->is_released && !object->is_lost)
        conn_retract_object(object);
    return GEMMD_OK;
}

static gemmd_status restore(struct conn *conn)
{
    Gemmd__Resume resume = GEMMD__RESUME__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    for (int rank = RESTORED_FIRST; rank <= RESTORED_LAST; rank++)
        TRY(for_each_object(conn, restore_if_of_rank, rank));
    request.body_case = GEMMD__REQUEST__BODY_RESUME;
    request.resume = &resume;
    TRY(conn_tell(conn, &request, -1, GEMMD__REPLY__BODY__NOT_SET));
    return for_each_object(conn, release_again, 0);
}

/* Leaves the old link in *link. */
static gemmd_status change_link_and_restore(struct conn *conn, struct link **link)
{
    pthread_mutex_lock(&conn->turn);
    pthread_mutex_lock(&conn->lock);

    struct link *old = conn->link;
    conn->link = *link;
    *link = old;
    conn->generation++;
    conn->is_broken = false;
    pthread_mutex_unlock(&conn->lock);

    gemmd_status status = conn->is_closed ? conn_closed_error(conn) : restore(conn);
    if (status != GEMMD_OK)
        link_end(conn->link);
    pthread_mutex_unlock(&conn->turn);
    return status;
}

static gemmd_status attempt(struct conn *conn, int64_t deadline)
{
    const char *device = *conn->device.uuid ? conn->device.uuid : conn->device.name;
    struct answer welcome = {0};

    link_end(conn->link);
    TRY(for_each_object(conn, leave_old_worker, deadline));

    struct link *link = malloc(sizeof *link);
    if (!link)
        return FAIL(GEMMD_NO_MEMORY, "no memory for a connection");

    gemmd_status status = link_reopen(link, &conn->link->origin, device, deadline, &welcome);
    answer_clear(&welcome);
    if (status == GEMMD_OK)
        status = change_link_and_restore(conn, &link);
    link_close(link);
    free(link);
    return status;
}

/* The last try begins after the deadline. This process may have been stopped until then, with the
 * device long since back. */
static bool keep_trying(struct conn *conn)
{
    int64_t deadline = monotonic_ns() + conn->recovery_ns;
    int64_t last_try_ns = (int64_t)min_u64((uint64_t)conn->recovery_ns, LONGEST_LAST_TRY_NS);
    bool is_over = conn->recovery_ns == 0;
    struct reason why = {"the connection does not recover"};

    for (int64_t pause_ns = FIRST_PAUSE_NS; !conn->is_closed && !is_over;) {
        struct timespec pause = timespec_of_ns(pause_ns);
        int64_t now = monotonic_ns();

        is_over = now >= deadline;
        if (attempt(conn, is_over ? now + last_try_ns : deadline) == GEMMD_OK)
            return true;
        reason_set(&why, "it did not come back within %" PRId64 " ms: %s",
                   conn->recovery_ns / NS_PER_MS, gemmd_last_error());
        nanosleep(&pause, NULL);
        pause_ns = (int64_t)min_u64(2 * (uint64_t)pause_ns, LONGEST_PAUSE_NS);
    }
    reason_set(&why, "the daemon or its worker stopped, and %s", why.text);
    conn_close(conn, why.text);
    return false;
}

static void *recover(void *context)
{
    struct conn *conn = context;

    for (bool goes_on = true; goes_on;) {
        bool is_back = keep_trying(conn);

        pthread_mutex_lock(&conn->lock);
        goes_on = conn->is_recovering = is_back && conn->is_broken;
        pthread_cond_broadcast(&conn->changed);
        pthread_mutex_unlock(&conn->lock);
    }
    object_put(&conn->object);
    return NULL;
}

/* The caller may hold a queue's lock, so closing here wakes only those who wait on the connection.
 * The rest have doorbells that close with the worker. */
static void start_recovering(struct conn *conn)
{
    pthread_t thread;

    conn->object.references++;
    conn->is_recovering = start_thread(&thread, recover, conn);
    if (conn->is_recovering) {
        pthread_detach(thread);
        return;
    }
    conn->object.references--;
    reason_set(&conn->why_closed, "the worker stopped, and there is no thread to recover with");
    conn->is_closed = true;
    pthread_cond_broadcast(&conn->changed);
}

void recovery_begin(struct conn *conn, uint64_t generation)
{
    pthread_mutex_lock(&conn->lock);
    conn->is_broken |= generation == conn->generation;
    if (conn->is_broken && !conn->is_recovering && !conn->is_closed)
        start_recovering(conn);
    pthread_mutex_unlock(&conn->lock);
}

gemmd_status recovery_await(struct conn *conn)
{
    pthread_mutex_lock(&conn->lock);
    while (conn->is_recovering && !conn->is_closed)
        pthread_cond_wait(&conn->changed, &conn->lock);
    pthread_mutex_unlock(&conn->lock);
    return conn->is_closed ? conn_closed_error(conn) : GEMMD_OK;
}
