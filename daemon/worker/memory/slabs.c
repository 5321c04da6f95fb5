#include "daemon/worker/memory/slabs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/worker/client/state.h"
#include "daemon/worker/memory/charged_memory.h"

/* Suballocations up to a quarter of a slab share one, so that each does not cost a page and a
 * descriptor. */
#define SLAB_BYTES ALLOCATION_GRAIN
#define MAX_SHARED_SUBALLOCATION_BYTES (SLAB_BYTES / 4)
#define UNIT_BYTES 256
#define SLAB_UNITS (SLAB_BYTES / UNIT_BYTES)

struct slab {
    struct list node; /* on its client's list, if it is shared */
    struct allocation allocation;
    struct charged_memory charged;
    uint64_t id;
    unsigned suballocation_count;
    uint64_t free_units;
    bool unit_taken[]; /* if it is shared */
};

static gemmd_status import(struct client *client, struct slab *slab, int fd, struct reason *why)
{
    TRY(charged_memory_begin(client, &slab->charged, true, why));

    gemmd_status status = worker.device->ops->import(
        worker.device, fd, slab->charged.charge.device_memory, &slab->allocation, why);
    if (status != GEMMD_OK)
        charged_memory_cancel(client, &slab->charged);
    return status;
}

/* A new one, unless `old_fd` is the descriptor of an earlier worker's. */
static gemmd_status create_slab(struct client *client, uint64_t bytes, bool shared, int old_fd,
                                struct slab **slab, struct reason *why)
{
    size_t own_bytes = sizeof(struct slab) + (shared ? SLAB_UNITS : 0);
    struct slab *made = calloc(1, own_bytes);

    if (!made)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another buffer");
    made->charged = (struct charged_memory){GEMMD_DEVICE_BUFFER,
                                            {.device_memory = bytes,
                                             .descriptors = shared,
                                             .open_files = shared,
                                             .mappings = 1,
                                             .objects = own_bytes}};

    gemmd_status status =
        old_fd < 0 ? charged_memory_allocate(client, &made->charged, &made->allocation, why)
                   : import(client, made, old_fd, why);
    if (status != GEMMD_OK) {
        free(made);
        return status;
    }
    list_init(&made->node);
    made->free_units = shared ? SLAB_UNITS : 0;
    worker.counters->device_bytes += bytes;
    *slab = made;
    return GEMMD_OK;
}

static void destroy_slab(struct client *client, struct slab *slab)
{
    if (slab->allocation.fd >= 0)
        close(slab->allocation.fd);
    worker.device->ops->free(worker.device, &slab->allocation);
    charged_memory_end(client, &slab->charged);
    worker.counters->device_bytes -= slab->allocation.bytes;
    free(slab);
}

static bool is_shared(const struct suballocation *suballocation)
{
    return suballocation->bytes <= MAX_SHARED_SUBALLOCATION_BYTES;
}

static void place_suballocation(struct slab *slab, uint64_t offset,
                                struct suballocation *suballocation)
{
    *suballocation = (struct suballocation){
        slab, slab->id, offset, slab->allocation.address + offset, suballocation->bytes};
    slab->suballocation_count++;
    if (is_shared(suballocation)) {
        memset(slab->unit_taken + offset / UNIT_BYTES, true, suballocation->bytes / UNIT_BYTES);
        slab->free_units -= suballocation->bytes / UNIT_BYTES;
    }
}

static bool suballocate_from(struct slab *slab, struct suballocation *suballocation)
{
    uint64_t wanted = suballocation->bytes / UNIT_BYTES, run = 0;

    for (uint64_t unit = 0; slab->free_units >= wanted && unit < SLAB_UNITS; unit++) {
        run = slab->unit_taken[unit] ? 0 : run + 1;
        if (run == wanted) {
            place_suballocation(slab, (unit + 1 - wanted) * UNIT_BYTES, suballocation);
            return true;
        }
    }
    return false;
}

static bool suballocate_from_any_slab(struct client *client, struct suballocation *suballocation)
{
    bool found = false;

    pthread_mutex_lock(&client->lock);
    for (struct list *node = client->slabs.previous; !found && node != &client->slabs;
         node = node->previous)
        found = suballocate_from(CONTAINER_OF(node, struct slab, node), suballocation);
    pthread_mutex_unlock(&client->lock);
    return found;
}

static gemmd_status suballocate_from_new_slab(struct client *client,
                                              struct suballocation *suballocation,
                                              struct reason *why)
{
    struct slab *slab;

    TRY(create_slab(client, round_up(suballocation->bytes, ALLOCATION_GRAIN),
                    is_shared(suballocation), -1, &slab, why));
    pthread_mutex_lock(&client->lock);
    slab->id = ++client->allocation_count;
    place_suballocation(slab, 0, suballocation);
    if (is_shared(suballocation))
        list_append(&client->slabs, &slab->node);
    pthread_mutex_unlock(&client->lock);
    return GEMMD_OK;
}

