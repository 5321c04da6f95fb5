#include "daemon/worker/memory/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/worker/client/state.h"
#include "daemon/worker/memory/holding.h"

/* Pieces up to a quarter of a slab share one, so that each does not cost a page and a descriptor.
 */
#define SLAB_BYTES ALLOCATION_GRAIN
#define LARGEST_SHARED_PIECE (SLAB_BYTES / 4)
#define UNIT_BYTES 256
#define SLAB_UNITS (SLAB_BYTES / UNIT_BYTES)

struct slab {
    struct list node; /* on its client's list, if it is shared */
    struct allocation allocation;
    struct holding holding;
    uint64_t id;
    unsigned piece_count;
    uint64_t free_units;
    bool unit_taken[]; /* if it is shared */
};

static gemmd_status import(struct client *client, struct slab *slab, int fd, struct reason *why)
{
    TRY(holding_begin(client, &slab->holding, true, why));

    gemmd_status status = worker.device->ops->import(
        worker.device, fd, slab->holding.charge.device_memory, &slab->allocation, why);
    if (status != GEMMD_OK)
        holding_cancel(client, &slab->holding);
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
    made->holding = (struct holding){GEMMD_DEVICE_BUFFER,
                                     {.device_memory = bytes,
                                      .descriptors = shared,
                                      .open_files = shared,
                                      .mappings = 1,
                                      .objects = own_bytes}};

    gemmd_status status = old_fd < 0
                              ? holding_allocate(client, &made->holding, &made->allocation, why)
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
    holding_end(client, &slab->holding);
    worker.counters->device_bytes -= slab->allocation.bytes;
    free(slab);
}

static bool is_shared(const struct piece *piece)
{
    return piece->bytes <= LARGEST_SHARED_PIECE;
}

static void place_piece(struct slab *slab, uint64_t offset, struct piece *piece)
{
    *piece =
        (struct piece){slab, slab->id, offset, slab->allocation.address + offset, piece->bytes};
    slab->piece_count++;
    if (is_shared(piece)) {
        memset(slab->unit_taken + offset / UNIT_BYTES, true, piece->bytes / UNIT_BYTES);
        slab->free_units -= piece->bytes / UNIT_BYTES;
    }
}

static bool cut_from(struct slab *slab, struct piece *piece)
{
    uint64_t wanted = piece->bytes / UNIT_BYTES, run = 0;

    for (uint64_t unit = 0; slab->free_units >= wanted && unit < SLAB_UNITS; unit++) {
        run = slab->unit_taken[unit] ? 0 : run + 1;
        if (run == wanted) {
            place_piece(slab, (unit + 1 - wanted) * UNIT_BYTES, piece);
            return true;
        }
    }
    return false;
}

static bool cut_from_any(struct client *client, struct piece *piece)
{
    bool found = false;

    pthread_mutex_lock(&client->lock);
    for (struct list *node = client->slabs.previous; !found && node != &client->slabs;
         node = node->previous)
        found = cut_from(CONTAINER_OF(node, struct slab, node), piece);
    pthread_mutex_unlock(&client->lock);
    return found;
}

static gemmd_status cut_from_new(struct client *client, struct piece *piece, struct reason *why)
{
    struct slab *slab;

    TRY(create_slab(client, round_up(piece->bytes, ALLOCATION_GRAIN), is_shared(piece), -1, &slab,
                    why));
    pthread_mutex_lock(&client->lock);
    slab->id = ++client->allocation_count;
    place_piece(slab, 0, piece);
    if (is_shared(piece))
        list_append(&client->slabs, &slab->node);
    pthread_mutex_unlock(&client->lock);
    return GEMMD_OK;
}

