/* Telling workers what the ledger holds for their devices. */
#ifndef DAEMON_PUSH_H
#define DAEMON_PUSH_H

#include "daemon/supervisor/workers/worker_slot.h"

/* For a worker that has just become ready: every result, and the config's problems. */
void push_all_results(struct worker_slot *slot);

/* The ledger has changed for this result's key. */
void push_changed_result(const Gemmd__Tuning *key);

#endif
