#include "daemon/worker/session/session.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/base/closer.h"
#include "daemon/base/log.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/requests/queue.h"
#include "daemon/worker/session/publish_messages.h"

#define MAX_UNREAD_FDS 16

/* Those of one queue are not charged, so that the spare one can always be made. */
#define UNCHARGED_FDS 2

/* As many as libuv's pool has threads. */
#define MAX_POOL_JOBS 4

static struct list sessions = {&sessions, &sessions};
static unsigned job_count;
static bool draining;
static void (*after_last_job)(void);

static gemmd_status dispatch(struct session *session, const Gemmd__Request *request,
                             struct frame *frame, struct reason *why)
{
    static gemmd_status (*const handlers[])(const struct message *, struct reason *) = {
        [GEMMD__REQUEST__BODY_CREATE_BUFFER] = handle_create_buffer,
        [GEMMD__REQUEST__BODY_IMPORT_BUFFER] = handle_import_buffer,
        [GEMMD__REQUEST__BODY_CREATE_PLAN] = handle_create_plan,
        [GEMMD__REQUEST__BODY_CREATE_QUEUE] = handle_create_queue,
        [GEMMD__REQUEST__BODY_CREATE_SEQUENCE] = handle_create_sequence,
        [GEMMD__REQUEST__BODY_RESUME] = handle_resume,
        [GEMMD__REQUEST__BODY_RELEASE] = handle_release,
        [GEMMD__REQUEST__BODY_SUBMIT] = handle_submit,
        [GEMMD__REQUEST__BODY_WRITE] = handle_write,
        [GEMMD__REQUEST__BODY_READ] = handle_read,
        [GEMMD__REQUEST__BODY_EXPLAIN] = handle_explain,
        [GEMMD__REQUEST__BODY_REPORT_LAUNCHES] = handle_report_launches,
        [GEMMD__REQUEST__BODY_GET_PUBLISHED_MEMORY] = forward_publication_request,
        [GEMMD__REQUEST__BODY_PUBLISH] = handle_publish,
        [GEMMD__REQUEST__BODY_OPEN] = handle_open,
        [GEMMD__REQUEST__BODY_DROP_CLAIM] = forward_publication_request,
        [GEMMD__REQUEST__BODY_UNPUBLISH] = forward_publication_request,
        [GEMMD__REQUEST__BODY_TAKE_LEASE] = forward_publication_request,
        [GEMMD__REQUEST__BODY_CHECK_ROOM] = forward_publication_request,
        [GEMMD__REQUEST__BODY_NAME_PARTS] = forward_publication_request,
    };
    unsigned kind = request->body_case, max_fds = kind == GEMMD__REQUEST__BODY_CREATE_BUFFER ||
                                                  (kind == GEMMD__REQUEST__BODY_CREATE_QUEUE &&
                                                   request->create_queue->restore);
    int no_fd = -1;

    if (frame->fd_count > max_fds)
        return REFUSE(why, GEMMD_INVALID, "the message has %u descriptors but may have at most %u",
                      frame->fd_count, max_fds);
    if (frame->fds_lost)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon had no room for the message's descriptor");
    /* A submit's mistakes are reported in the order of its queue. */
    if (kind != GEMMD__REQUEST__BODY_SUBMIT)
        TRY(refuse_unknown_fields(&request->base, why));
    if (kind >= COUNT_OF(handlers) || !handlers[kind])
        return REFUSE(why, GEMMD_INVALID, "the message is not one that a device takes");

    gemmd_status status = handlers[kind](
        &(struct message){session, request, frame->fd_count ? frame->fds : &no_fd}, why);
    if (no_fd >= 0)
        close(no_fd);
    return status;
}

static void close_if_violator(struct session *session)
{
    struct client *client = session->client;

    pthread_mutex_lock(&client->lock);

    gemmd_status violation = client->violation;
    struct reason why = client->violation_reason;
    pthread_mutex_unlock(&client->lock);
    if (violation != GEMMD_OK)
        reply_and_hang_up(&session->channel, violation, &why);
}

