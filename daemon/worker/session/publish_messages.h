#ifndef DAEMON_PUBLISH_MESSAGES_H
#define DAEMON_PUBLISH_MESSAGES_H

#include "daemon/worker/session/session.h"

/* The messages about published buffers that make no handle. */
gemmd_status forward_publication_request(const struct message *message, struct reason *why);

/* The supervisor's answer to one of those, or to a Publish or an Open. Takes the descriptor, unless
 * it is -1. */
void handle_publication_reply(const Control__ToWorker *from_supervisor, int fd);

/* All that can be checked from the message alone. The supervisor relies on it. */
gemmd_status check_published_request(const Gemmd__Request *request, struct reason *why);

#endif
