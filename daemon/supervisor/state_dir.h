/* The folder for what outlasts the daemon. */
#ifndef DAEMON_STATE_DIR_H
#define DAEMON_STATE_DIR_H

#include "daemon/supervisor/config.h"

/* Makes the folder, or the usual one if the config names none. Only a named one's failure is an
 * error: for want of the usual one, the config is left without. */
gemmd_status state_dir_prepare(struct config *config, struct reason *why);

#endif
