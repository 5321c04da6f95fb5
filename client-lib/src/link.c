#include "client-lib/src/link.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/time.h>

#include "client-lib/src/error.h"
#include "client-lib/src/node_proof.h"
#include "client-lib/src/owned_fds.h"
#include "proto/base/util.h"
#include "proto/socket_address.h"

#define DEFAULT_TIMEOUT_MS 30000

/* The pause before saying hello again doubles from the first of these to the second. */
#define FIRST_HELLO_PAUSE_NS NS_PER_MS
#define MAX_HELLO_PAUSE_NS (128 * NS_PER_MS)

gemmd_status link_interrupted(void)
{
    return FAIL(GEMMD_INTERRUPTED,
                "the connection has ended: the daemon or its worker stopped, or it was closed");
}

void link_end(struct link *link)
{
    atomic_store(&link->ended, true);
    shutdown(link->socket, SHUT_RDWR);
}

bool link_await_worker_exit(const struct link *link, int timeout_ms)
{
    return link->worker_pidfd < 0 ||
           poll(&(struct pollfd){link->worker_pidfd, POLLIN}, 1, timeout_ms) > 0;
}

void link_close(struct link *link)
{
    owned_fds_close(link->socket);
    owned_fds_close(link->worker_pidfd);
    pthread_mutex_destroy(&link->lock);
}

void answer_clear(struct answer *answer)
{
    for (unsigned i = 0; i < answer->frame.fd_count; i++)
        owned_fds_close(answer->frame.fds[i]);
    answer->frame.fd_count = 0;
    frame_clear(&answer->frame);
    if (answer->reply)
        gemmd__reply__free_unpacked(answer->reply, NULL);
    answer->reply = NULL;
}

static gemmd_status no_answer(void)
{
    return FAIL(GEMMD_NO_DAEMON, "the daemon did not answer within the timeout");
}

static gemmd_status await_socket(int socket, short events, int64_t deadline)
{
    struct pollfd watch = {.fd = socket, .events = events};
    int64_t left = deadline - monotonic_ns();
    struct timespec timeout = timespec_of_ns(left);

    if (left <= 0)
        return no_answer();
    ppoll(&watch, 1, deadline == NO_DEADLINE ? NULL : &timeout, NULL);
    return GEMMD_OK;
}

/* A daemon that has hung up may have left its reason, so that is for the reading to find. */
static gemmd_status send_frame(struct link *link, struct frame *frame, int64_t deadline)
{
    enum frame_progress progress;

    while ((progress = frame_send(link->socket, frame, last_error())) == FRAME_PARTIAL)
        TRY(await_socket(link->socket, POLLOUT, deadline));
    link->outcome_is_unknown = progress == FRAME_COMPLETE;
    return progress == FRAME_BROKEN ? GEMMD_INTERRUPTED : GEMMD_OK;
}

static gemmd_status receive_frame(struct link *link, struct frame *frame, int64_t deadline)
{
    enum frame_progress progress;

    do {
        TRY(await_socket(link->socket, POLLIN, deadline));
        owned_fds_lock();
        progress = frame_receive(link->socket, frame, last_error());
        for (unsigned i = 0; i < frame->fd_count; i++)
            owned_fds_add(frame->fds[i]);
        owned_fds_unlock();
    } while (progress == FRAME_PARTIAL);
    if (progress == FRAME_COMPLETE || progress == FRAME_UNHEARD)
        link->outcome_is_unknown = false;
    if (progress == FRAME_CLOSED || progress == FRAME_UNHEARD)
        return link_interrupted();
    return progress == FRAME_COMPLETE ? GEMMD_OK : GEMMD_PROTOCOL;
}

/* After a failure here the two ends are out of step. */
static gemmd_status exchange(struct link *link, struct frame *request, uint64_t id,
                             int64_t deadline, struct answer *answer)
{
    TRY(send_frame(link, request, deadline));
    TRY(receive_frame(link, &answer->frame, deadline));
    answer->reply = gemmd__reply__unpack(NULL, answer->frame.body_bytes, answer->frame.body);
    if (answer->reply && answer->reply->id == 0 && answer->reply->status != GEMMD_OK)
        return FAIL((gemmd_status)answer->reply->status, "%s", answer->reply->reason);
    if (!answer->reply || answer->reply->id != id)
        return FAIL(GEMMD_PROTOCOL, "the daemon's reply is not an answer to the request");
    return GEMMD_OK;
}

static gemmd_status call_locked(struct link *link, Gemmd__Request *request, int fd,
                                int64_t deadline, struct answer *answer)
{
    struct frame frame;

    link->outcome_is_unknown = false;
    if (atomic_load(&link->ended))
        return link_interrupted();
    request->id = ++link->last_id;
    if (!frame_pack(&frame, &request->base))
        return FAIL(GEMMD_NO_MEMORY, "no memory for a request");
    frame.fds[0] = fd;
    frame.fd_count = fd >= 0;

    gemmd_status status = exchange(link, &frame, request->id, deadline, answer);
    free(frame.body);
    if (status != GEMMD_OK)
        link_end(link);
    return status;
}

