/* systemd, or any service manager that speaks its protocols. Without one, these do nothing. */
#ifndef DAEMON_SYSTEMD_H
#define DAEMON_SYSTEMD_H

#include <stdbool.h>

#include "proto/reason.h"

/* Sorts the descriptors that the process was started with. *socket is the one to listen on, or -1.
 * Each of the rest is offered to `inherit`, which returns whether it has taken it. */
gemmd_status manager_take_descriptors(int *socket, bool (*inherit)(const char *name, int fd),
                                      struct reason *why);

bool manager_is_listening(void);

void manager_tell_ready(void);
void manager_tell_reloading(void);
void manager_tell_stopping(void);
void manager_tell_alive(void);

/* The line that `systemctl status` shows. */
void manager_tell_status(const char *text);

/* How long it waits for manager_tell_alive(); UINT64_MAX if for ever. */
uint64_t manager_patience_ms(void);

/* It passes stored descriptors to the daemon's next start. This one stays the caller's too. */
bool manager_store(const char *name, int fd);
bool manager_discard(const char *name);

/* The unit's FileDescriptorStoreMax, which systemd tells from version 254. Otherwise UINT64_MAX. */
uint64_t manager_store_capacity(void);

#endif
