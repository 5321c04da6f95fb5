/* Telling workers what the ledger holds for their devices. */
#ifndef DAEMON_PUSH_H
#define DAEMON_PUSH_H

#include "daemon/supervisor/workers/worker_slot.h"

/* Adds those to the ledger. */
void lessons_read_shipped(void);

/* For a worker that has just become ready: every result, and the config's problems. */
void lessons_teach_all(struct post *post);

/* The ledger has changed for this result's key. */
void lessons_teach_change(const Gemmd__Tuning *key);

#endif
