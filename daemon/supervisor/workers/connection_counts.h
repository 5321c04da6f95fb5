/* The count of each user's connections, whether the supervisor still has them or a worker does. */
#ifndef DAEMON_CONNECTION_COUNTS_H
#define DAEMON_CONNECTION_COUNTS_H

#include "daemon/supervisor/workers/worker_slot.h"

struct seat;

/* Whether the user may have one more than they have, not counting `besides`, which may be NULL. */
gemmd_status seats_check_room(uint32_t uid, const struct seat *besides, struct reason *why);

/* NULL if there is no memory. */
struct seat *seat_take(uint32_t uid);
void seat_free(struct seat *seat);

/* From now on it is freed by one of the next two. */
void seat_move(struct seat *seat, const struct post *post, uint64_t client);
void seats_forget_client(uint64_t client);
void seats_forget_worker(const struct post *post);

#endif
