/* The daemon's device buffers in the program's address space. */
#include <pthread.h>
#include <stdlib.h>

#include <gemmd/interop.h>

#include "client-lib/interop/program_runtime.h"

/* A range of addresses, and the buffer's whole allocation in it, since a driver maps no part of
 * one.
 *
 * A range is never given back, only used again. HIP remembers a freed range until each copy that
 * touched it has been waited for, and would mistake the next one at that address for it. */
struct mapping {
    struct mapping *next;
    const struct runtime *runtime;
    uint64_t start, range_bytes;
    uint64_t handle; /* the runtime's, for the imported memory */
    uint64_t bytes, pointer;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mapping *mappings, *unused_ranges;

static void push_mapping(struct mapping **list, struct mapping *mapping)
{
    pthread_mutex_lock(&lock);
    mapping->next = *list;
    *list = mapping;
    pthread_mutex_unlock(&lock);
}

static bool has_same_pointer(const struct mapping *a, const struct mapping *b)
{
    return a->pointer == b->pointer;
}

static bool has_same_range_size(const struct mapping *a, const struct mapping *b)
{
    return a->runtime == b->runtime && a->range_bytes == b->range_bytes;
}

static struct mapping *take_mapping(struct mapping **link, const struct mapping *wanted,
                                    bool (*matches)(const struct mapping *, const struct mapping *))
{
    pthread_mutex_lock(&lock);
    while (*link && !matches(*link, wanted))
        link = &(*link)->next;

    struct mapping *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&lock);
    return found;
}

/* Sizes are powers of two, so that a few spare ranges serve every buffer. */
static gemmd_status find_range(const struct runtime *runtime, uint64_t bytes,
                               struct mapping **mapping)
{
    struct mapping wanted = {.runtime = runtime, .range_bytes = 1};

    while (wanted.range_bytes < bytes)
        wanted.range_bytes *= 2;
    if ((*mapping = take_mapping(&unused_ranges, &wanted, has_same_range_size)))
        return GEMMD_OK;
    if (!(*mapping = malloc(sizeof **mapping)))
        return FAIL(GEMMD_NO_MEMORY, "no memory for another mapping");

    gemmd_status status =
        call_result(runtime, runtime->address_reserve(&wanted.start, wanted.range_bytes, 0, 0, 0),
                    "reserve addresses");
    **mapping = wanted;
    if (status != GEMMD_OK)
        free(*mapping);
    return status;
}

static void unmap_and_release(const struct mapping *mapping)
{
    mapping->runtime->memory_unmap_and_release(mapping->start, mapping->bytes, mapping->handle,
                                               true);
}

static gemmd_status map_descriptor(struct mapping *mapping, int fd)
{
    const struct runtime *runtime = mapping->runtime;
    struct gpu_access access = {{GPU_LOCATION_DEVICE, 0}, GPU_ACCESS_READ_WRITE};

    TRY(call_result(runtime, runtime->current_device(&access.location.ordinal),
                    "find this thread's current device"));
    TRY(call_result(runtime, runtime->memory_import(&mapping->handle, fd),
                    "import the buffer, which must be on this thread's current device"));

    int error = runtime->memory_map(mapping->start, mapping->bytes, mapping->handle);
    if (error) {
        runtime->memory_release(mapping->handle);
        return call_result(runtime, error, "map the buffer");
    }
    error = runtime->memory_set_access(mapping->start, mapping->bytes, &access, 1);
    if (error)
        unmap_and_release(mapping);
    return call_result(runtime, error, "reach the buffer from this thread's current device");
}

gemmd_status gemmd_map(gemmd_buffer buffer, void **pointer)
{
    gemmd_buffer_memory memory = {sizeof memory};
    const struct runtime *runtime;
    struct mapping *mapping;

    REQUIRE(pointer);
    *pointer = NULL;
    TRY(gemmd_buffer_get_memory(buffer, &memory));
    TRY(program_runtime_for(memory.conn, &runtime));
    TRY(find_range(runtime, memory.allocation_bytes, &mapping));
    mapping->bytes = memory.allocation_bytes;
    mapping->pointer = mapping->start + memory.offset;

    gemmd_status status = map_descriptor(mapping, memory.fd);
    if (status == GEMMD_OK)
        *pointer = (void *)mapping->pointer;
    push_mapping(status == GEMMD_OK ? &mappings : &unused_ranges, mapping);
    return status;
}

gemmd_status gemmd_unmap(void *pointer)
{
    struct mapping *found =
        take_mapping(&mappings, &(struct mapping){.pointer = (uintptr_t)pointer}, has_same_pointer);

    if (!found)
        return FAIL(GEMMD_INVALID, "%p is not a pointer from gemmd_map()", pointer);
    unmap_and_release(found);
    push_mapping(&unused_ranges, found);
    return GEMMD_OK;
}
