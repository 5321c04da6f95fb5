#ifndef CLIENT_BUFFER_H
#define CLIENT_BUFFER_H

#include <stdbool.h>

#include <gemmd/sharing.h>

#include "client-lib/src/handles.h"

struct buffer {
    struct object object;
    uint64_t bytes;
    void *data;                         /* of a host buffer */
    struct held_allocation *allocation; /* of a device buffer */
    uint64_t offset;                    /* in that */
    bool is_imported;
    uint64_t published_id; /* of a published one, which has neither */
    char description[GEMMD_MAX_NAME_BYTES + 1];
};

extern const struct object_class buffer_class;

#endif