/* Gives the daemon's own status for a call that got this far, and clears the answer on failure. */
static gemmd_status check_answer(gemmd_status status, Gemmd__Reply__BodyCase expected,
                                 struct answer *answer)
{
    if (status == GEMMD_OK && answer->reply->status != GEMMD_OK)
        status = FAIL((gemmd_status)answer->reply->status, "%s", answer->reply->reason);
    if (status == GEMMD_OK && answer->reply->body_case != expected)
        status = FAIL(GEMMD_PROTOCOL, "the daemon's reply is of the wrong kind");
    if (status != GEMMD_OK)
        answer_clear(answer);
    return status;
}

gemmd_status link_call(struct link *link, Gemmd__Request *request, int fd,
                       Gemmd__Reply__BodyCase expected, struct answer *answer)
{
    *answer = (struct answer){0};
    pthread_mutex_lock(&link->lock);

    gemmd_status status = call_locked(link, request, fd, NO_DEADLINE, answer);
    pthread_mutex_unlock(&link->lock);
    return check_answer(status, expected, answer);
}

/* connect() blocks while the daemon's backlog is full, and obeys the send timeout. */
static gemmd_status connect_to_path(struct link *link, const char *path, int64_t deadline)
{
    struct sockaddr_un address;

    TRY(socket_address(path, &address, last_error()));
    COPY_TEXT(link->origin.path, path);
    for (int64_t left; (left = deadline - monotonic_ns()) >= NS_PER_US;) {
        struct timeval timeout = {left / NS_PER_S, left % NS_PER_S / NS_PER_US};

        setsockopt(link->socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
        if (connect(link->socket, (struct sockaddr *)&address, sizeof address) == 0)
            return GEMMD_OK;
        if (errno != EINTR && errno != EAGAIN)
            return FAIL(GEMMD_NO_DAEMON, "cannot connect to gemmd at %s: %m", path);
    }
    return no_answer();
}

static const char *setting(const char *given, const char *variable)
{
    const char *value = given ? given : secure_getenv(variable);

    return value && *value ? value : NULL;
}

static gemmd_status find_daemon(struct link *link, const char *path, int64_t deadline)
{
    const char *runtime_dir = setting(NULL, "XDG_RUNTIME_DIR");
    char user_path[256];

    if (path)
        return connect_to_path(link, path, deadline);
    if (!runtime_dir)
        return connect_to_path(link, SYSTEM_SOCKET_PATH, deadline);
    snprintf(user_path, sizeof user_path, "%s/" USER_SOCKET_NAME, runtime_dir);
    if (connect_to_path(link, user_path, deadline) == GEMMD_OK)
        return GEMMD_OK;

    struct reason first = *last_error();
    if (connect_to_path(link, SYSTEM_SOCKET_PATH, deadline) == GEMMD_OK)
        return GEMMD_OK;
    return FAIL(GEMMD_NO_DAEMON, "%s; %s", first.text, gemmd_last_error());
}

gemmd_status number_from_environment(const char *variable, const char *meaning, uint64_t *number)
{
    const char *text = setting(NULL, variable);
    char *end;

    if (!text)
        return GEMMD_OK;
    *number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end)
        return FAIL(GEMMD_INVALID, "%s is \"%.40s\" but must be %s", variable, text, meaning);
    return GEMMD_OK;
}

static gemmd_status read_check_interval(const gemmd_connect_options *options, uint32_t *every)
{
    uint64_t number = options->check_numerics;

    if (!number)
        TRY(number_from_environment("GEMMD_CHECK_NUMERICS", "N, to check every Nth request",
                                    &number));
    *every = (uint32_t)min_u64(number, UINT32_MAX);
    return GEMMD_OK;
}

#define AS_VARIABLE_NAME(name) #name,
static const char *const visibility_variables[] = {VISIBILITY_VARIABLE_LIST(AS_VARIABLE_NAME)};

/* A hello's part, and what it points to. */
struct environment {
    Gemmd__Variable variables[COUNT_OF(visibility_variables)],
        *list[COUNT_OF(visibility_variables)];
};

/* One that is empty counts as set: it hides every GPU. */
static void pass_on_environment(struct environment *environment, Gemmd__Hello *hello)
{
    hello->environment = environment->list;
    for (size_t i = 0; i < COUNT_OF(visibility_variables); i++) {
        Gemmd__Variable *variable = &environment->variables[i];

        gemmd__variable__init(variable);
        variable->name = (char *)visibility_variables[i];
        variable->value = secure_getenv(variable->name);
        if (variable->value)
            hello->environment[hello->n_environment++] = variable;
    }
}

