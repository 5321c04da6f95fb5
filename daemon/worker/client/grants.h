/* A record of the memory that each user has been granted, in a file that outlives the worker.
 *
 * Clients keep their memory when a worker ends, and the next must take it back whatever the limits
 * then allow. But a client can call any descriptor a restored one. So a user may bring back, beyond
 * the limits, only as much as the record says that they had. Any thread may call these. */
#ifndef DAEMON_GRANTS_H
#define DAEMON_GRANTS_H

#include <stdbool.h>

#include "proto/base/reason.h"

struct grant {
    uint64_t device_bytes, host_bytes, allocations;
};

/* One user's. */
struct grants {
    struct grant total;      /* all that the user has been granted and has not freed */
    struct grant unrestored; /* granted by an earlier worker, and not yet brought back */
    struct grant inherited;  /* what the file said when this worker started */
    unsigned entry_number;   /* in the file, from 1; 0: none yet */
};

struct user;

/* Takes the descriptor, and reads what earlier workers recorded since the machine started. */
gemmd_status grants_open(int fd, struct reason *why);

void grants_add(struct user *user, struct grant grant);

/* A client brings back memory. False, with nothing changed, if less than this is unrestored. */
bool grants_restore(struct user *user, struct grant grant);

/* The worker has let go of it. If the client has not, it counts as unrestored again. */
void grants_end(struct user *user, struct grant grant, bool client_keeps_it);

/* The worker is stopping, so its clients keep all that it lets go of from now on. */
void grants_keep_all(void);

#endif
