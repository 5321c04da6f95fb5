/* Sends workers the tuning results that apply to their devices. */
#ifndef DAEMON_PUSH_H
#define DAEMON_PUSH_H

#include "daemon/supervisor/workers/worker_slot.h"

/* Sends a newly ready worker its results, and asks it to tune the config's tune_at_start. */
void push_all_results(struct worker_slot *slot);

/* The table has changed for this result's key, so each worker gets what is now best for it. */
void push_changed_result(const Gemmd__Tuning *key);

#endif
