/* Kills a worker whose heartbeat has stopped, so that it is replaced like any other that dies.
 * It also tells systemd's watchdog that the supervisor itself is running. */
#ifndef DAEMON_WATCHDOG_H
#define DAEMON_WATCHDOG_H

/* Call it again when hang_timeout has changed. */
void watchdog_start(void);

#endif
