/* The listening socket. A lock file keeps two daemons from listening on one path. */
#ifndef DAEMON_LISTENER_H
#define DAEMON_LISTENER_H

#include <uv.h>

#include "daemon/supervisor/config/config.h"

/* Listens on the socket that systemd has passed, or if that is -1, on the config's path. There it
 * replaces a stale socket file, but never a live socket or any other kind of file. */
gemmd_status listener_open(uv_loop_t *loop, const struct config *config, int inherited,
                           void (*on_connection)(int socket), struct reason *why);
const char *listener_path(void);
void listener_close(void);

#endif
