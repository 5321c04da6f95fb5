#include "client-lib/src/buffer.h"

#include <stdlib.h>
#include <sys/mman.h>

#include <gemmd/foreign.h>

#include "client-lib/src/conn.h"
#include "client-lib/src/error.h"
#include "client-lib/src/owned_fds.h"
#include "proto/shared_memory.h"
#include "proto/util.h"

/* The descriptor of a device allocation, which keeps its contents alive whatever becomes of the
 * worker. Small buffers share one. */
struct held_allocation {
    struct held_allocation *next;
    uint64_t id, bytes;
    int fd;
    unsigned buffer_count;
};

static gemmd_status hold_allocation(struct buffer *buffer, struct answer *answer)
{
    struct conn *conn = conn_of(&buffer->object);
    const Gemmd__BufferCreated *created = answer->reply->buffer_created;
    uint64_t id = created->allocation;
    struct held_allocation *held;

    if (answer->frame.fd_count != 1)
        return FAIL(GEMMD_NO_MEMORY, "no room for the buffer's descriptor; raise ulimit -n");
    pthread_mutex_lock(&conn->lock);
    for (held = conn->allocations; held && held->id != id; held = held->next)
        ;
    if (!held && (held = malloc(sizeof *held))) {
        *held = (struct held_allocation){conn->allocations, id, created->allocation_bytes,
                                         answer->frame.fds[0], 0};
        answer->frame.fds[0] = -1;
        conn->allocations = held;
    }
    if (held)
        held->buffer_count++;
    pthread_mutex_unlock(&conn->lock);
    buffer->allocation = held;
    buffer->offset = created->offset;
    return held ? GEMMD_OK : FAIL(GEMMD_NO_MEMORY, "no memory for another buffer");
}

static void drop_allocation(struct conn *conn, struct held_allocation *held)
{
    struct held_allocation **link = &conn->allocations;

    pthread_mutex_lock(&conn->lock);
    if (--held->buffer_count == 0) {
        while (*link != held)
            link = &(*link)->next;
        *link = held->next;
        owned_fds_close(held->fd);
        free(held);
    }
    pthread_mutex_unlock(&conn->lock);
}

/* Nothing can be mapped with no bytes, yet an empty buffer is useful for empty problems. */
static uint64_t mapped_bytes(const struct buffer *buffer)
{
    return max_u64(buffer->bytes, 1);
}

static void finalise_buffer(struct object *object)
{
    struct buffer *buffer = (struct buffer *)object;

    if (buffer->data)
        munmap(buffer->data, mapped_bytes(buffer));
    if (buffer->allocation)
        drop_allocation(conn_of(object), buffer->allocation);
}

const struct object_class buffer_class = {"buffer", sizeof(struct buffer), finalise_buffer};

static gemmd_status create_in_daemon(struct buffer *buffer, gemmd_buffer_kind kind, int fd)
{
    Gemmd__CreateBuffer create = GEMMD__CREATE_BUFFER__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct answer answer;

    create.handle = buffer->object.handle;
    create.kind = kind;
    create.bytes = buffer->bytes;
    create.want_descriptor = kind == GEMMD_DEVICE_BUFFER;
    request.body_case = GEMMD__REQUEST__BODY_CREATE_BUFFER;
    request.create_buffer = &create;
    TRY(link_call(&conn_of(&buffer->object)->link, &request, fd, GEMMD__REPLY__BODY_BUFFER_CREATED,
                  &answer));

    gemmd_status status = create.want_descriptor ? hold_allocation(buffer, &answer) : GEMMD_OK;
    answer_clear(&answer);
    if (status != GEMMD_OK)
        conn_retract_object(&buffer->object);
    return status;
}

static gemmd_status create_host_buffer(struct buffer *buffer)
{
    int fd = -1;

    owned_fds_lock();

    gemmd_status status =
        shared_memory_create("gemmd-buffer", mapped_bytes(buffer), &fd, last_error());
    owned_fds_add(fd);
    owned_fds_unlock();
    if (status == GEMMD_OK)
        status = shared_memory_map(fd, mapped_bytes(buffer), &buffer->data, last_error());
    if (status == GEMMD_OK)
        status = create_in_daemon(buffer, GEMMD_HOST_BUFFER, fd);
    owned_fds_close(fd);
    return status;
}

