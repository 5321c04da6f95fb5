#include "proto/frame.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum header_word {
    BODY_BYTES,
    FD_COUNT
};

static uint32_t header_get(const struct frame *frame, enum header_word word)
{
    uint32_t value;

    memcpy(&value, frame->header + word * sizeof value, sizeof value);
    return le32toh(value);
}

static void header_set(struct frame *frame, enum header_word word, uint32_t value)
{
    value = htole32(value);
    memcpy(frame->header + word * sizeof value, &value, sizeof value);
}

static bool is_whole(const struct frame *frame)
{
    return frame->moved_bytes == FRAME_HEADER_BYTES + frame->body_bytes;
}

static void describe_rest(struct frame *frame, struct iovec parts[2])
{
    size_t in_header =
        frame->moved_bytes < FRAME_HEADER_BYTES ? frame->moved_bytes : FRAME_HEADER_BYTES;
    size_t in_body = frame->moved_bytes - in_header;

    parts[0] = (struct iovec){frame->header + in_header, FRAME_HEADER_BYTES - in_header};
    parts[1] =
        (struct iovec){frame->body ? frame->body + in_body : NULL, frame->body_bytes - in_body};
}

static enum frame_progress progress_of_errno(const char *action, struct reason *why)
{
    if (errno == EAGAIN || errno == EINTR)
        return FRAME_PARTIAL;
    if (errno == EPIPE || errno == ECONNRESET)
        return FRAME_UNHEARD;
    return REFUSE(why, FRAME_BROKEN, "cannot %s the socket: %m", action);
}

bool frame_pack(struct frame *frame, const ProtobufCMessage *message)
{
    *frame = (struct frame){.body_bytes = protobuf_c_message_get_packed_size(message)};
    frame->body = malloc(frame->body_bytes + 1);
    if (!frame->body)
        return false;
    protobuf_c_message_pack(message, frame->body);
    return true;
}

enum frame_progress frame_send(int socket, struct frame *frame, struct reason *why)
{
    header_set(frame, BODY_BYTES, (uint32_t)frame->body_bytes);
    header_set(frame, FD_COUNT, frame->fd_count);
    while (!is_whole(frame)) {
        struct iovec parts[2];

        describe_rest(frame, parts);

        ssize_t sent =
            send_with_fds(socket, parts, 2, frame->fds, frame->moved_bytes ? 0 : frame->fd_count);
        if (sent < 0)
            return progress_of_errno("write to", why);
        frame->moved_bytes += (size_t)sent;
    }
    return FRAME_COMPLETE;
}

/* Leaves those that the frame has no room for. */
static void collect_fds(struct frame *frame, struct passed_fds *passed)
{
    unsigned taken = 0;

    while (taken < passed->count && frame->fd_count < FRAME_MAX_FDS)
        frame->fds[frame->fd_count++] = passed->fds[taken++];
    passed->count -= taken;
    memmove(passed->fds, passed->fds + taken, passed->count * sizeof *passed->fds);
    frame->fds_lost |= passed->some_are_lost || passed->count > 0;
}

static bool make_room_for_body(struct frame *frame, struct reason *why)
{
    uint32_t bytes = header_get(frame, BODY_BYTES);

    if (bytes > FRAME_MAX_BODY_BYTES)
        return REFUSE(why, false, "a frame announces %u bytes, but the most is %u", bytes,
                      FRAME_MAX_BODY_BYTES);
    frame->body = malloc(bytes + 1);
    if (!frame->body)
        return REFUSE(why, false, "no memory for a frame of %u bytes", bytes);
    frame->body_bytes = bytes;
    return true;
}

static enum frame_progress end_of_stream(const struct frame *frame, struct reason *why)
{
    if (frame->moved_bytes == 0)
        return FRAME_CLOSED;
    return REFUSE(why, FRAME_BROKEN, "a frame is truncated: it ends after %zu of its %zu bytes",
                  frame->moved_bytes, FRAME_HEADER_BYTES + frame->body_bytes);
}

enum frame_progress frame_receive_with_excess(int socket, struct frame *frame,
                                              struct passed_fds *excess, struct reason *why)
{
    excess->count = 0;
    while (!is_whole(frame)) {
        struct iovec parts[2];

        if (excess->count > 0)
            return FRAME_PARTIAL;
        describe_rest(frame, parts);

        ssize_t got = receive_with_fds(socket, parts, 2, excess);
        if (got < 0)
            return progress_of_errno("read from", why);
        if (got == 0)
            return end_of_stream(frame, why);
        collect_fds(frame, excess);
        frame->moved_bytes += (size_t)got;
        if (frame->moved_bytes == FRAME_HEADER_BYTES && !make_room_for_body(frame, why))
            return FRAME_BROKEN;
    }
    if (!frame->fds_lost && frame->fd_count != header_get(frame, FD_COUNT))
        return REFUSE(why, FRAME_BROKEN, "a frame announces %u descriptors but carries %u",
                      header_get(frame, FD_COUNT), frame->fd_count);
    return FRAME_COMPLETE;
}

enum frame_progress frame_receive(int socket, struct frame *frame, struct reason *why)
{
    struct passed_fds excess;
    enum frame_progress progress;

    do {
        progress = frame_receive_with_excess(socket, frame, &excess, why);
        for (unsigned i = 0; i < excess.count; i++)
            close(excess.fds[i]);
    } while (progress == FRAME_PARTIAL && excess.count > 0);
    return progress;
}

void frame_clear(struct frame *frame)
{
    for (unsigned i = 0; i < frame->fd_count; i++)
        if (frame->fds[i] >= 0)
            close(frame->fds[i]);
    free(frame->body);
    *frame = (struct frame){0};
}
