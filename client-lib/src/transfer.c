/* Reading and writing buffers. A device buffer's data goes through a host buffer in two halves,
 * so that this process fills or empties one while the device copies the other. That needs a
 * queue, a plan and pinned memory. If one of them is refused, the data goes over the socket. */
#include <inttypes.h>

#include "client-lib/src/buffer.h"
#include "client-lib/src/caller.h"
#include "client-lib/src/conn.h"
#include "client-lib/src/error.h"
#include "client-lib/src/recovery.h"
#include "proto/base/util.h"

#define CHUNK_BYTES (UINT64_C(512) << 10)
#define MIN_STAGING_BYTES (UINT64_C(64) << 10)

enum direction {
    TO_BUFFER,
    FROM_BUFFER
};

struct transfer {
    enum direction direction;
    gemmd_buffer buffer;
    uint64_t offset, bytes;
    char *data;

    /* For a device buffer. */
    struct caller *caller;
    gemmd_plan copy;
    struct object *staging; /* held, or a disconnect could unmap it in mid-copy */
    gemmd_ticket tickets[2];
};

static uint64_t chunk_bytes(const struct transfer *transfer, uint64_t chunk)
{
    return min_u64(CHUNK_BYTES, transfer->bytes - chunk * CHUNK_BYTES);
}

static uint64_t staging_offset(uint64_t chunk)
{
    return chunk % 2 * CHUNK_BYTES;
}

static char *staged(const struct transfer *transfer, uint64_t chunk)
{
    return (char *)((struct buffer *)transfer->staging)->data + staging_offset(chunk);
}

static gemmd_status start_chunk(struct transfer *transfer, uint64_t chunk)
{
    bool writing = transfer->direction == TO_BUFFER;
    gemmd_arg args[] = {
        gemmd_operand_arg(writing ? GEMMD_ROLE_X : GEMMD_ROLE_Y, transfer->caller->staging,
                          staging_offset(chunk)),
        gemmd_operand_arg(writing ? GEMMD_ROLE_Y : GEMMD_ROLE_X, transfer->buffer,
                          transfer->offset + chunk * CHUNK_BYTES),
        gemmd_size_arg(GEMMD_SIZE_N, chunk_bytes(transfer, chunk)),
    };

    if (writing)
        memcpy(staged(transfer, chunk), transfer->data + chunk * CHUNK_BYTES,
               chunk_bytes(transfer, chunk));
    return gemmd_submit(transfer->caller->queue, transfer->copy, args, COUNT_OF(args),
                        &transfer->tickets[chunk % 2]);
}

static gemmd_status finish_chunk(struct transfer *transfer, uint64_t chunk)
{
    TRY(gemmd_wait(transfer->caller->queue, transfer->tickets[chunk % 2], GEMMD_FOREVER));
    if (transfer->direction == FROM_BUFFER)
        memcpy(transfer->data + chunk * CHUNK_BYTES, staged(transfer, chunk),
               chunk_bytes(transfer, chunk));
    return GEMMD_OK;
}

/* It is pinned for as long as the connection lasts, so it is only as large as has been needed. */
static gemmd_status grow_staging(struct caller *caller, uint64_t transfer_bytes)
{
    uint64_t bytes = MIN_STAGING_BYTES;
    gemmd_buffer larger;

    while (bytes < min_u64(transfer_bytes, 2 * CHUNK_BYTES))
        bytes *= 4;
    if (bytes <= caller->staging_bytes &&
        object_check(&buffer_class, caller->staging.id, &caller->conn->object) != GEMMD_LOST)
        return GEMMD_OK;
    TRY(gemmd_buffer_create(caller_conn(caller), GEMMD_HOST_BUFFER, bytes, &larger));
    if (caller->staging_bytes)
        gemmd_buffer_destroy(caller->staging);
    caller->staging = larger;
    caller->staging_bytes = bytes;
    return GEMMD_OK;
}

static gemmd_status move_chunks(struct transfer *transfer)
{
    static const gemmd_problem copy = {
        .struct_size = sizeof copy, .op = GEMMD_OP_COPY, .n = CHUNK_BYTES};
    struct caller *caller = transfer->caller;
    uint64_t chunks = ceil_div(transfer->bytes, CHUNK_BYTES);

    /* Until then, an earlier transfer could write to the staging buffer. */
    if (caller->conn->may_still_run)
        TRY(recovery_await(caller->conn));
    TRY(grow_staging(caller, transfer->bytes));
    TRY(object_get(&buffer_class, caller->staging.id, &transfer->staging));
    TRY(caller_plan(caller, &copy, &transfer->copy));
    for (uint64_t chunk = 0; chunk <= chunks; chunk++) {
        if (chunk < chunks)
            TRY(start_chunk(transfer, chunk));
        if (chunk > 0)
            TRY(finish_chunk(transfer, chunk - 1));
    }
    return GEMMD_OK;
}

