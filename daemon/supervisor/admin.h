#ifndef DAEMON_ADMIN_H
#define DAEMON_ADMIN_H

#include "daemon/base/channel.h"
#include "daemon/supervisor/clients/access.h"

/* Takes a request that came on an admin connection, and sees that it is answered. */
void admin_dispatch(struct channel *channel, Gemmd__Request *request,
                    const struct credentials *who);

#endif