/* Only a shared slab will be asked for its descriptor again. */
static gemmd_status hand_out_descriptor(const struct piece *piece, int *fd, struct reason *why)
{
    int *own = &piece->slab->allocation.fd;

    *fd = is_shared(piece) ? fcntl(*own, F_DUPFD_CLOEXEC, 0) : *own;
    if (!is_shared(piece))
        *own = -1;
    return *fd >= 0 ? GEMMD_OK : REFUSE(why, GEMMD_NO_MEMORY, "cannot copy a descriptor: %m");
}

gemmd_status piece_take(struct client *client, uint64_t bytes, struct piece *piece, int *fd,
                        struct reason *why)
{
    gemmd_status status = GEMMD_OK;

    *piece = (struct piece){.bytes = round_up(max_u64(bytes, 1), UNIT_BYTES)};
    if (is_shared(piece) && cut_from_any(client, piece))
        status = worker.device->ops->zero(worker.device, piece->address, piece->bytes, why);
    else
        TRY(cut_from_new(client, piece, why));
    if (status == GEMMD_OK)
        status = hand_out_descriptor(piece, fd, why);
    if (status != GEMMD_OK)
        piece_give_back(client, piece);
    return status;
}

/* GEMMD_PENDING if the client has no such slab yet. */
static gemmd_status place_in_known(struct client *client, struct piece *piece, struct reason *why)
{
    LIST_FOR_EACH(node, &client->slabs) {
        struct slab *slab = CONTAINER_OF(node, struct slab, node);

        if (slab->id != piece->allocation_id)
            continue;
        if (memchr(slab->unit_taken + piece->offset / UNIT_BYTES, true, piece->bytes / UNIT_BYTES))
            return REFUSE(why, GEMMD_INVALID, "another buffer has that place in the allocation");
        place_piece(slab, piece->offset, piece);
        return GEMMD_OK;
    }
    return GEMMD_PENDING;
}

static gemmd_status place_in_imported(struct client *client, struct piece *piece, int *fd,
                                      struct reason *why)
{
    struct slab *slab;

    TRY(create_slab(client, round_up(piece->bytes, ALLOCATION_GRAIN), is_shared(piece), *fd, &slab,
                    why));
    pthread_mutex_lock(&client->lock);
    slab->id = piece->allocation_id;
    client->allocation_count = max_u64(client->allocation_count, slab->id);
    place_piece(slab, piece->offset, piece);
    if (is_shared(piece)) {
        slab->allocation.fd = *fd;
        *fd = -1;
        list_append(&client->slabs, &slab->node);
    }
    pthread_mutex_unlock(&client->lock);
    return GEMMD_OK;
}

gemmd_status piece_restore(struct client *client, uint64_t bytes, struct piece *piece, int *fd,
                           struct reason *why)
{
    gemmd_status status = GEMMD_PENDING;

    piece->bytes = round_up(max_u64(bytes, 1), UNIT_BYTES);
    if (piece->offset % UNIT_BYTES ||
        piece->offset > (is_shared(piece) ? SLAB_BYTES - piece->bytes : 0))
        return REFUSE(why, GEMMD_INVALID,
                      "no buffer of %" PRIu64 " bytes is ever at offset %" PRIu64, bytes,
                      piece->offset);
    pthread_mutex_lock(&client->lock);
    if (is_shared(piece))
        status = place_in_known(client, piece, why);
    pthread_mutex_unlock(&client->lock);
    return status == GEMMD_PENDING ? place_in_imported(client, piece, fd, why) : status;
}

void piece_give_back(struct client *client, const struct piece *piece)
{
    struct slab *slab = piece->slab;

    pthread_mutex_lock(&client->lock);
    if (is_shared(piece)) {
        memset(slab->unit_taken + piece->offset / UNIT_BYTES, false, piece->bytes / UNIT_BYTES);
        slab->free_units += piece->bytes / UNIT_BYTES;
    }

    bool unused = --slab->piece_count == 0;
    if (unused)
        list_remove(&slab->node);
    pthread_mutex_unlock(&client->lock);
    if (unused)
        destroy_slab(client, slab);
}
