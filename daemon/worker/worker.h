/* A worker is the process that serves one device. The supervisor starts it, hands it clients'
 * connections, and replaces it if the device faults. worker.c opens the device, starts the threads
 * and dispatches the supervisor's messages. The rest is in five layers, each of which uses only
 * those below it:
 *
 *   session/   clients' sockets and the messages on them
 *   engine/    the thread that takes requests from queues, launches them and completes them
 *   requests/  plans, queues, requests and sequences
 *   memory/    buffers, and the memory behind them
 *   client/    each connection's handles, and each user's accounts
 *
 * These threads run them:
 *
 *   the loop      reads the sockets and answers them (session/session.c)
 *   the engine    launches clients' work on the device (engine/engine.c)
 *   libuv's pool  makes buffers, which can be slow
 *   the reaper    frees them, which can wait for the whole device (memory/reaper.c)
 *   side threads  import memory, or copy it to or from another device (session/side_thread.c)
 *   the tuner     times solutions while the device is idle (daemon/tuning/tuner.c) */
#ifndef DAEMON_WORKER_H
#define DAEMON_WORKER_H

#include "daemon/worker/client/state.h"

/* The whole life of a child of the supervisor. Returns its exit status. */
int worker_main(void);

#endif