static void on_frame(struct channel *channel, struct frame *frame)
{
    struct session *session = CONTAINER_OF(channel, struct session, channel);
    Gemmd__Request *request = request_unpack(channel, frame);
    struct reason why;

    if (!request)
        return;

    gemmd_status status = dispatch(session, request, frame, &why);
    if (status != GEMMD_OK)
        reply_status(channel, request->id, status, &why);
    gemmd__request__free_unpacked(request, NULL);
    close_if_violator(session);
}

static void free_session(struct session *session)
{
    struct client *client = session->client;

    pthread_mutex_lock(&client->lock);
    take_earlier_submits(client, true);

    struct object *object = client_remove_all(client);
    pthread_mutex_unlock(&client->lock);
    for (struct object *next; object; object = next) {
        next = object->next_in_bucket;
        object_drop(object);
    }
    report_client_gone(client->identity.id);
    log_line(LEVEL_DEBUG, "client %" PRIu64 " has disconnected", client->identity.id);
    account_refund(client->user->account, &session->fds_charge);
    object_drop(&client->object);
    worker.counters->clients--;
    free(session->groups);
    free(session);
}

static void on_closed(struct channel *channel)
{
    struct session *session = CONTAINER_OF(channel, struct session, channel);

    list_remove(&session->node);
    session->closed = true;
    session->client->session = NULL;
    session->client->gone = true;
    if (!session->has_job)
        free_session(session);
}

static struct session *create_session(const Control__NewClient *new_client)
{
    struct session *session = calloc(1, sizeof *session);
    uint32_t *groups = calloc(new_client->n_groups + 1, sizeof *groups);

    if (!session || !groups) {
        free(session);
        free(groups);
        return NULL;
    }
    for (size_t i = 0; i < new_client->n_groups; i++)
        groups[i] = new_client->groups[i];
    *session = (struct session){.gid = new_client->gid,
                                .groups = groups,
                                .group_count = new_client->n_groups,
                                .may_import = new_client->may_import};
    return session;
}

/* A connection pays for its spare queue in advance, though not against descriptors_per_user. */
static gemmd_status charge_connection(struct session *session, struct reason *why)
{
    struct client *client = session->client;
    union charge wanted = queue_charge;

    wanted.descriptors = 0;
    wanted.objects +=
        sizeof *session + sizeof *client + session->group_count * sizeof *session->groups;
    TRY(account_adjust(client->user->account, &client->charge, &wanted, why));
    return channel_charge_to(&session->channel, client->user->uid, why);
}

