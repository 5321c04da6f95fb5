/* A process that the supervisor starts from its own binary, to do whatever touches a device. */
#ifndef DAEMON_CHILD_H
#define DAEMON_CHILD_H

#include "control.pb-c.h"
#include "daemon/base/channel.h"

/* The argument that makes gemmd run as a probe or a worker. */
#define CHILD_FLAG "--internal-worker"

struct child_handlers {
    /* *fd came with the message, or is -1. It is closed afterwards unless the handler sets it to
     * -1. */
    void (*on_message)(void *owner, Control__FromWorker *message, int *fd);
    /* The process is fully gone, and the child is freed after this. `how` is NULL for a clean exit.
     * `was_killed` means by SIGKILL, which is never its own doing. */
    void (*on_gone)(void *owner, const char *how, bool was_killed);
};

struct child;

gemmd_status child_start(uv_loop_t *loop, const struct child_handlers *handlers, void *owner,
                         struct child **child, struct reason *why);

/* Takes the StartResult out of a message that has one. The caller frees it. */
Control__StartResult *child_keep_start_result(Control__FromWorker *message);

/* These close the descriptors after sending them. An `fd` of -1 stands for none. */
void child_send(struct child *child, const Control__ToWorker *message, int fd);
void child_send_all(struct child *child, const Control__ToWorker *message, const int *fds,
                    unsigned count);

/* False once it has begun to die. */
bool child_is_listening(const struct child *child);

void child_kill(struct child *child);
int child_pid(const struct child *child);

#endif
