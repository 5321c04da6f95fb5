/* A thread for freeing memory. Unpinning waits for every stream of the device, so it must hold up
 * neither the engine nor the making of other clients' buffers. */
#ifndef DAEMON_REAPER_H
#define DAEMON_REAPER_H

#include "daemon/base/list.h"

struct remains {
    struct list node;
    void (*dispose)(struct remains *remains);
};

bool reaper_start(void);
void reaper_add(struct remains *remains);

/* Waits until all that was added before this call is gone. */
void reaper_catch_up(void);

#endif
