/* A worker process serves one device, on these threads:
 *   the loop      reads clients' sockets and answers them (session.c)
 *   the engine    takes requests from queues and feeds the device (engine.c)
 *   libuv's pool  makes buffers, which can be slow
 *   the reaper    frees them, which can wait for the whole device (reaper.c)
 *   ferries       carry a published buffer to or from another device (ferry.c)
 *   the tuner     times solutions while the device is idle (tuning/tuner.c) */
#ifndef DAEMON_WORKER_H
#define DAEMON_WORKER_H

#include "control.pb-c.h"
#include "daemon/tuning/catalogue.h"

/* Set before the other threads start, and constant from then on. */
struct worker {
    struct device *device;
    struct catalogue catalogue;
    struct counters *counters;
    unsigned device_index;      /* among the supervisor's */
    uint64_t host_memory_bytes; /* the most that all devices' buffers may take of it */
    uint64_t import_timeout_ms; /* 0: imports are switched off */
};

extern struct worker worker;

/* To the supervisor, from the loop. The first takes the descriptor, unless it is -1. */
void worker_tell(const Control__FromWorker *news, int fd);
void worker_answer(Gemmd__Reply *reply);

/* The whole life of a child of the supervisor. Returns its exit status. */
int worker_main(void);

#endif