gemmd_status gemmd_buffer_create(gemmd_conn conn, gemmd_buffer_kind kind, uint64_t bytes,
                                 gemmd_buffer *buffer)
{
    struct object *object;

    REQUIRE(buffer);
    buffer->id = 0;
    TRY(conn_create_object(conn, &buffer_class, &object));

    struct buffer *made = (struct buffer *)object;
    made->bytes = bytes;

    gemmd_status status =
        kind == GEMMD_HOST_BUFFER ? create_host_buffer(made) : create_in_daemon(made, kind, -1);
    return conn_finish_object(object, status, &buffer->id);
}

gemmd_status gemmd_buffer_import(gemmd_conn conn, const void *ipc_handle, size_t ipc_handle_bytes,
                                 uint64_t offset, uint64_t bytes, gemmd_buffer *buffer)
{
    Gemmd__ImportBuffer import = GEMMD__IMPORT_BUFFER__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct object *object;
    struct answer answer;

    REQUIRE(buffer);
    buffer->id = 0;
    REQUIRE(ipc_handle);
    TRY(conn_create_object(conn, &buffer_class, &object));
    ((struct buffer *)object)->bytes = bytes;
    ((struct buffer *)object)->is_imported = true;
    import.handle = object->handle;
    import.ipc_handle = (ProtobufCBinaryData){ipc_handle_bytes, (uint8_t *)ipc_handle};
    import.offset = offset;
    import.bytes = bytes;
    request.body_case = GEMMD__REQUEST__BODY_IMPORT_BUFFER;
    request.import_buffer = &import;

    gemmd_status status =
        link_call(&conn_of(object)->link, &request, -1, GEMMD__REPLY__BODY_BUFFER_CREATED, &answer);
    if (status == GEMMD_OK)
        answer_clear(&answer);
    return conn_finish_object(object, status, &buffer->id);
}

gemmd_status gemmd_buffer_destroy(gemmd_buffer buffer)
{
    return conn_destroy_object(&buffer_class, buffer.id);
}

gemmd_status gemmd_buffer_data(gemmd_buffer buffer, void **data)
{
    struct object *object;

    REQUIRE(data);
    TRY(object_get(&buffer_class, buffer.id, &object));
    *data = ((struct buffer *)object)->data;
    object_put(object);
    if (!*data)
        return FAIL(GEMMD_INVALID, "a device buffer has no address in this process; use "
                                   "gemmd_buffer_read() and gemmd_buffer_write()");
    return GEMMD_OK;
}

static gemmd_buffer_kind kind_of(const struct buffer *buffer)
{
    if (buffer->is_imported)
        return GEMMD_IMPORTED_BUFFER;
    return buffer->data ? GEMMD_HOST_BUFFER : GEMMD_DEVICE_BUFFER;
}

gemmd_status gemmd_buffer_get_info(gemmd_buffer buffer, gemmd_buffer_info *info)
{
    struct object *object;

    REQUIRE(info);
    TRY(object_get(&buffer_class, buffer.id, &object));

    const struct buffer *found = (struct buffer *)object;
    gemmd_buffer_info ours = {
        .kind = kind_of(found), .bytes = found->bytes, .published_id = found->published_id};
    COPY_TEXT(ours.description, found->description);
    object_put(object);
    return export_struct("gemmd_buffer_info", &ours, sizeof ours, info);
}

gemmd_status gemmd_buffer_get_memory(gemmd_buffer buffer, gemmd_buffer_memory *memory)
{
    gemmd_buffer_memory ours = {.fd = -1};
    struct object *object;

    REQUIRE(memory);
    TRY(object_get(&buffer_class, buffer.id, &object));

    const struct buffer *found = (struct buffer *)object;
    if (found->allocation)
        ours = (gemmd_buffer_memory){0,
                                     found->allocation->fd,
                                     found->allocation->bytes,
                                     found->offset,
                                     {object->owner->handle}};
    object_put(object);
    if (ours.fd < 0)
        return FAIL(GEMMD_INVALID, "only a device buffer that is not published can be mapped");
    return export_struct("gemmd_buffer_memory", &ours, sizeof ours, memory);
}
