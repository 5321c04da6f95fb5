#include "daemon/worker/memory/buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/tuning/tuner.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/memory/holding.h"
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

static struct holding holding_of_host(const struct buffer *buffer)
{
    return (struct holding){GEMMD_HOST_BUFFER,
                            {.pinned_memory = in_whole_pages(buffer->bytes), .mappings = 1},
                            buffer->was_awaited};
}

static gemmd_status attach_host_memory(struct buffer *buffer, bool is_restored, int *fd,
                                       struct reason *why)
{
    struct holding holding = holding_of_host(buffer);

    TRY(holding_begin(buffer->client, &holding, is_restored, why));
    buffer->was_awaited = holding.was_awaited;

    gemmd_status status = map_and_pin(buffer, fd, why);
    if (status == GEMMD_OK)
        worker.counters->host_bytes += holding.charge.pinned_memory;
    else
        holding_cancel(buffer->client, &holding);
    return status;
}

static gemmd_status attach_memory(struct buffer *buffer, const struct buffer_order *order, int *fd,
                                  struct reason *why)
{
    if (order->kind == GEMMD_HOST_BUFFER)
        return attach_host_memory(buffer, order->is_restored, fd, why);
    TRY((order->is_restored ? piece_restore : piece_take)(buffer->client, buffer->bytes,
                                                          &buffer->piece, fd, why));
    buffer->address = buffer->piece.address;
    return GEMMD_OK;
}

static void detach_host_memory(struct buffer *buffer)
{
    struct holding holding = holding_of_host(buffer);

    worker.device->ops->unpin(worker.device, buffer->data);
    munmap(buffer->data, holding.charge.pinned_memory);
    holding_end(buffer->client, &holding);
    worker.counters->host_bytes -= holding.charge.pinned_memory;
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

static void dispose(struct remains *remains)
{
    struct buffer *buffer = CONTAINER_OF(remains, struct buffer, remains);
    struct client *client = buffer->client;

    if (buffer->data)
        detach_host_memory(buffer);
    else if (buffer->mapping)
        mapping_drop(buffer->mapping);
    else if (buffer->is_import)
        worker.device->ops->close_foreign(worker.device, &buffer->foreign);
    else
        piece_give_back(client, &buffer->piece);
    free_buffer(buffer);
    object_drop(&client->object);
    worker.counters->buffers--;
}

static void destroy_buffer(struct object *object)
{
    reaper_add(&((struct buffer *)object)->remains);
}

const struct object_class buffer_class = {"buffer", destroy_buffer};

static struct buffer *bring_to_life(struct buffer *buffer)
{
    object_init(&buffer->object, &buffer_class);
    object_hold(&buffer->client->object);
    buffer->remains.dispose = dispose;
    buffer->remains.stalls_device =
        buffer_kind(buffer) != GEMMD_DEVICE_BUFFER && !worker.device->memory_is_host;
    worker.counters->buffers++;
    return buffer;
}

static gemmd_status try_to_create(struct client *client, const struct buffer_order *order, int *fd,
                                  struct buffer **buffer, struct reason *why)
{
    struct buffer *made;

    TRY(begin_buffer(client, order->bytes, false, &made, why));
    made->piece = order->old;

    gemmd_status status = attach_memory(made, order, fd, why);
    if (status == GEMMD_OK)
        *buffer = bring_to_life(made);
    else
        free_buffer(made);
    return status;
}

gemmd_status buffer_create(struct client *client, const struct buffer_order *order, int *fd,
                           struct buffer **buffer, struct reason *why)
{
    if (order->bytes > MAX_BUFFER_BYTES)
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory for a buffer of %" PRIu64 " bytes",
                      order->bytes);

    gemmd_status status = try_to_create(client, order, fd, buffer, why);
    if (status != GEMMD_NO_MEMORY && status != GEMMD_LIMIT)
        return status;
    /* What the client has just released may still be on its way out, and the tuner's memory counts
     * as not free. */
    reaper_catch_up();
    tuner_make_room();
    return try_to_create(client, order, fd, buffer, why);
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
    *buffer = bring_to_life(made);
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

    gemmd_status status = foreign_open(handle, &made->foreign, why);
    if (status != GEMMD_OK) {
        free_buffer(made);
        return status;
    }
    made->address = made->foreign.address + offset;
    bring_to_life(made);
    if (offset <= made->foreign.bytes && bytes <= made->foreign.bytes - offset) {
        *buffer = made;
        return GEMMD_OK;
    }
    reason_set(why, "%" PRIu64 " bytes at offset %" PRIu64 " extend past the allocation's %" PRIu64,
               bytes, offset, made->foreign.bytes);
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
