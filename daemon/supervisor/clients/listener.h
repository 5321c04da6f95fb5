/* The listening socket, of which there is one to a path. */
#ifndef DAEMON_LISTENER_H
#define DAEMON_LISTENER_H

#include <uv.h>

#include "daemon/supervisor/config/config.h"

/* Takes the service manager's socket, or if that is -1 makes the config's. It then replaces a stale
 * socket file, but never a live socket or any other kind of file. */
gemmd_status listener_open(uv_loop_t *loop, const struct config *config, int inherited,
                           void (*on_connection)(int socket), struct reason *why);
const char *listener_path(void);
void listener_close(void);

#endif
