/* Every change to the tuning results goes through here, one at a time: into the ledger, then into
 * the store, off the loop, and only then out to the workers and to whoever asked. So a result that
 * anyone has seen is on disk, unless the store is in trouble. */
#ifndef DAEMON_UPDATES_H
#define DAEMON_UPDATES_H

#include "daemon/supervisor/clients/admin_request.h"
#include "daemon/supervisor/workers/worker_slot.h"

/* Reads the store and the shipped tables. */
void registrar_open(void);

/* After the loop has ended. */
void registrar_close(void);

/* A ListTuning, a put_tuning or a ForgetTuning. */
void registrar_take_errand(struct errand *errand);

/* `errand` is NULL for a result of background tuning. */
void registrar_take_result(const struct post *post, const Gemmd__Tuned *tuned,
                           struct errand *errand);

void registrar_take_fault(const struct post *post, const char *problem, const char *solution);

/* Why results are not being saved, or empty. */
const char *registrar_trouble(void);

#endif
