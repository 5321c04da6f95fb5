/* Whose turn it is. While several clients want the device, it is given little ahead of time, so
 * that the order stays the scheduler's to decide. Only the engine calls these. */
#ifndef DAEMON_SCHEDULER_H
#define DAEMON_SCHEDULER_H

#include "daemon/worker/requests/queue.h"

/* Launches what should run next of the queues on the list, which all have a head, and returns
 * whether there was anything. */
bool scheduler_serve(struct list *waiting, int64_t now_ns);

/* Whether a queue of the last round had more behind the request that it launched. */
bool scheduler_expects_more(void);

#endif
