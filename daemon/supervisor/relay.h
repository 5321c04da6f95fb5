/* Forwards admin requests to workers, and their replies back to the admin connection. */
#ifndef DAEMON_RELAY_H
#define DAEMON_RELAY_H

#include "daemon/supervisor/clients/admin_request.h"
#include "daemon/supervisor/workers/worker_slot.h"

/* Forwards a Tune, a SwitchOff or a GetActivity to the device that it names, once that is ready. */
void relay_to_device(struct admin_request *pending);

/* Applies an Adjust here, and forwards it to every worker. */
void relay_adjustment(struct admin_request *pending);

/* Puts the config's diagnostics in force, here and in every worker. */
void relay_diagnostics(void);

/* Tries again to forward the requests whose device was not ready. */
void relay_retry(void);

/* A worker has replied, or has sent a result of background tuning. */
void relay_on_reply(struct worker_slot *slot, Gemmd__Reply *reply);

/* The worker has died, so this status stands in for the replies that it still owed. */
void relay_on_gone(struct worker_slot *slot, gemmd_status status, const struct reason *why);

#endif
