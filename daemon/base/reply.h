/* Reading clients' requests and answering them, for the supervisor and the workers alike. */
#ifndef DAEMON_REPLY_H
#define DAEMON_REPLY_H

#include "daemon/base/channel.h"
#include "gemmd.pb-c.h"

/* NULL if the frame is not a valid request. The client has then been told and disconnected. */
Gemmd__Request *request_unpack(struct channel *channel, const struct frame *frame);

/* A field from a later release would otherwise be ignored in silence. */
gemmd_status refuse_unknown_fields(const ProtobufCMessage *message, struct reason *why);

/* A reply with no body. The reason is read only for a failure. */
void reply_status(struct channel *channel, uint64_t id, gemmd_status status,
                  const struct reason *why);

/* `device` is NULL for an admin connection. `pidfd` is sent and closed, unless it is -1. */
void reply_welcome(struct channel *channel, uint64_t id, uint32_t version, Gemmd__Device *device,
                   int pidfd);

/* Tells the client why, and closes the channel. */
void reply_and_hang_up(struct channel *channel, gemmd_status status, const struct reason *why);

#endif
