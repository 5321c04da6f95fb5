/* Counts each user's connections against connections_per_user, whether the supervisor still has
 * them or has handed them to a worker. */
#ifndef DAEMON_CONNECTION_COUNTS_H
#define DAEMON_CONNECTION_COUNTS_H

#include "daemon/supervisor/workers/worker_slot.h"

struct counted_connection;

/* Whether the user may have one more than they have, not counting `besides`, which may be NULL. */
gemmd_status connection_counts_check_room(uint32_t uid, const struct counted_connection *besides,
                                          struct reason *why);

/* NULL if there is no memory. */
struct counted_connection *connection_counts_add(uint32_t uid);
void connection_counts_remove(struct counted_connection *counted);

/* A worker now has the connection, and one of the two functions below will remove it. */
void connection_counts_hand_over(struct counted_connection *counted, const struct worker_slot *slot,
                                 uint64_t client);
void connection_counts_forget_client(uint64_t client);
void connection_counts_forget_worker(const struct worker_slot *slot);

#endif
