/* Taking errands to the workers, and their answers back. */
#ifndef DAEMON_RELAY_H
#define DAEMON_RELAY_H

#include "daemon/supervisor/clients/admin_request.h"
#include "daemon/supervisor/workers/worker_slot.h"

/* To the device that a Tune or a GetActivity names, as soon as its worker is ready. */
void relay_to_device(struct errand *errand);

/* An Adjust, to every worker. */
void relay_adjustment(struct errand *errand);

/* Puts the config's diagnostics in force, here and in every worker. */
void relay_diagnostics(void);

/* Tries again for those whose device was not ready. */
void relay_retry(void);

/* Frees the news. */
void relay_on_answer(struct post *post, Control__FromWorker *news);

/* The worker will answer nothing more. */
void relay_on_gone(struct post *post, gemmd_status status, const struct reason *why);

/* The settings that a worker starts with. */
Gemmd__Diagnostics diagnostics_of(const struct config *config);

#endif
