/* Published buffers as this worker has them. Each is mapped once, so all handles to it have one
 * address, which is how requests are known to share their weights. All of it can be slow. */
#ifndef DAEMON_MAPPING_H
#define DAEMON_MAPPING_H

#include "daemon/base/list.h"
#include "daemon/device/device.h"

struct mapping {
    struct list node;
    uint64_t id;
    unsigned references;
    struct allocation allocation;
};

/* Memory for a published buffer, which the supervisor counts once it has the descriptor. */
gemmd_status mapping_allocate(uint64_t bytes, struct allocation *allocation, struct reason *why);

/* A copy of `bytes` at `address`, under a new ID, and its descriptor. */
gemmd_status mapping_of_copy(uint64_t address, uint64_t bytes, struct mapping **mapping, int *fd,
                             struct reason *why);

/* Takes a reference. The descriptor stays the caller's, and is -1 if it was lost on its way. */
gemmd_status mapping_import(uint64_t id, int fd, uint64_t bytes, struct mapping **mapping,
                            struct reason *why);

void mapping_drop(struct mapping *mapping);

#endif
