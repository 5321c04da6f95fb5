/* Choosing a client's device. */
#ifndef DAEMON_ASSIGNMENT_H
#define DAEMON_ASSIGNMENT_H

#include "daemon/supervisor/post.h"
#include "daemon/supervisor/visibility.h"

/* `name` is as in a hello. GEMMD_PENDING means to ask again after the next change. */
gemmd_status assign_device(const char *name, const struct visibility *visibility,
                           struct post **post, struct reason *why);

#endif
