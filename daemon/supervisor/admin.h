/* The table of admin requests: which function handles each, and which need an administrator. */
#ifndef DAEMON_ADMIN_H
#define DAEMON_ADMIN_H

#include "daemon/base/channel.h"
#include "daemon/supervisor/clients/access.h"

/* Sees that the request is answered, now or later, and then freed. */
void admin_dispatch(struct channel *channel, Gemmd__Request *request,
                    const struct credentials *who);

#endif
