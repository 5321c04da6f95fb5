/* This folder holds clients' buffers and the memory behind them.
 *
 * A buffer is pinned host memory, a suballocation of device memory (slabs.h), a published buffer
 * (mapping.h), or memory that the client's own runtime allocated (ipc_import.h). What the worker
 * allocates is first checked against the device's and the host's budgets (budget.h) and charged to
 * its user (charged_memory.h). That can be slow, so it is done off the loop and the engine.
 *
 * Each unfinished request holds a reference to its buffers, so memory is freed only when the device
 * is done with it. Whichever thread drops the last reference passes the buffer to the reaper thread
 * (reaper.h), since freeing can wait for the whole device. */
#ifndef DAEMON_BUFFER_H
#define DAEMON_BUFFER_H

#include "daemon/worker/memory/mapping.h"
#include "daemon/worker/memory/reaper.h"
#include "daemon/worker/memory/slabs.h"

struct buffer {
    struct object object;
    struct client *client;
    uint64_t address, bytes; /* as the device sees it */
    void *data;              /* of a host buffer */
    bool is_read_only, is_import;
    bool was_granted_earlier;           /* of a host buffer, as in struct charged_memory */
    struct suballocation suballocation; /* of a device buffer */
    struct mapping *mapping;            /* of a published one, in place of a suballocation */
    struct allocation imported;         /* all that an imported one is part of */
    struct reaper_job reaper_job;
};

static inline gemmd_buffer_kind buffer_kind(const struct buffer *buffer)
{
    if (buffer->is_import)
        return GEMMD_IMPORTED_BUFFER;
    return buffer->data ? GEMMD_HOST_BUFFER : GEMMD_DEVICE_BUFFER;
}

extern const struct object_class buffer_class;

struct buffer_spec {
    gemmd_buffer_kind kind;
    uint64_t bytes;
    bool is_restored;
    struct suballocation
        old; /* where a device buffer that is to be restored lies in its allocation */
};

/* Slow. *fd is the client's descriptor, of a host buffer or of a device buffer to restore. Or it is
 * -1, and receives that of the new memory. The caller closes it. */
gemmd_status buffer_create(struct client *client, const struct buffer_spec *spec, int *fd,
                           struct buffer **buffer, struct reason *why);

/* A read-only handle to a published buffer. Takes the reference to the mapping, even if it fails.
 * Slow. */
gemmd_status buffer_of_mapping(struct client *client, struct mapping *mapping, uint64_t bytes,
                               struct buffer **buffer, struct reason *why);

/* Slow. */
gemmd_status buffer_import(struct client *client, const struct ipc_handle *handle, uint64_t offset,
                           uint64_t bytes, struct buffer **buffer, struct reason *why);
gemmd_status buffer_write(const struct buffer *buffer, uint64_t offset, const void *data,
                          uint64_t bytes, struct reason *why);
gemmd_status buffer_read(const struct buffer *buffer, uint64_t offset, void *data, uint64_t bytes,
                         struct reason *why);

#endif
