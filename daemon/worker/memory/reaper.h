/* A thread for freeing memory, which can be slow, and for building graphs.
 *
 * Unpinning host memory is worse than slow: the driver waits for every stream, and meanwhile
 * blocks launches from all threads. One client's free would stall every other for as long as the
 * longest kernel runs. So it is put off until the device is idle. */
#ifndef DAEMON_REAPER_H
#define DAEMON_REAPER_H

#include "daemon/base/list.h"

struct reaper_job {
    struct list node;
    void (*run)(struct reaper_job *job);
    bool stalls_device; /* so it is put off until the device is idle */
};

bool reaper_start(void);
void reaper_add(struct reaper_job *job);

/* Waits until all that was added before this call is gone, even if that stalls the device. */
void reaper_catch_up(void);

#endif
