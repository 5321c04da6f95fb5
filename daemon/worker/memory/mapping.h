/* Published buffers as this worker has them. Each is mapped once, so all handles to it have one
 * address, which is how requests are known to share their weights. All of it can be slow. */
#ifndef DAEMON_MAPPING_H
#define DAEMON_MAPPING_H

#include "daemon/worker/memory/charged_memory.h"

struct mapping {
    uint64_t id;
    unsigned references;
    struct allocation allocation; /* of a part, only the address */
    struct mapping *pack;         /* NULL unless it is a part of one */
    struct account *account;      /* of the user for whom it was first mapped */
};

/* Memory for a published buffer. The supervisor counts it once it has the descriptor, and this
 * worker until the second call. */
gemmd_status mapping_allocate(struct payer payer, uint64_t bytes, struct allocation *allocation,
                              struct reason *why);
void mapping_stop_counting(struct payer payer, uint64_t bytes);

/* Whether mapping_allocate() would succeed now. */
gemmd_status mapping_check_room(struct payer payer, uint64_t bytes, struct reason *why);

/* A copy of `bytes` at `address`, under a new ID, and its descriptor. It is counted as by
 * mapping_allocate(). */
gemmd_status mapping_of_copy(const struct client *client, uint64_t address, uint64_t bytes,
                             struct mapping **mapping, int *fd, struct reason *why);

/* Takes a reference. The descriptor stays the caller's, and is -1 if it was lost on its way. */
gemmd_status mapping_import(struct account *account, uint64_t id, int fd, uint64_t bytes,
                            struct mapping **mapping, struct reason *why);

/* Turns a reference to a pack into one to a part of it. A failure drops the reference. */
gemmd_status mapping_narrow_to_part(struct mapping **mapping, uint64_t id, uint64_t offset,
                                    struct reason *why);

void mapping_drop(struct mapping *mapping);

#endif
