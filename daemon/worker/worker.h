/* A worker process serves one device, on these threads:
 *   the loop      reads clients' sockets and answers them (session.c)
 *   the engine    takes requests from queues and feeds the device (engine.c)
 *   libuv's pool  makes buffers, which can be slow
 *   the reaper    frees them, which can wait for the whole device (reaper.c)
 *   ferries       carry a published buffer to or from another device (copy.c)
 *   the tuner     times solutions while the device is idle (tuning/tuner.c) */
#ifndef DAEMON_WORKER_H
#define DAEMON_WORKER_H

#include "daemon/worker/client/state.h"

/* The whole life of a child of the supervisor. Returns its exit status. */
int worker_main(void);

#endif
