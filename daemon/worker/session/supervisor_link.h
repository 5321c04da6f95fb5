/* The worker's connection to the supervisor. Only the loop uses it. */
#ifndef DAEMON_SUPERVISOR_LINK_H
#define DAEMON_SUPERVISOR_LINK_H

#include "control.pb-c.h"
#include "daemon/base/channel.h"

extern struct channel supervisor_link;

/* Takes the descriptor, unless it is -1. */
void send_to_supervisor(const Control__FromWorker *to_supervisor, int fd);

/* The supervisor passes it on to the administrator who asked. */
void send_admin_reply(Gemmd__Reply *reply);

#endif
