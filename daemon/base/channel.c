#include "daemon/base/channel.h"

#include <linux/sockios.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "daemon/base/closer.h"
#include "proto/base/util.h"

/* A peer that leaves this much unread is not read from until it catches up. */
#define MAX_OUTGOING_BYTES (2u << 20)

/* So that one talkative peer cannot hold the loop. */
#define FRAMES_PER_WAKEUP 16

/* The first bytes of messages are free, so that a user at the limit can still be told so. */
#define UNCHARGED_BYTES 4096

struct queued_frame {
    struct list node;
    struct frame frame;
};

static void on_event(uv_poll_t *poll, int status, int events);

static bool wants_input(const struct channel *channel)
{
    return !channel->closing && !channel->paused && channel->outgoing_bytes < MAX_OUTGOING_BYTES;
}

static void update_interest(struct channel *channel)
{
    int events = (wants_input(channel) ? UV_READABLE : 0) |
                 (list_is_empty(&channel->outgoing) ? 0 : UV_WRITABLE);

    if (channel->closing || events == channel->events)
        return;
    channel->events = events;
    uv_poll_start(&channel->poll, events, on_event);
}

static size_t queued_bytes(const struct queued_frame *queued)
{
    return sizeof *queued + queued->frame.body_bytes;
}

/* A socket that goes from the supervisor to a worker is a client's, and may have descriptors in it.
 */
static void close_sent_fds(const struct channel *channel, const int *fds, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (!channel->account && fd_is_socket(fds[i]))
            closer_close(fds[i], NULL);
        else
            close(fds[i]);
    }
}

static void drop_first_queued(struct channel *channel)
{
    struct queued_frame *queued =
        CONTAINER_OF(list_take(&channel->outgoing), struct queued_frame, node);

    channel->outgoing_bytes -= queued_bytes(queued);
    close_sent_fds(channel, queued->frame.fds, queued->frame.fd_count);
    free(queued->frame.body);
    free(queued);
}

static void flush(struct channel *channel)
{
    struct reason why;

    while (!channel->closing && !list_is_empty(&channel->outgoing)) {
        struct queued_frame *queued =
            CONTAINER_OF(channel->outgoing.next, struct queued_frame, node);
        enum frame_progress progress = frame_send(channel->socket, &queued->frame, &why);

        if (progress == FRAME_PARTIAL)
            return;
        if (progress == FRAME_COMPLETE)
            drop_first_queued(channel);
        else
            channel_close(channel);
    }
}

/* A complete frame is freed as soon as it is handled, so only an incomplete one is charged. */
static gemmd_status update_charge(struct channel *channel, struct reason *why)
{
    const struct frame *incoming = &channel->incoming;
    union charge wanted = {.open_files = 1, .messages = channel->outgoing_bytes};

    if (!channel->account || channel->closing)
        return GEMMD_OK;
    if (incoming->moved_bytes < FRAME_HEADER_BYTES + incoming->body_bytes) {
        wanted.open_files += incoming->fd_count;
        wanted.messages += incoming->body_bytes;
    }
    wanted.messages -= min_u64(wanted.messages, UNCHARGED_BYTES);
    return account_adjust(channel->account, &channel->charge, &wanted, why);
}

static void clear_incoming(struct channel *channel)
{
    struct frame *frame = &channel->incoming;

    while (frame->fd_count > 0)
        closer_close(frame->fds[--frame->fd_count], channel->account);
    frame_clear(frame);
}

/* A worker that is being started closes the supervisor's descriptors, and the supervisor waits for
 * that. So it must not keep a file on FUSE while it awaits the rest of a frame. */
static void drop_unwanted_fds(struct channel *channel)
{
    struct frame *frame = &channel->incoming;

    for (unsigned i = frame->fd_count; channel->keeps_only_known_fds && i-- > 0;) {
        if (!fd_is_memory_or_device(frame->fds[i])) {
            closer_close(frame->fds[i], channel->account);
            frame->fds[i] = frame->fds[--frame->fd_count];
            frame->fds_lost = true;
        }
    }
}

static enum frame_progress receive_frame(struct channel *channel, gemmd_status *status,
                                         struct reason *why)
{
    struct passed_fds excess;