/* Linux has pidfds from 5.3, and a sandbox may forbid them. The client then does without. */
static gemmd_status open_pidfd(struct session *session, int *pidfd, struct reason *why)
{
    TRY(session_reserve_fds(session, 1, why));
    *pidfd = (int)syscall(SYS_pidfd_open, getpid(), 0);
    if (*pidfd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon cannot make a pidfd: %m");
    return GEMMD_OK;
}

static void answer_hello(struct session *session, const Control__NewClient *new_client,
                         Gemmd__Device *device)
{
    struct reason why;
    gemmd_status status = charge_connection(session, &why);
    int pidfd = -1;

    if (status == GEMMD_OK && new_client->wants_pidfd)
        status = open_pidfd(session, &pidfd, &why);
    if (status == GEMMD_OK) {
        reply_welcome(&session->channel, new_client->hello_id, new_client->version, device, pidfd);
        return;
    }
    reply_status(&session->channel, new_client->hello_id, status, &why);
    channel_close(&session->channel);
}

void session_open(uv_loop_t *loop, int socket, const Control__NewClient *new_client,
                  Gemmd__Device *device)
{
    static const struct channel_handlers handlers = {on_frame, reply_and_hang_up, on_closed};
    struct session *session = draining ? NULL : create_session(new_client);
    struct user *user = session ? user_of_connection(new_client) : NULL;
    struct client *client = user ? client_create(user) : NULL;

    if (!client || !channel_open(&session->channel, loop, socket, &handlers)) {
        log_for_user(new_client->uid, LEVEL_WARNING, "cannot take on process %u", new_client->pid);
        object_drop((struct object *)client);
        free(session ? session->groups : NULL);
        free(session);
        closer_close_socket(socket, account_of(new_client->uid));
        worker.counters->connections++;
        report_client_gone(new_client->client);
        return;
    }
    session->client = client;
    client->identity = (struct identity){new_client->client, new_client->pid, new_client->uid,
                                         printable_name(new_client->name), monotonic_ns()};
    client->numerics_check_interval = new_client->check_numerics;
    client->share =
        (struct share){&user->share, new_client->weight ? new_client->weight : DEFAULT_WEIGHT,
                       new_client->is_latency_class};
    client->session = session;
    list_append(&sessions, &session->node);
    /* In this order: until the second, the supervisor counts it as on its way. */
    worker.counters->clients++;
    worker.counters->connections++;
    log_line(LEVEL_DEBUG, "client %" PRIu64 " (process %u, \"%s\") of user %u has connected",
             new_client->client, new_client->pid, quotable(client->identity.name).text,
             new_client->uid);
    answer_hello(session, new_client, device);
}

void sessions_drain(void (*on_drained)(void))
{
    draining = true;
    after_last_job = on_drained;
    LIST_FOR_EACH(node, &sessions) {
        struct session *session = CONTAINER_OF(node, struct session, node);

        channel_set_paused(&session->channel, true);
        pthread_mutex_lock(&session->client->lock);
        take_earlier_submits(session->client, true);
        pthread_mutex_unlock(&session->client->lock);
    }
    if (job_count == 0)
        on_drained();
}

void sessions_close(void)
{
    LIST_FOR_EACH(node, &sessions)
        channel_close(&CONTAINER_OF(node, struct session, node)->channel);
}

void sessions_close_violators(void)
{
    LIST_FOR_EACH(node, &sessions)
        close_if_violator(CONTAINER_OF(node, struct session, node));
}

void sessions_for_each_client(void (*visit)(struct client *, void *context), void *context)
{
    LIST_FOR_EACH(node, &sessions)
        visit(CONTAINER_OF(node, struct session, node)->client, context);
}

void session_begin_job(struct session *session)
{
    job_count++;
    session->has_job = true;
    channel_set_paused(&session->channel, true);
}

void session_end_job(struct session *session)
{
    session->has_job = false;
    if (session->closed)
        free_session(session);
    else
        channel_set_paused(&session->channel, draining);
    if (--job_count == 0 && draining)
        after_last_job();
}

static void finish_work(uv_work_t *work, int status);

static void start_work(struct session *session)
{
    session->client->user->pool_jobs++;
    session->work->data = session;
    uv_queue_work(session->channel.poll.loop, session->work, session->perform, finish_work);
}

static void finish_work(uv_work_t *work, int status)
{
    struct session *session = work->data;
    struct user *user = session->client->user;
    struct list *next = list_take(&user->sessions_awaiting_pool);

    user->pool_jobs--;
    if (next)
        start_work(CONTAINER_OF(next, struct session, pool_wait_node));
    session->finish(work, status);
}

void session_queue_work(struct session *session, uv_work_t *work, uv_work_cb perform,
                        uv_after_work_cb finish)
{
    struct user *user = session->client->user;

    session->work = work;
    session->perform = perform;
    session->finish = finish;
    if (user->pool_jobs < MAX_POOL_JOBS)
        start_work(session);
    else
        list_append(&user->sessions_awaiting_pool, &session->pool_wait_node);
}

gemmd_status session_reserve_fds(struct session *session, unsigned count, struct reason *why)
{
    if (channel_is_drained(&session->channel))
        session->fds_maybe_unread = 0;
    if (session->fds_maybe_unread + count > MAX_UNREAD_FDS)
        return REFUSE(
            why, GEMMD_LIMIT,
            "a connection may leave at most %d descriptors unread; read the replies first",
            MAX_UNREAD_FDS);

    unsigned unread = session->fds_maybe_unread + count;
    union charge wanted = {.open_files = unread - min_u64(unread, UNCHARGED_FDS)};
    TRY(account_adjust(session->client->user->account, &session->fds_charge, &wanted, why));
    session->fds_maybe_unread = unread;
    return GEMMD_OK;
}
