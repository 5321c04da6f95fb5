/* The daemon's first process. It listens, keeps a worker running for each device, and passes each
 * client to one of them. It has one thread, apart from writing the tuning store. */
#ifndef DAEMON_SUPERVISOR_H
#define DAEMON_SUPERVISOR_H

#include <uv.h>

#include "daemon/supervisor/config/config.h"

struct supervisor {
    struct config_source source;
    struct config config;
    char state_dir[PATH_MAX]; /* empty: there is none */
    uv_loop_t loop;
    uint64_t started_ms;
    bool ready; /* every device has been tried once */
    bool stopping;
};

extern struct supervisor supervisor;

/* Runs with supervisor.config until a signal stops it. Returns the exit status. */
int supervisor_main(void);

/* A device has been found, has become ready or has failed. */
void supervisor_on_change(void);

/* Tells the service manager how the devices and the config stand. */
void supervisor_show_status(void);

#endif
