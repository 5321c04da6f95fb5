/* Takes over the published buffers and readers that an earlier daemon left in the descriptor
 * store. */
#ifndef DAEMON_SUPERVISOR_RESTORE_H
#define DAEMON_SUPERVISOR_RESTORE_H

#include <stdbool.h>

/* Keeps a descriptor that systemd has passed, if its name is one of ours. */
bool restore_inherit_fd(const char *name, int fd);

/* Whether there are buffers yet to be restored. Clients must wait until they are, since the
 * buffers' names would seem free. */
bool restore_is_pending(void);

/* Call it once every device has been found. Later calls do nothing. */
void restore_published_buffers(void);

#endif
