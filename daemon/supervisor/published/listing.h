/* The list of published buffers that `gemmctl buffers` shows. */
#ifndef DAEMON_SUPERVISOR_LISTING_H
#define DAEMON_SUPERVISOR_LISTING_H

#include "daemon/supervisor/clients/admin_request.h"

/* Answers a ListPublished with one page of the buffers that the requester may see. */
void publications_send_list(struct admin_request *pending);

#endif
