#ifndef DAEMON_SUPERVISOR_H
#define DAEMON_SUPERVISOR_H

/* Runs with supervisor.config until a signal stops it. Returns the exit status. */
int supervisor_main(void);

#endif