/* Leaves the caller's queue idle, with any failure seen, for whoever borrows it next. */
static void drain_queue(const struct transfer *transfer)
{
    struct reason cause = *last_error();
    gemmd_ticket last = max_u64(transfer->tickets[0], transfer->tickets[1]);

    if (last)
        gemmd_wait(transfer->caller->queue, last, GEMMD_FOREVER);
    *last_error() = cause;
}

static gemmd_status move_through_staging(struct transfer *transfer, const struct object *conn)
{
    TRY(caller_borrow((gemmd_conn){conn->handle}, false, &transfer->caller));

    gemmd_status status = move_chunks(transfer);
    if (status != GEMMD_OK)
        drain_queue(transfer);
    object_put(transfer->staging);
    return caller_return(transfer->caller, status);
}

static gemmd_status write_chunk(const struct transfer *transfer, struct object *buffer,
                                uint64_t chunk)
{
    Gemmd__Write write = GEMMD__WRITE__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct answer answer;

    write.buffer = buffer->handle;
    write.offset = transfer->offset + chunk * CHUNK_BYTES;
    write.data.data = (uint8_t *)transfer->data + chunk * CHUNK_BYTES;
    write.data.len = chunk_bytes(transfer, chunk);
    request.body_case = GEMMD__REQUEST__BODY_WRITE;
    request.write = &write;
    TRY(conn_call_about(buffer, &request, GEMMD__REPLY__BODY__NOT_SET, &answer));
    answer_clear(&answer);
    return GEMMD_OK;
}

static gemmd_status read_chunk(const struct transfer *transfer, struct object *buffer,
                               uint64_t chunk)
{
    Gemmd__Read read = GEMMD__READ__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct answer answer;

    read.buffer = buffer->handle;
    read.offset = transfer->offset + chunk * CHUNK_BYTES;
    read.bytes = chunk_bytes(transfer, chunk);
    request.body_case = GEMMD__REQUEST__BODY_READ;
    request.read = &read;
    TRY(conn_call_about(buffer, &request, GEMMD__REPLY__BODY_DATA, &answer));

    bool is_whole = answer.reply->data->data.len == read.bytes;
    if (is_whole)
        memcpy(transfer->data + chunk * CHUNK_BYTES, answer.reply->data->data.data, read.bytes);
    answer_clear(&answer);
    return is_whole ? GEMMD_OK : FAIL(GEMMD_PROTOCOL, "the daemon sent the wrong number of bytes");
}

static gemmd_status move_on_device(struct transfer *transfer, struct object *buffer)
{
    gemmd_status status = move_through_staging(transfer, buffer->owner);

    if (!is_shortage(status))
        return status;
    for (uint64_t chunk = 0; chunk < ceil_div(transfer->bytes, CHUNK_BYTES); chunk++)
        TRY((transfer->direction == TO_BUFFER ? write_chunk : read_chunk)(transfer, buffer, chunk));
    return GEMMD_OK;
}

static gemmd_status move(struct transfer *transfer, struct buffer *buffer)
{
    if (transfer->direction == TO_BUFFER && buffer->published_id)
        return FAIL(GEMMD_INVALID, "the buffer is published and so read-only");
    if (transfer->offset > buffer->bytes || transfer->bytes > buffer->bytes - transfer->offset)
        return FAIL(GEMMD_OUT_OF_BOUNDS,
                    "%" PRIu64 " bytes at offset %" PRIu64 " extend past the buffer's %" PRIu64,
                    transfer->bytes, transfer->offset, buffer->bytes);
    if (transfer->bytes == 0)
        return GEMMD_OK;
    if (!transfer->data)
        return FAIL(GEMMD_INVALID, "data must not be NULL");
    if (!buffer->data)
        return move_on_device(transfer, &buffer->object);

    char *inside = (char *)buffer->data + transfer->offset;
    if (transfer->direction == TO_BUFFER)
        memmove(inside, transfer->data, transfer->bytes);
    else
        memmove(transfer->data, inside, transfer->bytes);
    return GEMMD_OK;
}

static gemmd_status run_transfer(struct transfer transfer)
{
    struct object *object;

    TRY(object_get(&buffer_class, transfer.buffer.id, &object));

    gemmd_status status = move(&transfer, (struct buffer *)object);
    object_put(object);
    return status;
}

gemmd_status gemmd_buffer_write(gemmd_buffer buffer, uint64_t offset, const void *data,
                                uint64_t bytes)
{
    return run_transfer((struct transfer){TO_BUFFER, buffer, offset, bytes, .data = (char *)data});
}

gemmd_status gemmd_buffer_read(gemmd_buffer buffer, uint64_t offset, void *data, uint64_t bytes)
{
    return run_transfer((struct transfer){FROM_BUFFER, buffer, offset, bytes, .data = data});
}
