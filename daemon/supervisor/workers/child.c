#include "daemon/supervisor/workers/child.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"

struct child {
    uv_process_t process;
    struct channel channel;
    const struct child_handlers *handlers; /* NULL if it never started */
    void *owner;
    int open_handles;
    bool exited, was_killed;
    struct reason how;
};

/* A child is gone only when both its process and its socket are. Messages may still be unread when
 * it exits, and its socket closes long before its kernels have stopped. */
static void on_handle_closed(struct child *child)
{
    if (--child->open_handles > 0)
        return;
    if (child->handlers)
        child->handlers->on_gone(child->owner, *child->how.text ? child->how.text : NULL,
                                 child->was_killed);
    free(child);
}

static void on_process_closed(uv_handle_t *handle)
{
    on_handle_closed(CONTAINER_OF(handle, struct child, process));
}

static void on_channel_closed(struct channel *channel)
{
    on_handle_closed(CONTAINER_OF(channel, struct child, channel));
}

static void on_process_exit(uv_process_t *process, int64_t status, int signal_number)
{
    struct child *child = CONTAINER_OF(process, struct child, process);

    child->exited = true;
    child->was_killed = signal_number == SIGKILL;
    if (signal_number)
        reason_set(&child->how, "was ended by signal %d (%s)", signal_number,
                   strsignal(signal_number));
    else if (status)
        reason_set(&child->how, "exited with status %d", (int)status);
    uv_close((uv_handle_t *)process, on_process_closed);
}

static void on_frame(struct channel *channel, struct frame *frame)
{
    struct child *child = CONTAINER_OF(channel, struct child, channel);
    Control__FromWorker *message =
        control__from_worker__unpack(NULL, frame->body_bytes, frame->body);
    int none = -1;

    if (!message) {
        channel_close(channel);
        return;
    }
    child->handlers->on_message(child->owner, message, frame->fd_count ? frame->fds : &none);
    control__from_worker__free_unpacked(message, NULL);
}

Control__StartResult *child_keep_start_result(Control__FromWorker *message)
{
    Control__StartResult *result = message->start_result;

    message->body_case = CONTROL__FROM_WORKER__BODY__NOT_SET;
    message->start_result = NULL;
    return result;
}

static void on_broken(struct channel *channel, gemmd_status status, const struct reason *why)
{
    (void)channel;
    (void)status;
    log_line(LEVEL_ERROR, "lost a worker: %s", why->text);
}

/* The child is started by exec, so that it shares no state. It runs /proc/self/exe, so that it is
 * the same release even after an upgrade has replaced the file. */
static int spawn(uv_loop_t *loop, struct child *child, int socket)
{
    char *args[] = {(char *)"gemmd", (char *)CHILD_FLAG, NULL};
    uv_stdio_container_t stdio[] = {
        {.flags = UV_IGNORE},
        {.flags = UV_IGNORE},
        {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [SUPERVISOR_FD] = {.flags = UV_INHERIT_FD, .data.fd = socket},
    };
    uv_process_options_t options = {.exit_cb = on_process_exit,
                                    .file = "/proc/self/exe",
                                    .args = args,
                                    .stdio = stdio,
                                    .stdio_count = COUNT_OF(stdio)};

    return uv_spawn(loop, &child->process, &options);
}

gemmd_status child_start(uv_loop_t *loop, const struct child_handlers *handlers, void *owner,
                         struct child **child, struct reason *why)
{
    static const struct channel_handlers channel_handlers = {on_frame, on_broken,
                                                             on_channel_closed};
    struct child *made = calloc(1, sizeof *made);
    int ends[2] = {-1, -1};

    if (!made || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        !channel_open(&made->channel, loop, ends[0], &channel_handlers)) {
        reason_set(why, "cannot start a worker: %m");
        close(ends[0]);
        close(ends[1]);
        free(made);
        return GEMMD_NO_MEMORY;
    }
    made->open_handles = 2;

    int error = spawn(loop, made, ends[1]);
    close(ends[1]);
    if (error) {
        channel_close(&made->channel);
        uv_close((uv_handle_t *)&made->process, on_process_closed);
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot start a worker: %s", uv_strerror(error));
    }
    made->handlers = handlers;
    made->owner = owner;
    *child = made;
    return GEMMD_OK;
}

void child_send(struct child *child, const Control__ToWorker *message, int fd)
{
    channel_send(&child->channel, &message->base, &fd, fd >= 0);
}

void child_send_all(struct child *child, const Control__ToWorker *message, const int *fds,
                    unsigned count)
{
    channel_send(&child->channel, &message->base, fds, count);
}

bool child_is_listening(const struct child *child)
{
    return !child->exited && !child->channel.closing;
}

void child_kill(struct child *child)
{
    if (!child->exited)
        uv_process_kill(&child->process, SIGKILL);
}

int child_pid(const struct child *child)
{
    return child->process.pid;
}
