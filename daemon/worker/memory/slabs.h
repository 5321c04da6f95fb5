/* Clients' device memory. A slab is one allocation from the driver, which is shared if several of a
 * client's small buffers lie in it. All of these functions can be slow. */
#ifndef DAEMON_SLABS_H
#define DAEMON_SLABS_H

#include "daemon/worker/client/client.h"

/* Zeroed device memory: a whole allocation, or part of one that only this client ever uses, since
 * it may keep the descriptor for good. */
struct suballocation {
    struct slab *slab;
    uint64_t allocation_id, offset, address, bytes;
};

/* Also gives a descriptor of the whole allocation. */
gemmd_status suballocation_create(struct client *client, uint64_t bytes,
                                  struct suballocation *suballocation, int *fd, struct reason *why);

/* One that an earlier worker gave, whose allocation_id and offset the caller has set. It may take
 * the descriptor, and then leaves -1. */
gemmd_status suballocation_restore(struct client *client, uint64_t bytes,
                                   struct suballocation *suballocation, int *fd,
                                   struct reason *why);

void suballocation_free(struct client *client, const struct suballocation *suballocation);

#endif
