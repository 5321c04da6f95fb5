/* Memory that is shared by descriptor and that neither side can resize under the other. */
#ifndef PROTO_SHARED_MEMORY_H
#define PROTO_SHARED_MEMORY_H

#include "proto/base/reason.h"

/* A zeroed memfd, sealed at this size. */
gemmd_status shared_memory_create(const char *name, uint64_t bytes, int *fd, struct reason *why);

/* Maps the first `bytes` for reading and writing, if doing so can never raise SIGBUS. */
gemmd_status shared_memory_map(int fd, uint64_t bytes, void **data, struct reason *why);

#endif
