/* Which queues launch next. While several clients want the device, it is given little ahead of
 * time, so that the order stays the scheduler's to decide. Only the engine calls these. */
#ifndef DAEMON_SCHEDULER_H
#define DAEMON_SCHEDULER_H

#include <stdbool.h>

/* Launches what should run next of the runnable queues, and returns whether there was anything. */
bool scheduler_serve(void);

/* Whether a queue of the last round had more behind the request that it launched. */
bool scheduler_expects_more(void);

#endif
