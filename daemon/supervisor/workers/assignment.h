/* Choosing a client's device. */
#ifndef DAEMON_ASSIGNMENT_H
#define DAEMON_ASSIGNMENT_H

#include "daemon/supervisor/workers/gpu_proof.h"
#include "daemon/supervisor/workers/visibility.h"

/* `name` is as in a hello. It passes over the GPUs that are known to be closed to the client, but
 * the one that it gives may be still unproven. GEMMD_PENDING means to ask again after the next
 * change. */
gemmd_status assign_device(const char *name, const struct visibility *visibility,
                           const struct gpu_proof *proof, struct worker_slot **slot,
                           struct reason *why);

/* Whether the outcome may change once the client has said which nodes are closed to it. */
bool assignment_needs_closed_nodes(const char *name, const struct visibility *visibility,
                                   const struct gpu_proof *proof);

#endif
