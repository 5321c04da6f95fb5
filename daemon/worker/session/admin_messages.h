/* What administrators ask of a worker, by way of the supervisor. All of it runs on the loop. */
#ifndef DAEMON_ADMIN_MESSAGES_H
#define DAEMON_ADMIN_MESSAGES_H

#include "gemmd.pb-c.h"

/* Every request with an id gets an answer, though a Tune's comes later. */
void admin_handle_request(const Gemmd__Request *request);

void admin_apply_diagnostics(const Gemmd__Diagnostics *diagnostics);

/* Passes on what the tuner has finished. */
void admin_send_tuning_results(void);

#endif
