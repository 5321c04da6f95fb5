/* Reads the config again while the daemon runs, on SIGHUP or `gemmctl reload`. */
#ifndef DAEMON_RELOAD_H
#define DAEMON_RELOAD_H

#include "daemon/supervisor/clients/admin_request.h"
#include "daemon/supervisor/config/config.h"

/* Logs the outcome. After a failure, every setting is as it was. */
gemmd_status reload_config(struct config_changes *changes, struct reason *why);

void reload_for_admin(struct admin_request *pending);

#endif
