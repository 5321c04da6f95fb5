#include "daemon/worker/memory/buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/tuning/tuner.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/memory/charged_memory.h"
#include "daemon/worker/memory/ipc_import.h"
#include "proto/shared_memory.h"

/* Keeps the rounding of sizes from overflowing. */
#define MAX_BUFFER_BYTES (UINT64_C(1) << 56)

static uint64_t in_whole_pages(uint64_t bytes)
{
    return round_up(max_u64(bytes, 1), (uint64_t)sysconf(_SC_PAGESIZE));
}

static gemmd_status map_and_pin(struct buffer *buffer, int *fd, struct reason *why)
{
    uint64_t bytes = max_u64(buffer->bytes, 1);
    void *data;

    if (*fd < 0)
        TRY(shared_memory_create("gemmd-buffer", bytes, fd, why));
    TRY(shared_memory_map(*fd, bytes, &data, why));

    gemmd_status status =
        worker.device->ops->pin(worker.device, data, in_whole_pages(bytes), &buffer->address, why);
    if (status == GEMMD_OK)
        buffer->data = data;
    else
        munmap(data, bytes);
    return status;
}

static struct charged_memory charged_host_memory(const struct buffer *buffer)
{
    return (struct charged_memory){GEMMD_HOST_BUFFER,
                                   {.pinned_memory = in_whole_pages(buffer->bytes), .mappings = 1},
                                   buffer->was_granted_earlier};
}

static gemmd_status attach_host_memory(struct buffer *buffer, bool is_restored, int *fd,
                                       struct reason *why)
{
    struct charged_memory charged = charged_host_memory(buffer);

    TRY(charged_memory_begin(buffer->client, &charged, is_restored, why));
    buffer->was_granted_earlier = charged.was_granted_earlier;

    gemmd_status status = map_and_pin(buffer, fd, why);
    if (status == GEMMD_OK)
        worker.counters->host_bytes += charged.charge.pinned_memory;
    else
        charged_memory_cancel(buffer->client, &charged);
    return status;
}

static gemmd_status attach_memory(struct buffer *buffer, const struct buffer_spec *spec, int *fd,
                                  struct reason *why)
{
    if (spec->kind == GEMMD_HOST_BUFFER)
        return attach_host_memory(buffer, spec->is_restored, fd, why);
    TRY((spec->is_restored ? suballocation_restore : suballocation_create)(
        buffer->client, buffer->bytes, &buffer->suballocation, fd, why));
    buffer->address = buffer->suballocation.address;
    return GEMMD_OK;
}

static void detach_host_memory(struct buffer *buffer)
{
    struct charged_memory charged = charged_host_memory(buffer);

    worker.device->ops->unpin(worker.device, buffer->data);
    munmap(buffer->data, charged.charge.pinned_memory);
    charged_memory_end(buffer->client, &charged);
    worker.counters->host_bytes -= charged.charge.pinned_memory;
}

/* An import is a mapping that no allocation of the daemon's accounts for. */
static union charge charge_of(bool is_import)
{
    return (union charge){.objects = sizeof(struct buffer), .mappings = is_import};
}

/* It has no memory yet. */
static gemmd_status begin_buffer(struct client *client, uint64_t bytes, bool is_import,
                                 struct buffer **buffer, struct reason *why)
{
    union charge charge = charge_of(is_import);

    TRY(account_charge(client->user->account, &charge, why));
    *buffer = malloc(sizeof **buffer);
    if (!*buffer) {
        account_refund(client->user->account, &charge);
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another buffer");
    }
    **buffer = (struct buffer){.client = client, .bytes = bytes, .is_import = is_import};
    return GEMMD_OK;
}

static void free_buffer(struct buffer *buffer)
{
    union charge charge = charge_of(buffer->is_import);

    account_refund(buffer->client->user->account, &charge);
    free(buffer);
}

static void free_memory_and_buffer(struct reaper_job *reaper_job)
{
    struct buffer *buffer = CONTAINER_OF(reaper_job, struct buffer, reaper_job);
    struct client *client = buffer->client;

    if (buffer->data)
        detach_host_memory(buffer);
    else if (buffer->mapping)
        mapping_drop(buffer->mapping);
    else if (buffer->is_import)
        worker.device->ops->close_ipc(worker.device, &buffer->imported);
    else
        suballocation_free(client, &buffer->suballocation);
    free_buffer(buffer);
    object_drop(&client->object);
    worker.counters->buffers--;
}

static void destroy_buffer(struct object *object)
{
    reaper_add(&((struct buffer *)object)->reaper_job);
}

