/* The tuning results say which solution is fastest for a problem on a model of device. Workers
 * measure them, and the supervisor keeps them all: in a table in memory (table.h), with a copy
 * in SQLite (store.h).
 *
 * Every update is queued here, and they are done one at a time. An update is a worker's new
 * result, a solution that has faulted, or an administrator's request. It first changes the table
 * (change.h). A thread of libuv's pool then saves the change, so that a slow disk does not stall
 * the loop. Only then is the change pushed to the workers (push.h) and the request answered. So
 * any result that has been seen is on disk, unless saving has failed, in which case it is tried
 * again on a timer. */
#ifndef DAEMON_UPDATES_H
#define DAEMON_UPDATES_H

#include "daemon/supervisor/clients/admin_request.h"
#include "daemon/supervisor/workers/worker_slot.h"

/* Reads the store and the shipped tables. */
void updates_open(void);

/* Makes a last try to save. Call it after the loop has ended. */
void updates_close(void);

/* Queues a request to list, import or forget results. */
void updates_submit_request(struct admin_request *pending);

/* `pending` is NULL for a result of background tuning. */
void updates_submit_result(const struct worker_slot *slot, const Gemmd__Tuned *tuned,
                           struct admin_request *pending);

void updates_submit_fault(const struct worker_slot *slot, const char *problem,
                          const char *solution);

/* Why results are not being saved, or empty. */
const char *updates_save_error(void);

#endif
