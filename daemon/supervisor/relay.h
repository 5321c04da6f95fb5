/* Taking errands to the workers, and their answers back. */
#ifndef DAEMON_RELAY_H
#define DAEMON_RELAY_H

#include "daemon/supervisor/clients/admin_request.h"
#include "daemon/supervisor/workers/worker_slot.h"

/* To the device that a Tune or a GetActivity names, as soon as its worker is ready. */
void relay_to_device(struct admin_request *pending);

/* An Adjust, to every worker. */
void relay_adjustment(struct admin_request *pending);

/* Puts the config's diagnostics in force, here and in every worker. */
void relay_diagnostics(void);

/* Tries again for those whose device was not ready. */
void relay_retry(void);

/* Frees the news. */
void relay_on_reply(struct worker_slot *slot, Gemmd__Reply *reply);

/* The worker will answer nothing more. */
void relay_on_gone(struct worker_slot *slot, gemmd_status status, const struct reason *why);

#endif
