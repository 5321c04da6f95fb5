#include "client-lib/src/recovery.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

#include "client-lib/src/error.h"
#include "client-lib/src/lease.h"
#include "client-lib/src/missing.h"
#include "client-lib/src/queue.h"
#include "proto/base/util.h"

#define FIRST_PAUSE_NS (2 * NS_PER_MS)
#define MAX_PAUSE_NS (50 * NS_PER_MS)
#define MAX_LAST_TRY_NS (2 * NS_PER_S)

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

static gemmd_status await_hangup_if_queue(struct object *object, int64_t deadline)
{
    return object->class == &queue_class
               ? queue_await_worker_hangup((struct queue *)object, deadline)
               : GEMMD_OK;
}

/* Only the loss of the new worker stops a restoration, or the refusal of a queue, on which threads
 * may be waiting. */
static gemmd_status restore_if_in_stage(struct object *object, int64_t restore_stage)
{
    if (object->class->restore_stage != restore_stage ||
        (object->is_released && object->is_missing_in_worker))
        return GEMMD_OK;
    if (object->class == &queue_class)
        return object->class->create_in_worker(object);

    gemmd_status status = object_restore(object);
    return conn_of(object)->link->ended ? status : GEMMD_OK;
}

static gemmd_status release_if_destroyed(struct object *object, int64_t unused)
{
    (void)unused;
    if (object->is_released && !object->is_missing_in_worker)
        conn_send_release(object);
    return GEMMD_OK;
}

static gemmd_status restore(struct conn *conn)
{
    Gemmd__Resume resume = GEMMD__RESUME__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    TRY(lease_take(conn));
    for (int restore_stage = RESTORE_BUFFERS_AND_PLANS; restore_stage <= RESTORE_QUEUES;
         restore_stage++)
        TRY(for_each_object(conn, restore_if_in_stage, restore_stage));
    request.body_case = GEMMD__REQUEST__BODY_RESUME;
    request.resume = &resume;
    TRY(conn_call_for_status(conn, &request, -1, GEMMD__REPLY__BODY__NOT_SET));
    return for_each_object(conn, release_if_destroyed, 0);
}

/* Leaves the old link in *link. */
static gemmd_status change_link_and_restore(struct conn *conn, struct link **link)
{
    pthread_mutex_lock(&conn->exchange_lock);
    pthread_mutex_lock(&conn->lock);

    struct link *old = conn->link;
    conn->link = *link;
    *link = old;
    conn->generation++;
    conn->needs_recovery = false;
    pthread_mutex_unlock(&conn->lock);

    gemmd_status status = conn->is_closed ? conn_closed_error(conn) : restore(conn);
    if (status != GEMMD_OK)
        link_end(conn->link);
    pthread_mutex_unlock(&conn->exchange_lock);
    return status;
}

static gemmd_status check_is_same_device(const struct conn *conn, const Gemmd__Device *device)
{
    if (device && strcmp(device->uuid, conn->device.uuid) == 0 &&
        strcmp(device->pci_address, conn->pci_address) == 0)
        return GEMMD_OK;
    return FAIL(GEMMD_NO_DEVICE, "the daemon does not have the GPU that was %s, at %s",
                conn->device.name, conn->pci_address);
}

/* *is_absent is set if nobody, or another user, is at the daemon's socket. */
static gemmd_status reconnect_and_restore(struct conn *conn, const char *device, int64_t deadline,
                                          bool *is_absent)
{
    const struct origin *origin = &conn->link->origin;
    struct link *link = malloc(sizeof *link);
    struct answer welcome = {0};

    if (!link)
        return FAIL(GEMMD_NO_MEMORY, "no memory for a connection");

    gemmd_status status = link_reopen(link, origin, device, deadline, &welcome);
    *is_absent = link->socket >= 0 && peer_user(link->socket) != origin->user;
    if (status == GEMMD_OK)
        status = check_is_same_device(conn, welcome.reply->welcome->device);
    answer_clear(&welcome);
    if (status == GEMMD_OK)
        status = change_link_and_restore(conn, &link);
    link_close(link);
    free(link);
    return status;
}

