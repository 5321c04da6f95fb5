/* Length-prefixed protobuf messages, with descriptors, over a Unix stream socket. Nothing here
 * blocks or raises SIGPIPE. */
#ifndef PROTO_FRAME_H
#define PROTO_FRAME_H

#include <stdbool.h>

#include <protobuf-c/protobuf-c.h>

#include "proto/base/reason.h"
#include "proto/passed_fds.h"
#include "proto/protocol.h"

#define FRAME_HEADER_BYTES 8
#define FRAME_MAX_BODY_BYTES (PROTOCOL_MAX_INLINE_BYTES + 4096)
#define FRAME_MAX_FDS 4

/* A frame on its way in or out. All zeros is an empty one. */
struct frame {
    uint8_t header[FRAME_HEADER_BYTES];
    uint8_t *body;
    size_t body_bytes;
    size_t moved_bytes; /* of header and body together */
    int fds[FRAME_MAX_FDS];
    unsigned fd_count;
    bool fds_lost; /* the receiver had no room for some */
};

enum frame_progress {
    FRAME_COMPLETE,
    FRAME_PARTIAL, /* call again when the socket is ready */
    FRAME_CLOSED,  /* the peer is gone */
    FRAME_UNHEARD, /* likewise, and it had not read all that was meant for it */
    FRAME_BROKEN,  /* the stream cannot be followed; the reason says why */
};

/* False if memory ran out. Descriptors are added by the caller, who also closes them. */
bool frame_pack(struct frame *frame, const ProtobufCMessage *message);
enum frame_progress frame_send(int socket, struct frame *frame, struct reason *why);

/* Never reads past the frame's end, so the socket can be handed on between frames. */
enum frame_progress frame_receive(int socket, struct frame *frame, struct reason *why);

/* The same, but the caller closes the descriptors that the frame has no room for. If there are any,
 * it may return before the socket is empty. */
enum frame_progress frame_receive_with_excess(int socket, struct frame *frame,
                                              struct passed_fds *excess, struct reason *why);

/* Frees the body and closes those descriptors that have not been taken (set to -1). */
void frame_clear(struct frame *frame);

#endif
