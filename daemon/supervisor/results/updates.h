/* Every change to the tuning results goes through here, one at a time: into the ledger, then into
 * the store, off the loop, and only then out to the workers and to whoever asked. So a result that
 * anyone has seen is on disk, unless the store is in trouble. */
#ifndef DAEMON_UPDATES_H
#define DAEMON_UPDATES_H

#include "daemon/supervisor/clients/admin_request.h"
#include "daemon/supervisor/workers/worker_slot.h"

/* Reads the store and the shipped tables. */
void updates_open(void);

/* After the loop has ended. */
void updates_close(void);

/* A ListTuning, a put_tuning or a ForgetTuning. */
void updates_submit_request(struct admin_request *pending);

/* `errand` is NULL for a result of background tuning. */
void updates_submit_result(const struct worker_slot *slot, const Gemmd__Tuned *tuned,
                           struct admin_request *pending);

void updates_submit_fault(const struct worker_slot *slot, const char *problem,
                          const char *solution);

/* Why results are not being saved, or empty. */
const char *updates_save_error(void);

#endif
