#include "daemon/worker/buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/tuning/tuner.h"
#include "daemon/worker/foreign.h"
#include "daemon/worker/worker.h"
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

static gemmd_status attach_memory(struct buffer *buffer, gemmd_buffer_kind kind, int *fd,
                                  struct reason *why)
{
    uint64_t charge = in_whole_pages(buffer->bytes);

    if (kind == GEMMD_DEVICE_BUFFER) {
        TRY((*fd < 0 ? piece_take : piece_restore)(buffer->client, buffer->bytes, &buffer->piece,
                                                   fd, why));
        buffer->address = buffer->piece.address;
        return GEMMD_OK;
    }
    TRY(host_memory_charge(charge, why));

    gemmd_status status = map_and_pin(buffer, fd, why);
    if (status == GEMMD_OK)
        worker.counters->host_bytes += charge;
    else
        host_memory_refund(charge);
    return status;
}

static void dispose(struct remains *remains)
{
    struct buffer *buffer = CONTAINER_OF(remains, struct buffer, remains);
    uint64_t charge = in_whole_pages(buffer->bytes);

    if (buffer->data) {
        worker.device->ops->unpin(worker.device, buffer->data);
        munmap(buffer->data, charge);
        host_memory_refund(charge);
        worker.counters->host_bytes -= charge;
    } else if (buffer->mapping) {
        mapping_drop(buffer->mapping);
    } else if (buffer->foreign.address) {
        worker.device->ops->close_foreign(worker.device, &buffer->foreign);
    } else {
        piece_give_back(buffer->client, &buffer->piece);
    }
    object_drop(&buffer->client->object);
    worker.counters->buffers--;
    free(buffer);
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

gemmd_status buffer_create(struct client *client, const struct buffer_order *order, int *fd,
                           struct buffer **buffer, struct reason *why)
{
    uint64_t bytes = order->bytes;
    struct buffer *made = bytes <= MAX_BUFFER_BYTES ? malloc(sizeof *made) : NULL;

    if (!made)
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory for a buffer of %" PRIu64 " bytes", bytes);
    *made = (struct buffer){.client = client, .bytes = bytes, .piece = order->old};

    gemmd_status status = attach_memory(made, order->kind, fd, why);
    if (status == GEMMD_NO_MEMORY) {
        /* What the client has just released may still be on its way out. */
        reaper_catch_up();
        tuner_make_room();
        status = attach_memory(made, order->kind, fd, why);
    }
    if (status != GEMMD_OK) {
        free(made);
        return status;
    }
    *buffer = bring_to_life(made);
    return GEMMD_OK;
}

gemmd_status buffer_of_mapping(struct client *client, struct mapping *mapping, uint64_t bytes,
                               struct buffer **buffer, struct reason *why)
{
    struct buffer *made = malloc(sizeof *made);

    if (!made) {
        mapping_drop(mapping);
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another buffer");
    }
    *made = (struct buffer){.client = client,
                            .address = mapping->allocation.address,
                            .bytes = bytes,
                            .is_read_only = true,
                            .mapping = mapping};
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
    struct buffer *made = calloc(1, sizeof *made);
    gemmd_status status =
        made ? foreign_open(handle, &made->foreign, why)
             : REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another buffer");

    if (status != GEMMD_OK) {
        free(made);
        return status;
    }
    made->client = client;
    made->address = made->foreign.address + offset;
    made->bytes = bytes;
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
