#include "daemon/supervisor/workers/connection_counts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "daemon/supervisor/supervisor.h"

#define SEAT_AT(at) CONTAINER_OF(at, struct seat, node)

struct seat {
    struct list node;
    uint32_t uid;
    const struct post *post; /* NULL while the supervisor has it */
    uint64_t client;
};

static struct list seats = {&seats, &seats};

/* A dying worker's clients come back long before its process is gone. */
static bool is_occupied(const struct seat *seat)
{
    return !seat->post || post_is_serving(seat->post);
}

gemmd_status seats_check_room(uint32_t uid, const struct seat *besides, struct reason *why)
{
    uint64_t count = 0;

    LIST_FOR_EACH(node, &seats)
        count +=
            SEAT_AT(node)->uid == uid && SEAT_AT(node) != besides && is_occupied(SEAT_AT(node));
    if (count < supervisor.config.connections_per_user)
        return GEMMD_OK;
    return REFUSE(why, GEMMD_LIMIT,
                  "user %u has %" PRIu64
                  " connections, and the daemon's connections_per_user is %" PRIu64,
                  uid, count, supervisor.config.connections_per_user);
}

struct seat *seat_take(uint32_t uid)
{
    struct seat *seat = calloc(1, sizeof *seat);

    if (seat) {
        seat->uid = uid;
        list_append(&seats, &seat->node);
    }
    return seat;
}

void seat_free(struct seat *seat)
{
    if (seat)
        list_remove(&seat->node);
    free(seat);
}

void seat_move(struct seat *seat, const struct post *post, uint64_t client)
{
    seat->post = post;
    seat->client = client;
}

void seats_forget_client(uint64_t client)
{
    LIST_FOR_EACH(node, &seats) {
        if (SEAT_AT(node)->client == client) {
            seat_free(SEAT_AT(node));
            return;
        }
    }
}

void seats_forget_worker(const struct post *post)
{
    LIST_FOR_EACH(node, &seats) {
        if (SEAT_AT(node)->post == post)
            seat_free(SEAT_AT(node));
    }
}
