/* The daemon's device buffers in the program's address space. */
#include <pthread.h>
#include <stdlib.h>

#include <gemmd/interop.h>

#include "client-lib/interop/runtime.h"

enum {
    HANDLE_DESCRIPTOR = 1,
    LOCATION_DEVICE = 1,
    READ_WRITE = 3
};

/* Of a buffer's whole allocation, which a driver maps no part of. */
struct mapping {
    struct mapping *next;
    const struct runtime *runtime;
    uint64_t memory, start, bytes, pointer;
    bool is_mapped;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mapping *mappings;

static void undo(struct mapping *mapping)
{
    const struct runtime *runtime = mapping->runtime;

    if (mapping->is_mapped)
        runtime->unmap(mapping->start, mapping->bytes);
    if (mapping->start)
        runtime->unreserve(mapping->start, mapping->bytes);
    if (mapping->memory)
        runtime->release(mapping->memory);
    free(mapping);
}

static gemmd_status map_descriptor(struct mapping *mapping, int fd)
{
    const struct runtime *runtime = mapping->runtime;
    struct device_access access = {LOCATION_DEVICE, 0, READ_WRITE};
    void *descriptor = runtime->imports_descriptor_by_value ? (void *)(intptr_t)fd : &fd;

    TRY(runtime_result(runtime, runtime->current_device(&access.ordinal),
                       "find this thread's current device"));
    TRY(runtime_result(runtime,
                       runtime->import_descriptor(&mapping->memory, descriptor, HANDLE_DESCRIPTOR),
                       "import the buffer, which must be on this thread's current device"));
    TRY(runtime_result(runtime, runtime->reserve(&mapping->start, mapping->bytes, 0, 0, 0),
                       "reserve addresses"));
    TRY(runtime_result(runtime, runtime->map(mapping->start, mapping->bytes, 0, mapping->memory, 0),
                       "map the buffer"));
    mapping->is_mapped = true;
    return runtime_result(runtime, runtime->allow(mapping->start, mapping->bytes, &access, 1),
                          "reach the buffer from this thread's current device");
}

gemmd_status gemmd_map(gemmd_buffer buffer, void **pointer)
{
    gemmd_buffer_memory memory = {sizeof memory};
    const struct runtime *runtime;

    REQUIRE(pointer);
    *pointer = NULL;
    TRY(gemmd_buffer_get_memory(buffer, &memory));
    TRY(runtime_for(memory.conn, &runtime));

    struct mapping *made = malloc(sizeof *made);
    if (!made)
        return FAIL(GEMMD_NO_MEMORY, "no memory for another mapping");
    *made = (struct mapping){.runtime = runtime, .bytes = memory.allocation_bytes};

    gemmd_status status = map_descriptor(made, memory.fd);
    if (status != GEMMD_OK) {
        undo(made);
        return status;
    }
    made->pointer = made->start + memory.offset;
    *pointer = (void *)made->pointer;
    pthread_mutex_lock(&lock);
    made->next = mappings;
    mappings = made;
    pthread_mutex_unlock(&lock);
    return GEMMD_OK;
}

gemmd_status gemmd_unmap(void *pointer)
{
    struct mapping **link = &mappings;

    pthread_mutex_lock(&lock);
    while (*link && (*link)->pointer != (uintptr_t)pointer)
        link = &(*link)->next;

    struct mapping *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&lock);
    if (!found)
        return FAIL(GEMMD_INVALID, "%p is not a pointer from gemmd_map()", pointer);
    undo(found);
    return GEMMD_OK;
}