    *status = closer_check_room(channel->account, why);
    if (*status != GEMMD_OK)
        return FRAME_BROKEN;
    *status = GEMMD_PROTOCOL;

    enum frame_progress progress =
        frame_receive_with_excess(channel->socket, &channel->incoming, &excess, why);
    closer_close_all(&excess, channel->account);
    if (progress == FRAME_PARTIAL)
        drop_unwanted_fds(channel);
    return progress;
}

static void receive(struct channel *channel)
{
    gemmd_status status;
    struct reason why;

    for (int i = 0; i < FRAMES_PER_WAKEUP && wants_input(channel); i++) {
        enum frame_progress progress = receive_frame(channel, &status, &why);

        if (progress == FRAME_PARTIAL)
            return;
        if (progress == FRAME_COMPLETE)
            channel->handlers->on_frame(channel, &channel->incoming);
        if (progress == FRAME_BROKEN)
            channel->handlers->on_broken(channel, status, &why);
        if (progress != FRAME_COMPLETE)
            channel_close(channel);
        clear_incoming(channel);
    }
}

static void on_event(uv_poll_t *poll, int status, int events)
{
    struct channel *channel = CONTAINER_OF(poll, struct channel, poll);
    struct reason why;

    (void)events;
    flush(channel);
    receive(channel);
    if (update_charge(channel, &why) != GEMMD_OK) {
        channel->handlers->on_broken(channel, GEMMD_PROTOCOL, &why);
        channel_close(channel);
    }
    if (status < 0)
        channel_close(channel);
    update_interest(channel);
}

bool channel_open(struct channel *channel, uv_loop_t *loop, int socket,
                  const struct channel_handlers *handlers)
{
    *channel = (struct channel){.handlers = handlers, .socket = socket};
    list_init(&channel->outgoing);
    closer_prepare_socket(socket);
    if (uv_poll_init(loop, &channel->poll, socket) != 0)
        return false;
    update_interest(channel);
    return true;
}

gemmd_status channel_charge_to(struct channel *channel, uint32_t uid, struct reason *why)
{
    channel->account = account_of(uid);
    if (!channel->account)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another user");
    TRY(closer_check_room(channel->account, why));
    return update_charge(channel, why);
}

void channel_send(struct channel *channel, const ProtobufCMessage *message, const int *fds,
                  unsigned fd_count)
{
    struct queued_frame *queued = channel->closing ? NULL : malloc(sizeof *queued);
    struct reason why;

    if (!queued || !frame_pack(&queued->frame, message)) {
        close_sent_fds(channel, fds, fd_count);
        free(queued);
        channel_close(channel);
        return;
    }
    for (unsigned i = 0; i < fd_count; i++)
        queued->frame.fds[queued->frame.fd_count++] = fds[i];
    channel->outgoing_bytes += queued_bytes(queued);
    list_append(&channel->outgoing, &queued->node);
    flush(channel);
    if (update_charge(channel, &why) != GEMMD_OK)
        channel_close(channel);
    update_interest(channel);
}

bool channel_is_drained(const struct channel *channel)
{
    int unread;

    return list_is_empty(&channel->outgoing) && ioctl(channel->socket, SIOCOUTQ, &unread) == 0 &&
           unread == 0;
}

void channel_set_paused(struct channel *channel, bool paused)
{
    channel->paused = paused;
    update_interest(channel);
}

static void on_poll_closed(uv_handle_t *handle)
{
    struct channel *channel = CONTAINER_OF(handle, struct channel, poll);

    while (!list_is_empty(&channel->outgoing))
        drop_first_queued(channel);
    clear_incoming(channel);
    if (channel->socket >= 0)
        closer_close_socket(channel->socket, channel->account);
    if (channel->account)
        account_refund(channel->account, &channel->charge);
    channel->handlers->on_closed(channel);
}

void channel_close(struct channel *channel)
{
    if (channel->closing)
        return;
    channel->closing = true;
    uv_close((uv_handle_t *)&channel->poll, on_poll_closed);
}

int channel_detach(struct channel *channel)
{
    int socket = channel->socket;

    channel_close(channel);
    channel->socket = -1;
    return socket;
}
