/* A lease is a descriptor from the daemon. While it is open, the published buffers that were opened
 * under it outlast their worker, however long this process is idle or stopped. Each of a
 * connection's workers gives a new one, and the old one is closed when its last buffer has moved.
 */
#ifndef CLIENT_LEASE_H
#define CLIENT_LEASE_H

#include "client-lib/src/conn.h"

/* These two are for within an exchange. The first replaces the connection's lease, and the second
 * makes *lease a reference to that. */
gemmd_status lease_take(struct conn *conn);
void lease_move_to_newest(struct conn *conn, struct lease **lease);

/* Ignores NULL. */
void lease_drop(struct conn *conn, struct lease *lease);

/* For a connection that has ended for good. Needs its lock. */
void leases_end(struct conn *conn);

#endif