const struct object_class buffer_class = {"buffer", destroy_buffer};

static struct buffer *finish_buffer(struct buffer *buffer)
{
    object_init(&buffer->object, &buffer_class);
    object_hold(&buffer->client->object);
    buffer->reaper_job.run = free_memory_and_buffer;
    buffer->reaper_job.stalls_device =
        buffer_kind(buffer) != GEMMD_DEVICE_BUFFER && !worker.device->memory_is_host;
    worker.counters->buffers++;
    return buffer;
}

static gemmd_status try_to_create(struct client *client, const struct buffer_spec *spec, int *fd,
                                  struct buffer **buffer, struct reason *why)
{
    struct buffer *made;

    TRY(begin_buffer(client, spec->bytes, false, &made, why));
    made->suballocation = spec->old;

    gemmd_status status = attach_memory(made, spec, fd, why);
    if (status == GEMMD_OK)
        *buffer = finish_buffer(made);
    else
        free_buffer(made);
    return status;
}

gemmd_status buffer_create(struct client *client, const struct buffer_spec *spec, int *fd,
                           struct buffer **buffer, struct reason *why)
{
    if (spec->bytes > MAX_BUFFER_BYTES)
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory for a buffer of %" PRIu64 " bytes",
                      spec->bytes);

    gemmd_status status = try_to_create(client, spec, fd, buffer, why);
    if (status != GEMMD_NO_MEMORY && status != GEMMD_LIMIT)
        return status;
    /* What the client has just released may still be on its way out, and the tuner's memory counts
     * as not free. */
    reaper_catch_up();
    tuner_make_room();
    return try_to_create(client, spec, fd, buffer, why);
}

gemmd_status buffer_of_mapping(struct client *client, struct mapping *mapping, uint64_t bytes,
                               struct buffer **buffer, struct reason *why)
{
    struct buffer *made;
    gemmd_status status = begin_buffer(client, bytes, false, &made, why);

    if (status != GEMMD_OK) {
        mapping_drop(mapping);
        return status;
    }
    made->address = mapping->allocation.address;
    made->is_read_only = true;
    made->mapping = mapping;
    *buffer = finish_buffer(made);
    return GEMMD_OK;
}

static gemmd_status check_range(const struct buffer *buffer, uint64_t offset, uint64_t bytes,
                                struct reason *why)
{
    if (offset <= buffer->bytes && bytes <= buffer->bytes - offset)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_OUT_OF_BOUNDS,
                  "%" PRIu64 " bytes at offset %" PRIu64 " extend past the buffer's %" PRIu64,
                  bytes, offset, buffer->bytes);
}

gemmd_status buffer_import(struct client *client, const struct ipc_handle *handle, uint64_t offset,
                           uint64_t bytes, struct buffer **buffer, struct reason *why)
{
    struct buffer *made;

    TRY(begin_buffer(client, bytes, true, &made, why));

    gemmd_status status = ipc_import_open(handle, &made->imported, why);
    if (status != GEMMD_OK) {
        free_buffer(made);
        return status;
    }
    made->address = made->imported.address + offset;
    finish_buffer(made);
    if (offset <= made->imported.bytes && bytes <= made->imported.bytes - offset) {
        *buffer = made;
        return GEMMD_OK;
    }
    reason_set(why, "%" PRIu64 " bytes at offset %" PRIu64 " extend past the allocation's %" PRIu64,
               bytes, offset, made->imported.bytes);
    object_drop(&made->object);
    return GEMMD_OUT_OF_BOUNDS;
}

gemmd_status buffer_write(const struct buffer *buffer, uint64_t offset, const void *data,
                          uint64_t bytes, struct reason *why)
{
    if (buffer->is_read_only)
        return REFUSE(why, GEMMD_INVALID, "the buffer is published and so read-only");
    TRY(check_range(buffer, offset, bytes, why));
    if (bytes && !buffer->data)
        return worker.device->ops->copy(worker.device, buffer->address + offset, (uintptr_t)data,
                                        bytes, why);
    if (bytes)
        memcpy((char *)buffer->data + offset, data, bytes);
    return GEMMD_OK;
}

gemmd_status buffer_read(const struct buffer *buffer, uint64_t offset, void *data, uint64_t bytes,
                         struct reason *why)
{
    TRY(check_range(buffer, offset, bytes, why));
    if (bytes && !buffer->data)
        return worker.device->ops->copy(worker.device, (uintptr_t)data, buffer->address + offset,
                                        bytes, why);
    if (bytes)
        memcpy(data, (const char *)buffer->data + offset, bytes);
    return GEMMD_OK;
}
