/* What clients ask about published buffers, by way of their workers. One thread decides all of it,
 * which is what makes opening or claiming a name atomic. */
#ifndef DAEMON_REQUESTS_H
#define DAEMON_REQUESTS_H

#include "daemon/supervisor/workers/worker_slot.h"

/* News with a `sharing` member. Sets *fd to -1 if it keeps it. */
void petitions_take_news(struct worker_slot *slot, const Control__FromWorker *message, int *fd);

#endif
