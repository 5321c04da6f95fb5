/* The daemon's first process. It listens, keeps a worker running for each device, and passes each
 * client to one of them. It has one thread, apart from writing the tuning store. */
#ifndef DAEMON_SUPERVISOR_H
#define DAEMON_SUPERVISOR_H

#include <uv.h>

#include "daemon/supervisor/config.h"

struct supervisor {
    struct config config;
    uv_loop_t loop;
    uint64_t started_ms;
    bool ready; /* every device has been tried once */
};

extern struct supervisor supervisor;

/* Runs with supervisor.config until a signal stops it. Returns the exit status. */
int supervisor_main(void);

/* A device has been found, has become ready or has failed. */
void supervisor_on_change(void);

#endif