/* Only a shared slab will be asked for its descriptor again. */
static gemmd_status hand_out_descriptor(const struct suballocation *suballocation, int *fd,
                                        struct reason *why)
{
    int *own = &suballocation->slab->allocation.fd;

    *fd = is_shared(suballocation) ? fcntl(*own, F_DUPFD_CLOEXEC, 0) : *own;
    if (!is_shared(suballocation))
        *own = -1;
    return *fd >= 0 ? GEMMD_OK : REFUSE(why, GEMMD_NO_MEMORY, "cannot copy a descriptor: %m");
}

gemmd_status suballocation_create(struct client *client, uint64_t bytes,
                                  struct suballocation *suballocation, int *fd, struct reason *why)
{
    gemmd_status status = GEMMD_OK;

    *suballocation = (struct suballocation){.bytes = round_up(max_u64(bytes, 1), UNIT_BYTES)};
    if (is_shared(suballocation) && suballocate_from_any_slab(client, suballocation))
        status = worker.device->ops->zero(worker.device, suballocation->address,
                                          suballocation->bytes, why);
    else
        TRY(suballocate_from_new_slab(client, suballocation, why));
    if (status == GEMMD_OK)
        status = hand_out_descriptor(suballocation, fd, why);
    if (status != GEMMD_OK)
        suballocation_free(client, suballocation);
    return status;
}

/* GEMMD_PENDING if the client has no such slab yet. */
static gemmd_status restore_in_known_slab(struct client *client,
                                          struct suballocation *suballocation, struct reason *why)
{
    LIST_FOR_EACH(node, &client->slabs) {
        struct slab *slab = CONTAINER_OF(node, struct slab, node);

        if (slab->id != suballocation->allocation_id)
            continue;
        if (memchr(slab->unit_taken + suballocation->offset / UNIT_BYTES, true,
                   suballocation->bytes / UNIT_BYTES))
            return REFUSE(why, GEMMD_INVALID, "another buffer has that place in the allocation");
        place_suballocation(slab, suballocation->offset, suballocation);
        return GEMMD_OK;
    }
    return GEMMD_PENDING;
}

static gemmd_status restore_in_imported_slab(struct client *client,
                                             struct suballocation *suballocation, int *fd,
                                             struct reason *why)
{
    struct slab *slab;

    TRY(create_slab(client, round_up(suballocation->bytes, ALLOCATION_GRAIN),
                    is_shared(suballocation), *fd, &slab, why));
    pthread_mutex_lock(&client->lock);
    slab->id = suballocation->allocation_id;
    client->allocation_count = max_u64(client->allocation_count, slab->id);
    place_suballocation(slab, suballocation->offset, suballocation);
    if (is_shared(suballocation)) {
        slab->allocation.fd = *fd;
        *fd = -1;
        list_append(&client->slabs, &slab->node);
    }
    pthread_mutex_unlock(&client->lock);
    return GEMMD_OK;
}

gemmd_status suballocation_restore(struct client *client, uint64_t bytes,
                                   struct suballocation *suballocation, int *fd, struct reason *why)
{
    gemmd_status status = GEMMD_PENDING;

    suballocation->bytes = round_up(max_u64(bytes, 1), UNIT_BYTES);
    if (suballocation->offset % UNIT_BYTES ||
        suballocation->offset > (is_shared(suballocation) ? SLAB_BYTES - suballocation->bytes : 0))
        return REFUSE(why, GEMMD_INVALID,
                      "no buffer of %" PRIu64 " bytes is ever at offset %" PRIu64, bytes,
                      suballocation->offset);
    pthread_mutex_lock(&client->lock);
    if (is_shared(suballocation))
        status = restore_in_known_slab(client, suballocation, why);
    pthread_mutex_unlock(&client->lock);
    return status == GEMMD_PENDING ? restore_in_imported_slab(client, suballocation, fd, why)
                                   : status;
}

void suballocation_free(struct client *client, const struct suballocation *suballocation)
{
    struct slab *slab = suballocation->slab;

    pthread_mutex_lock(&client->lock);
    if (is_shared(suballocation)) {
        memset(slab->unit_taken + suballocation->offset / UNIT_BYTES, false,
               suballocation->bytes / UNIT_BYTES);
        slab->free_units += suballocation->bytes / UNIT_BYTES;
    }

    bool unused = --slab->suballocation_count == 0;
    if (unused)
        list_remove(&slab->node);
    pthread_mutex_unlock(&client->lock);
    if (unused)
        destroy_slab(client, slab);
}
