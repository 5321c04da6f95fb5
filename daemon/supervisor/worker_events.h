/* Passes what the workers say, and their starts and deaths, to the parts that they concern. The
 * code in workers/ calls these handlers, and so need not know those parts. */
#ifndef DAEMON_SUPERVISOR_WORKER_EVENTS_H
#define DAEMON_SUPERVISOR_WORKER_EVENTS_H

#include "daemon/supervisor/workers/worker_slot.h"

extern const struct worker_slot_handlers worker_event_handlers;

#endif