static gemmd_status make_socket(struct link *link)
{
    *link = (struct link){.worker_pidfd = -1, .lock = PTHREAD_MUTEX_INITIALIZER};
    owned_fds_lock();
    link->socket = owned_fds_add(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    owned_fds_unlock();
    return link->socket < 0 ? FAIL(GEMMD_NO_MEMORY, "cannot make a socket: %m") : GEMMD_OK;
}

uid_t peer_user(int socket)
{
    struct ucred peer = {.uid = (uid_t)-1};

    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer.uid;
}

/* Takes the query from `answer`, and leaves the next reply there. */
static gemmd_status answer_query(struct link *link, int64_t deadline, struct answer *answer)
{
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    Gemmd__NodeProof proof;
    int fd;
    gemmd_status status = node_proof_make(answer->reply->node_query, &proof, &fd);

    answer_clear(answer);
    *answer = (struct answer){0};
    request.body_case = GEMMD__REQUEST__BODY_NODE_PROOF;
    request.node_proof = &proof;
    if (status == GEMMD_OK)
        status = call_locked(link, &request, fd, deadline, answer);
    node_proof_clear(&proof, fd);
    return status;
}

/* No other thread has the link yet, so its lock is not taken. */
static gemmd_status say_hello(struct link *link, Gemmd__Hello *hello, int64_t deadline,
                              struct answer *welcome)
{
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    hello->newest_version = PROTOCOL_NEWEST_VERSION;
    hello->oldest_version = PROTOCOL_OLDEST_VERSION;
    hello->name = link->origin.name.text;
    hello->check_numerics = link->origin.check_numerics;
    hello->want_pidfd = !hello->admin;
    request.body_case = GEMMD__REQUEST__BODY_HELLO;
    request.hello = hello;
    *welcome = (struct answer){0};

    gemmd_status status = call_locked(link, &request, -1, deadline, welcome);
    while (status == GEMMD_OK && welcome->reply->body_case == GEMMD__REPLY__BODY_NODE_QUERY)
        status = answer_query(link, deadline, welcome);
    if (status == GEMMD_OK && welcome->frame.fds_lost)
        status = FAIL(GEMMD_NO_MEMORY, "no room for the connection's descriptors; raise ulimit -n");
    if (status == GEMMD_OK && welcome->frame.fd_count == 1) {
        link->worker_pidfd = welcome->frame.fds[0];
        welcome->frame.fds[0] = -1;
    }
    return check_answer(status, GEMMD__REPLY__BODY_WELCOME, welcome);
}

static gemmd_status open_once(struct link *link, const gemmd_connect_options *options, bool admin,
                              int64_t deadline, struct answer *welcome)
{
    const char *device = admin ? NULL : setting(options->device, "GEMMD_DEVICE");
    const char *name = setting(options->name, "GEMMD_CLIENT_NAME");
    Gemmd__Hello hello = GEMMD__HELLO__INIT;
    struct environment environment;

    TRY(make_socket(link));
    TRY(admin ? GEMMD_OK : read_check_interval(options, &link->origin.check_numerics));
    TRY(find_daemon(link, setting(options->socket, "GEMMD_SOCKET"), deadline));
    link->origin.user = peer_user(link->socket);
    link->origin.name = printable_name(name ? name : program_invocation_short_name);
    hello.device = (char *)(device ? device : "");
    hello.admin = admin;
    pass_on_environment(&environment, &hello);
    return say_hello(link, &hello, deadline, welcome);
}

/* A worker that is dying may still be handed the connection, which then closes unanswered. The next
 * hello waits for its successor. */
gemmd_status link_open(struct link *link, const gemmd_connect_options *options, bool admin,
                       struct answer *welcome)
{
    int64_t timeout_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS;
    int64_t deadline = monotonic_ns() + timeout_ms * NS_PER_MS;

    for (int64_t pause_ns = FIRST_HELLO_PAUSE_NS;; pause_ns *= 2) {
        gemmd_status status = open_once(link, options, admin, deadline, welcome);
        struct timespec pause = timespec_of_ns(pause_ns);

        if (status != GEMMD_INTERRUPTED || pause_ns > MAX_HELLO_PAUSE_NS)
            return status;
        link_close(link);
        nanosleep(&pause, NULL);
    }
}

/* Whoever answers is about to be given all of the client's memory. */
gemmd_status link_reopen(struct link *link, const struct origin *origin, const char *device,
                         int64_t deadline, struct answer *welcome)
{
    Gemmd__Hello hello = GEMMD__HELLO__INIT;

    TRY(make_socket(link));
    TRY(connect_to_path(link, origin->path, deadline));
    link->origin = *origin;
    if (peer_user(link->socket) != origin->user)
        return FAIL(GEMMD_DENIED, "the daemon at %s is now another user's", origin->path);
    hello.device = (char *)device;
    return say_hello(link, &hello, deadline, welcome);
}
