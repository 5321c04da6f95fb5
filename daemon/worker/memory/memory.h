/* Clients' device memory. All of it can be slow. */
#ifndef DAEMON_MEMORY_H
#define DAEMON_MEMORY_H

#include "daemon/worker/client/client.h"

/* Zeroed device memory: a whole allocation, or part of one that only this client ever uses, since
 * it may keep the descriptor for good. */
struct piece {
    struct slab *slab;
    uint64_t allocation_id, offset, address, bytes;
};

/* Also gives a descriptor of the whole allocation. */
gemmd_status piece_take(struct client *client, uint64_t bytes, struct piece *piece, int *fd,
                        struct reason *why);

/* One that an earlier worker gave, whose allocation_id and offset the caller has set. It may take
 * the descriptor, and then leaves -1. */
gemmd_status piece_restore(struct client *client, uint64_t bytes, struct piece *piece, int *fd,
                           struct reason *why);

void piece_give_back(struct client *client, const struct piece *piece);

#endif
