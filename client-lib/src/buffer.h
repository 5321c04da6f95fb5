#ifndef CLIENT_BUFFER_H
#define CLIENT_BUFFER_H

#include "client-lib/src/handles.h"

struct buffer {
    struct object object;
    uint64_t bytes;
    void *data;                         /* of a host buffer */
    struct held_allocation *allocation; /* of a device buffer */
};

extern const struct object_class buffer_class;

#endif
