#include "daemon/supervisor/clients/listener.h"

#include <errno.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/base/closer.h"
#include "daemon/base/log.h"
#include "proto/base/util.h"
#include "proto/socket_address.h"

#define ACCEPTS_PER_WAKEUP 64
#define RETRY_MS 100

static struct {
    struct sockaddr_un address;
    int socket;
    bool is_inherited; /* and so goes on listening for the next daemon */
    uv_poll_t poll;
    uv_timer_t retry;
    void (*on_connection)(int socket);
} listener;

static void on_readable(uv_poll_t *poll, int status, int events);

static void resume(uv_timer_t *timer)
{
    (void)timer;
    uv_poll_start(&listener.poll, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    for (int i = 0; i < ACCEPTS_PER_WAKEUP; i++) {
        int socket = accept4(listener.socket, NULL, NULL, SOCK_CLOEXEC);

        if (socket >= 0) {
            listener.on_connection(socket);
            continue;
        }
        /* Out of descriptors, the connection stays in the backlog and would be offered for ever. */
        if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
            log_line(LEVEL_WARNING, "cannot accept a connection: %m");
            uv_poll_stop(poll);
            uv_timer_start(&listener.retry, resume, RETRY_MS, 0);
        }
        return;
    }
}

static gemmd_status already_served(const char *path, struct reason *why)
{
    return REFUSE(why, GEMMD_INVALID, "another daemon is already listening on %s", path);
}

/* The lock lasts as long as the process. It settles a race between two that start together; the
 * file is never removed, since that would let two lock different files of the same name. */
static gemmd_status lock_path(const char *path, struct reason *why)
{
    char name[sizeof listener.address.sun_path + 8];

    COPY_TEXT(name, path);
    mkdir(dirname(name), 0755);
    snprintf(name, sizeof name, "%s.lock", listener.address.sun_path);

    int fd = open(name, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0)
        return REFUSE(why, GEMMD_INVALID, "cannot create %s: %m; choose a path with --socket",
                      name);
    return flock(fd, LOCK_EX | LOCK_NB) == 0 ? GEMMD_OK : already_served(path, why);
}

static gemmd_status remove_if_stale(const char *path, struct reason *why)
{
    struct stat file;

    if (lstat(path, &file) != 0)
        return GEMMD_OK;
    if (!S_ISSOCK(file.st_mode))
        return REFUSE(why, GEMMD_INVALID, "%s exists and is not a socket", path);

    int caller = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool stale =
        connect(caller, (struct sockaddr *)&listener.address, sizeof listener.address) != 0 &&
        errno == ECONNREFUSED;
    close(caller);
    if (!stale)
        return already_served(path, why);
    log_line(LEVEL_INFO, "replacing the stale socket %s", path);
    return unlink(path) == 0 ? GEMMD_OK : REFUSE(why, GEMMD_INVALID, "cannot remove %s: %m", path);
}

static gemmd_status make_socket(const struct config *config, struct reason *why)
{
    const char *path = config->socket;

    TRY(socket_address(path, &listener.address, why));
    TRY(lock_path(path, why));
    TRY(remove_if_stale(path, why));
    /* Nobody can connect before listen(), so the mode is in place in time. */
    listener.socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(listener.socket, (struct sockaddr *)&listener.address, sizeof listener.address) != 0 ||
        chmod(path, (mode_t)config->socket_mode) != 0 || listen(listener.socket, SOMAXCONN) != 0)
        return REFUSE(why, GEMMD_INVALID, "cannot listen on %s: %m", path);
    return GEMMD_OK;
}

gemmd_status listener_open(uv_loop_t *loop, const struct config *config, int inherited,
                           void (*on_connection)(int socket), struct reason *why)
{
    socklen_t size = sizeof listener.address - 1;

    listener.socket = inherited;
    listener.is_inherited = inherited >= 0;
    if (listener.is_inherited)
        getsockname(inherited, (struct sockaddr *)&listener.address, &size);
    else
        TRY(make_socket(config, why));

    /* This also makes the socket non-blocking. */
    int error = uv_poll_init(loop, &listener.poll, listener.socket);
    if (error)
        return REFUSE(why, GEMMD_INVALID, "cannot watch the socket: %s", uv_strerror(error));
    listener.on_connection = on_connection;
    uv_timer_init(loop, &listener.retry);
    resume(NULL);
    return GEMMD_OK;
}

const char *listener_path(void)
{
    return listener.address.sun_path;
}

void listener_close(void)
{
    if (!listener.is_inherited)
        unlink(listener.address.sun_path);
    uv_close((uv_handle_t *)&listener.poll, NULL);
    uv_close((uv_handle_t *)&listener.retry, NULL);
    closer_close(listener.socket, NULL); /* with the connections that were never accepted */
}
