/* Notices a worker that has stopped getting on, and kills it, so that it is replaced like any other
 * that dies. It also tells systemd's watchdog that the supervisor itself is well. */
#ifndef DAEMON_WATCHDOG_H
#define DAEMON_WATCHDOG_H

/* Call it again when hang_timeout has changed. */
void watchdog_start(void);

#endif
