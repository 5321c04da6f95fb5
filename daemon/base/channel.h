/* A framed socket on a libuv loop. libuv's own pipes cannot carry memfds. */
#ifndef DAEMON_CHANNEL_H
#define DAEMON_CHANNEL_H

#include <uv.h>

#include "daemon/base/account.h"
#include "daemon/base/list.h"
#include "proto/frame.h"

/* Where a child process finds its socket to the supervisor. */
#define SUPERVISOR_FD 3

/* The descriptors that come with a worker's order to start. */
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
    /* The stream cannot be followed. The channel closes after this returns. */
    void (*on_broken)(struct channel *channel, const struct reason *why);
    /* Comes once, from the loop and never from within another call. It may free the channel. */
    void (*on_closed)(struct channel *channel);
};

struct channel {
    uv_poll_t poll;
    const struct channel_handlers *handlers;
    int socket, events;
    bool paused, closing;
    struct frame incoming;
    struct list outgoing;
    size_t outgoing_bytes;
    struct account *account; /* NULL: what it holds is charged to nobody */
    union charge charge;
};

/* Takes the socket if it succeeds. */
bool channel_open(struct channel *channel, uv_loop_t *loop, int socket,
                  const struct channel_handlers *handlers);

/* From now on its socket, a frame that has partly come and those that wait to go are charged to the
 * user. It closes if one of those frames is refused. */
gemmd_status channel_charge_to(struct channel *channel, uint32_t uid, struct reason *why);

/* Takes the descriptors. A failure closes the channel. */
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
