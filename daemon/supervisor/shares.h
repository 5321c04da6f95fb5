/* Who a client is, and the share of a device that the config gives them. */
#ifndef DAEMON_SHARES_H
#define DAEMON_SHARES_H

#include "control.pb-c.h"
#include "daemon/supervisor/config.h"

/* Sets the process, the user and the groups from the socket. The caller frees adopt->groups. */
bool read_credentials(int socket, Control__Adopt *adopt);

/* Sets the weight and the class from the first rule that names the user or one of their groups. */
void grant_share(const struct share_list *shares, Control__Adopt *adopt);

#endif
