#include "daemon/worker/mapping.h"

#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "daemon/tuning/tuner.h"
#include "daemon/worker/memory.h"
#include "daemon/worker/reaper.h"
#include "daemon/worker/worker.h"

/* A double holds this many exactly, as readers of JSON need. */
#define ID_BITS 53

/* Held across an import, so that two who open together cannot both map it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list mappings = {&mappings, &mappings};

static gemmd_status try_to_allocate(uint64_t bytes, struct allocation *allocation,
                                    struct reason *why)
{
    TRY(host_memory_charge(host_share(bytes), why));

    gemmd_status status = worker.device->ops->allocate(worker.device, bytes, allocation, why);
    host_memory_refund(host_share(bytes));
    return status;
}

gemmd_status mapping_allocate(uint64_t bytes, struct allocation *allocation, struct reason *why)
{
    gemmd_status status = try_to_allocate(allocation_bytes(bytes), allocation, why);

    if (status != GEMMD_NO_MEMORY)
        return status;
    reaper_catch_up();
    tuner_make_room();
    return try_to_allocate(allocation_bytes(bytes), allocation, why);
}

/* Random, so that no other worker and no later daemon gives it to other contents. */
static gemmd_status draw_id(uint64_t *id, struct reason *why)
{
    if (getrandom(id, sizeof *id, 0) != sizeof *id)
        return REFUSE(why, GEMMD_NO_MEMORY, "cannot draw an ID for the buffer: %m");
    *id = max_u64(*id >> (64 - ID_BITS), 1);
    return GEMMD_OK;
}

/* Needs the lock. */
static gemmd_status add_mapping(uint64_t id, const struct allocation *allocation,
                                struct mapping **mapping, struct reason *why)
{
    struct mapping *made = malloc(sizeof *made);

    if (!made)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another buffer");
    *made = (struct mapping){.id = id, .references = 1, .allocation = *allocation};
    made->allocation.fd = -1;
    list_append(&mappings, &made->node);
    *mapping = made;
    return GEMMD_OK;
}

static gemmd_status fill_and_add(const struct allocation *allocation, uint64_t address,
                                 uint64_t bytes, struct mapping **mapping, struct reason *why)
{
    uint64_t id;

    TRY(draw_id(&id, why));
    if (bytes)
        TRY(worker.device->ops->copy(worker.device, allocation->address, address, bytes, why));
    pthread_mutex_lock(&lock);

    gemmd_status status = add_mapping(id, allocation, mapping, why);
    pthread_mutex_unlock(&lock);
    return status;
}

gemmd_status mapping_of_copy(uint64_t address, uint64_t bytes, struct mapping **mapping, int *fd,
                             struct reason *why)
{
    struct allocation allocation;

    TRY(mapping_allocate(bytes, &allocation, why));

    gemmd_status status = fill_and_add(&allocation, address, bytes, mapping, why);
    if (status == GEMMD_OK) {
        *fd = allocation.fd;
        return GEMMD_OK;
    }
    close(allocation.fd);
    worker.device->ops->free(worker.device, &allocation);
    return status;
}

static gemmd_status find_or_import(uint64_t id, int fd, uint64_t bytes, struct mapping **mapping,
                                   struct reason *why)
{
    struct allocation allocation;

    LIST_FOR_EACH(node, &mappings) {
        struct mapping *found = CONTAINER_OF(node, struct mapping, node);

        if (found->id == id) {
            found->references++;
            *mapping = found;
            return GEMMD_OK;
        }
    }
    if (fd < 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon had no room for the buffer's descriptor");
    TRY(worker.device->ops->import(worker.device, fd, allocation_bytes(bytes), &allocation, why));

    gemmd_status status = add_mapping(id, &allocation, mapping, why);
    if (status != GEMMD_OK)
        worker.device->ops->free(worker.device, &allocation);
    return status;
}

gemmd_status mapping_import(uint64_t id, int fd, uint64_t bytes, struct mapping **mapping,
                            struct reason *why)
{
    pthread_mutex_lock(&lock);

    gemmd_status status = find_or_import(id, fd, bytes, mapping, why);
    pthread_mutex_unlock(&lock);
    return status;
}

void mapping_drop(struct mapping *mapping)
{
    pthread_mutex_lock(&lock);
    if (--mapping->references == 0) {
        list_remove(&mapping->node);
        worker.device->ops->free(worker.device, &mapping->allocation);
        free(mapping);
    }
    pthread_mutex_unlock(&lock);
}
