#include "daemon/supervisor/workers/connection_counts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "daemon/supervisor/config/state.h"

#define COUNTED_AT(at) CONTAINER_OF(at, struct counted_connection, node)

struct counted_connection {
    struct list node;
    uint32_t uid;
    const struct worker_slot *slot; /* NULL while the supervisor has it */
    uint64_t client;
};

static struct list all_counted = {&all_counted, &all_counted};

/* A dying worker's clients come back long before its process is gone. */
static bool is_live(const struct counted_connection *counted)
{
    return !counted->slot || worker_slot_is_serving(counted->slot);
}

gemmd_status connection_counts_check_room(uint32_t uid, const struct counted_connection *besides,
                                          struct reason *why)
{
    uint64_t count = 0;

    LIST_FOR_EACH(node, &all_counted)
        count += COUNTED_AT(node)->uid == uid && COUNTED_AT(node) != besides &&
                 is_live(COUNTED_AT(node));
    if (count < supervisor.config.connections_per_user)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_LIMIT,
                  "user %u has %" PRIu64
                  " connections, and the daemon's connections_per_user is %" PRIu64,
                  uid, count, supervisor.config.connections_per_user);
}

struct counted_connection *connection_counts_add(uint32_t uid)
{
    struct counted_connection *counted = calloc(1, sizeof *counted);

    if (counted) {
        counted->uid = uid;
        list_append(&all_counted, &counted->node);
    }
    return counted;
}

void connection_counts_remove(struct counted_connection *counted)
{
    if (counted)
        list_remove(&counted->node);
    free(counted);
}

void connection_counts_hand_over(struct counted_connection *counted, const struct worker_slot *slot,
                                 uint64_t client)
{
    counted->slot = slot;
    counted->client = client;
}

void connection_counts_forget_client(uint64_t client)
{
    LIST_FOR_EACH(node, &all_counted) {
        if (COUNTED_AT(node)->client == client) {
            connection_counts_remove(COUNTED_AT(node));
            return;
        }
    }
}

void connection_counts_forget_worker(const struct worker_slot *slot)
{
    LIST_FOR_EACH(node, &all_counted) {
        if (COUNTED_AT(node)->slot == slot)
            connection_counts_remove(COUNTED_AT(node));
    }
}