static gemmd_status await_hangups(struct conn *conn, int64_t deadline)
{
    link_end(conn->link);
    return for_each_object(conn, await_hangup_if_queue, deadline);
}

static gemmd_status note_if_may_still_run(struct object *object, int64_t unused)
{
    (void)unused;
    if (object->class == &queue_class && queue_may_still_run((struct queue *)object))
        conn_of(object)->may_still_run = true;
    return GEMMD_OK;
}

/* A new worker's answer is no proof, since a new daemon knows nothing of the old one's workers. */
static gemmd_status await_end_of_kernels(struct conn *conn, int64_t deadline)
{
    for_each_object(conn, note_if_may_still_run, 0);
    while (conn->may_still_run && !link_await_worker_exit(conn->link, DEADLINE_CHECK_MS))
        if (conn->is_closed || monotonic_ns() > deadline)
            return FAIL(GEMMD_INTERRUPTED, "the old worker has not exited");
    conn->may_still_run = false;
    return GEMMD_OK;
}

/* A GPU's name may change with the daemon's start. Its PCI address does not, but the partitions of
 * a GPU share that, and GPUs with no ID share a UUID. So it is asked for in each of these ways. */
static gemmd_status try_to_recover(struct conn *conn, int64_t deadline, bool *is_absent)
{
    const char *device_names[] = {conn->device.name, conn->pci_address, conn->device.uuid};
    gemmd_status status = GEMMD_NO_DEVICE;

    *is_absent = false;
    TRY(await_hangups(conn, deadline));
    TRY(await_end_of_kernels(conn, deadline));
    for (size_t i = 0;
         i < COUNT_OF(device_names) && (status == GEMMD_NO_DEVICE || status == GEMMD_DENIED); i++)
        if (*device_names[i])
            status = reconnect_and_restore(conn, device_names[i], deadline, is_absent);
    return status;
}

static gemmd_status interrupt_if_queue(struct object *object, int64_t unused)
{
    (void)unused;
    if (object->class == &queue_class)
        queue_interrupt_after_timeout((struct queue *)object, conn_of(object)->why_timed_out.text);
    return GEMMD_OK;
}

/* Ends every wait, but keeps every handle for the next call's recovery. */
static void note_recovery_timeout(struct conn *conn, const struct reason *why)
{
    pthread_mutex_lock(&conn->lock);
    conn->needs_recovery = false;
    conn->recovery_timed_out = true;
    conn->recovery_timeout_count++;
    conn->why_timed_out = *why;
    pthread_mutex_unlock(&conn->lock);
    for_each_object(conn, interrupt_if_queue, 0);
}

/* Even a connection that does not recover waits for the old worker, so that an interrupted
 * request's outputs can be used again. */
static void give_up(struct conn *conn, const struct reason *why)
{
    bool recovers = conn->recovery_ns && !conn->is_refused;
    int64_t deadline =
        monotonic_ns() + (recovers ? MAX_LAST_TRY_NS : DEFAULT_RECOVERY_MS * NS_PER_MS);
    bool has_hung_up = await_hangups(conn, deadline) == GEMMD_OK;

    if (has_hung_up)
        await_end_of_kernels(conn, deadline);
    else
        conn->may_still_run = true;
    if (has_hung_up && recovers && !conn->is_closed)
        note_recovery_timeout(conn, why);
    else
        conn_close(conn, why->text);
}

/* The last try begins after the deadline. This process may have been stopped until then, with the
 * device long since back. A daemon that was absent at the end of one recovery is not awaited again,
 * so that calls fail at once for as long as it stays away. */
