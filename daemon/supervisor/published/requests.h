/* What clients ask about published buffers, by way of their workers. One thread decides all of it,
 * which is what makes opening or claiming a name atomic. */
#ifndef DAEMON_REQUESTS_H
#define DAEMON_REQUESTS_H

#include "daemon/supervisor/workers/worker_slot.h"

/* Decides the request, and sends the worker a name_reply. Sets *fd to -1 if it keeps it. */
void name_request_handle(struct worker_slot *slot, const Control__NameRequest *name_request,
                         int *fd);

/* Records that a copy has reached the slot's device, or why not. Sets *fd to -1 if it keeps it. */
void peer_copy_result_handle(const struct worker_slot *slot, const Control__PeerCopyResult *result,
                             int *fd);

#endif
