/* The supervisor's part in users' limits. It tells workers each client's limits, and it charges
 * users for what it keeps on their behalf. */
#ifndef DAEMON_USER_LIMITS_H
#define DAEMON_USER_LIMITS_H

#include "daemon/base/account.h"
#include "daemon/supervisor/clients/access.h"

/* Sets the capacities and creates the memory table. Call it before any worker starts. */
gemmd_status limits_open(struct reason *why);

/* Fills in the limits of the connection's user. */
void limits_fill_in(Control__NewClient *new_client);

/* Whether the user must leave others room in a device's memory. */
bool limits_device_memory_is_auto(const struct credentials *who);

/* These charge for the supervisor's own resources. Adding cannot fail, since what an earlier daemon
 * left must be taken over whatever the limits. So check first for anything new. */
gemmd_status limits_check(uint32_t uid, union charge charge, struct reason *why);
void limits_add(uint32_t uid, union charge charge);
void limits_remove(uint32_t uid, union charge charge);

/* A device's copy of published memory, and its descriptor, are charged to its owner. The worker
 * that made the memory has checked that there is room for it, so the first checks only the
 * descriptors. */
gemmd_status limits_check_copies(uint32_t uid, uint64_t count, struct reason *why);
void limits_add_copy(uint32_t uid, unsigned device, uint64_t bytes);
void limits_remove_copy(uint32_t uid, unsigned device, uint64_t bytes);

#endif
