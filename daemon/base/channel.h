/* A socket that carries frames, which are messages with descriptors, on a libuv loop. libuv's
 * own pipes cannot carry memfds. Sending never blocks: what the socket cannot take yet is
 * queued.
 *
 * This folder has what both the supervisor and the workers use. A channel links them with each
 * other (control.proto) and with clients (reply.h). They also share memory: a device's counters
 * and heartbeat, and the table of users' memory. The accounts of other resources and the log are
 * each process's own. */
#ifndef DAEMON_CHANNEL_H
#define DAEMON_CHANNEL_H

#include <uv.h>

#include "daemon/base/account.h"
#include "daemon/base/list.h"
#include "proto/frame.h"

/* Where a child process finds its socket to the supervisor. */
#define SUPERVISOR_FD 3

/* The descriptors that come with a Start message. */
enum start_fd {
    START_FD_COUNTERS,
    START_FD_MEMORY_TABLE,
    START_FD_GRANTS,
    START_FD_COUNT
};

struct channel;

struct channel_handlers {
    /* To keep one of the frame's descriptors, set it to -1. */
    void (*on_frame)(struct channel *channel, struct frame *frame);
    /* The peer has sent a bad frame, or passed a limit. The channel closes after this returns. */
    void (*on_broken)(struct channel *channel, gemmd_status status, const struct reason *why);
    /* Is called once, from the loop and never from within another call. It may free the channel. */
    void (*on_closed)(struct channel *channel);
};

struct channel {
    uv_poll_t poll;
    const struct channel_handlers *handlers;
    int socket, events;
    bool paused, closing;
    bool keeps_only_known_fds; /* an incomplete frame loses all but memfds and devices */
    struct frame incoming;
    struct list outgoing;
    size_t outgoing_bytes;
    struct account *account; /* NULL: what it holds is charged to nobody */
    union charge charge;
};

/* If this succeeds, the channel owns the socket. */
bool channel_open(struct channel *channel, uv_loop_t *loop, int socket,
                  const struct channel_handlers *handlers);

/* From now on the user is charged for the socket, a partly received frame and the unsent frames.
 * The channel closes if such a charge is refused. */
gemmd_status channel_charge_to(struct channel *channel, uint32_t uid, struct reason *why);

/* The descriptors are closed after sending. A failure closes the channel. */
void channel_send(struct channel *channel, const ProtobufCMessage *message, const int *fds,
                  unsigned fd_count);

/* Whether the peer has read all that was sent. */
bool channel_is_drained(const struct channel *channel);

void channel_set_paused(struct channel *channel, bool paused);

/* Drops what is still unsent. Closing again does nothing. */
void channel_close(struct channel *channel);

/* Closes the channel but not its socket, which it returns. */
int channel_detach(struct channel *channel);

#endif
