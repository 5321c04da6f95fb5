/* Clients' requests to publish, open or remove a buffer, which their workers forward as
 * PublicationRequests. One thread decides them all, which makes opening or claiming a name atomic.
 */
#ifndef DAEMON_REQUESTS_H
#define DAEMON_REQUESTS_H

#include "daemon/supervisor/workers/worker_slot.h"

/* Decides the request, and sends the worker a publication_reply. Sets *fd to -1 if it keeps it. */
void published_on_request(struct worker_slot *slot,
                          const Control__PublicationRequest *publication_request, int *fd);

/* Records that a copy has reached the slot's device, or why not. Sets *fd to -1 if it keeps it. */
void published_on_peer_copy_result(const struct worker_slot *slot,
                                   const Control__PeerCopyResult *result, int *fd);

#endif
