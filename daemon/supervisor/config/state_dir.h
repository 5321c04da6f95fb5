/* The folder for what outlasts the daemon. */
#ifndef DAEMON_STATE_DIR_H
#define DAEMON_STATE_DIR_H

#include "daemon/supervisor/config/config.h"

/* Makes the folder, or the usual one if `chosen` is empty. Only a chosen one's failure is an
 * error: for want of the usual one, the path is left empty. */
gemmd_status state_dir_prepare(const char *chosen, char path[PATH_MAX], struct reason *why);

#endif