static void recover_until_deadline(struct conn *conn)
{
    int64_t deadline = monotonic_ns() + conn->recovery_ns;
    int64_t last_try_ns = (int64_t)min_u64((uint64_t)conn->recovery_ns, MAX_LAST_TRY_NS);
    bool is_over = conn->recovery_ns == 0, is_absent = false;
    struct reason why = {"the connection does not recover"};

    for (int64_t pause_ns = FIRST_PAUSE_NS; !conn->is_closed && !is_over;) {
        struct timespec pause = timespec_of_ns(pause_ns);
        int64_t now = monotonic_ns();

        is_over = now >= deadline;

        gemmd_status status =
            try_to_recover(conn, is_over ? now + last_try_ns : deadline, &is_absent);
        conn->is_daemon_absent = is_absent && (is_over || conn->is_daemon_absent);
        if (status == GEMMD_OK)
            return;
        is_over |= conn->is_daemon_absent;
        reason_set(&why, "it did not come back within %" PRId64 " ms: %s",
                   conn->recovery_ns / NS_PER_MS, gemmd_last_error());
        if (!is_over)
            nanosleep(&pause, NULL);
        pause_ns = (int64_t)min_u64(2 * (uint64_t)pause_ns, MAX_PAUSE_NS);
    }
    reason_set(&why, "the daemon or its worker stopped, and %s", why.text);
    if (!conn->is_closed)
        give_up(conn, &why);
}

static void *recover(void *context)
{
    struct conn *conn = context;

    pthread_mutex_lock(&conn->lock);
    while (conn->needs_recovery && !conn->is_closed) {
        conn->recovery_timed_out = false;
        pthread_mutex_unlock(&conn->lock);
        if (conn->is_refused)
            give_up(conn, &conn->why_refused);
        else
            recover_until_deadline(conn);
        pthread_mutex_lock(&conn->lock);
        pthread_cond_broadcast(&conn->changed);
    }
    conn->is_recovering = false;
    pthread_mutex_unlock(&conn->lock);
    object_put(&conn->object);
    return NULL;
}

/* Needs the lock. False if a recovery is due, but there is no thread for it. */
static bool start_if_due(struct conn *conn)
{
    pthread_t thread;

    if (!conn->needs_recovery || conn->is_recovering || conn->is_closed)
        return true;
    conn->object.references++;
    conn->is_recovering = start_thread(&thread, recover, conn);
    if (conn->is_recovering)
        pthread_detach(thread);
    else
        conn->object.references--;
    return conn->is_recovering;
}

bool recovery_begin(struct conn *conn, uint64_t generation)
{
    pthread_mutex_lock(&conn->lock);
    conn->needs_recovery |= generation == conn->generation;

    bool has_thread = start_if_due(conn);
    pthread_mutex_unlock(&conn->lock);
    return has_thread;
}

void recovery_retry_if_timed_out(struct conn *conn)
{
    pthread_mutex_lock(&conn->lock);
    conn->needs_recovery |= conn->recovery_timed_out;
    start_if_due(conn);
    pthread_mutex_unlock(&conn->lock);
}

static gemmd_status await_locked(struct conn *conn)
{
    uint64_t timeouts = conn->recovery_timeout_count;

    conn->needs_recovery |= conn->recovery_timed_out;
    if (!start_if_due(conn))
        return FAIL(GEMMD_INTERRUPTED,
                    "the worker stopped, and there is no thread to recover with yet");
    while (conn->is_recovering && !conn->is_closed && conn->recovery_timeout_count == timeouts)
        pthread_cond_wait(&conn->changed, &conn->lock);
    if (conn->is_closed)
        return conn_closed_error(conn);
    if (conn->recovery_timeout_count != timeouts)
        return FAIL(GEMMD_INTERRUPTED, "%s", conn->why_timed_out.text);
    return GEMMD_OK;
}

gemmd_status recovery_await(struct conn *conn)
{
    pthread_mutex_lock(&conn->lock);

    gemmd_status status = await_locked(conn);
    pthread_mutex_unlock(&conn->lock);
    return status;
}

void recovery_close_refused(struct conn *conn, uint64_t generation)
{
    const struct reason why = *last_error();

    pthread_mutex_lock(&conn->lock);
    if (!conn->is_refused)
        conn->why_refused = why;
    conn->is_refused = true;
    conn->needs_recovery |= generation == conn->generation;
    await_locked(conn);
    pthread_mutex_unlock(&conn->lock);
    conn_close(conn, why.text);
    *last_error() = why;
}
