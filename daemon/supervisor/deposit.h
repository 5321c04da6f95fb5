/* Published buffers in the service manager's descriptor store, where they outlive the daemon. */
#ifndef DAEMON_DEPOSIT_H
#define DAEMON_DEPOSIT_H

#include "daemon/supervisor/publications.h"

/* For manager_take_descriptors(). */
bool deposit_inherit(const char *name, int fd);

/* Whether there are buffers yet to be restored. Until they are, their names would seem free. */
bool deposit_is_pending(void);

/* Once every device has been found. */
void deposit_restore(void);

/* Stores a copy that has arrived, or brings its record up to date. */
void deposit_put(const struct publication *publication, struct copy *copy);
void deposit_remove(const struct copy *copy);

#endif
