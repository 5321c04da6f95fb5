#include "daemon/worker/memory/mapping.h"

#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/tuning/tuner.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/memory/reaper.h"
#include "proto/publishing.h"

/* Held across an import, so that two who open together cannot both map it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *mappings; /* a tree, by ID, of all but the parts of packs */

static const union charge mapping_charge = {.mappings = 1, .objects = sizeof(struct mapping)};

gemmd_status mapping_allocate(struct payer payer, uint64_t bytes, struct allocation *allocation,
                              struct reason *why)
{
    gemmd_status status = budget_allocate(payer, allocation_bytes(bytes), allocation, why);

    if (status != GEMMD_NO_MEMORY && status != GEMMD_LIMIT)
        return status;
    reaper_catch_up();
    tuner_make_room();
    return budget_allocate(payer, allocation_bytes(bytes), allocation, why);
}

void mapping_stop_counting(struct payer payer, uint64_t bytes)
{
    budget_refund(payer.uid, GEMMD_DEVICE_BUFFER, allocation_bytes(bytes));
}

static void discard(struct payer payer, const struct allocation *allocation)
{
    close(allocation->fd);
    worker.device->ops->free(worker.device, allocation);
    mapping_stop_counting(payer, allocation->bytes);
}

gemmd_status mapping_check_room(struct payer payer, uint64_t bytes, struct reason *why)
{
    struct allocation allocation;

    TRY(mapping_allocate(payer, bytes, &allocation, why));
    discard(payer, &allocation);
    return GEMMD_OK;
}

static int compare_ids(const void *first, const void *second)
{
    const struct mapping *a = first, *b = second;

    return (a->id > b->id) - (a->id < b->id);
}

static gemmd_status no_memory(struct reason *why)
{
    return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another buffer");
}

/* Needs the lock. */
static gemmd_status add_mapping(struct account *account, uint64_t id,
                                const struct allocation *allocation, struct mapping **mapping,
                                struct reason *why)
{
    TRY(account_charge(account, &mapping_charge, why));

    struct mapping *made = malloc(sizeof *made);
    if (made) {
        *made = (struct mapping){
            .id = id, .references = 1, .allocation = *allocation, .account = account};
        made->allocation.fd = -1;
    }
    if (!made || !tsearch(made, &mappings, compare_ids)) {
        account_refund(account, &mapping_charge);
        free(made);
        return no_memory(why);
    }
    *mapping = made;
    return GEMMD_OK;
}

static gemmd_status fill_and_add(struct account *account, const struct allocation *allocation,
                                 uint64_t address, uint64_t bytes, struct mapping **mapping,
                                 struct reason *why)
{
    uint64_t id;

    TRY(draw_published_id(&id, why));
    if (bytes)
        TRY(worker.device->ops->copy(worker.device, allocation->address, address, bytes, why));
    pthread_mutex_lock(&lock);

    gemmd_status status = add_mapping(account, id, allocation, mapping, why);
    pthread_mutex_unlock(&lock);
    return status;
}

gemmd_status mapping_of_copy(const struct client *client, uint64_t address, uint64_t bytes,
                             struct mapping **mapping, int *fd, struct reason *why)
{
    struct payer payer = payer_of(client, GEMMD_DEVICE_BUFFER);
    struct allocation allocation;

    TRY(mapping_allocate(payer, bytes, &allocation, why));

    gemmd_status status =
        fill_and_add(client->user->account, &allocation, address, bytes, mapping, why);
    if (status == GEMMD_OK)
        *fd = allocation.fd;
    else
        discard(payer, &allocation);
    return status;
}

static gemmd_status find_or_import(struct account *account, uint64_t id, int fd, uint64_t bytes,
                                   struct mapping **mapping, struct reason *why)
{
    struct mapping **found = tfind(&(struct mapping){.id = id}, &mappings, compare_ids);
    struct allocation allocation;

    if (found) {
        (*found)->references++;
        *mapping = *found;
        return GEMMD_OK;
    }
    if (fd < 0)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon had no room for the buffer's descriptor");
    TRY(worker.device->ops->import(worker.device, fd, allocation_bytes(bytes), &allocation, why));

    gemmd_status status = add_mapping(account, id, &allocation, mapping, why);
    if (status != GEMMD_OK)
        worker.device->ops->free(worker.device, &allocation);
    return status;
}

gemmd_status mapping_import(struct account *account, uint64_t id, int fd, uint64_t bytes,
                            struct mapping **mapping, struct reason *why)
{
    pthread_mutex_lock(&lock);

    gemmd_status status = find_or_import(account, id, fd, bytes, mapping, why);
    pthread_mutex_unlock(&lock);
    return status;
}

gemmd_status mapping_narrow_to_part(struct mapping **mapping, uint64_t id, uint64_t offset,
                                    struct reason *why)
{
    struct mapping *pack = *mapping, *part = malloc(sizeof *part);

    if (!part) {
        mapping_drop(pack);
        return no_memory(why);
    }
    *part = (struct mapping){
        .id = id, .allocation = {.address = pack->allocation.address + offset}, .pack = pack};
    *mapping = part;
    return GEMMD_OK;
}

void mapping_drop(struct mapping *mapping)
{
    struct mapping *whole = mapping->pack ? mapping->pack : mapping;

    if (whole != mapping)
        free(mapping);
    pthread_mutex_lock(&lock);
    if (--whole->references == 0) {
        tdelete(whole, &mappings, compare_ids);
        worker.device->ops->free(worker.device, &whole->allocation);
        account_refund(whole->account, &mapping_charge);
        free(whole);
    }
    pthread_mutex_unlock(&lock);
}
