/* The daemon's side of systemd's protocols: socket activation, notifications and the descriptor
 * store. Without systemd, these functions do nothing. */
#ifndef DAEMON_SYSTEMD_H
#define DAEMON_SYSTEMD_H

#include <stdbool.h>

#include "proto/base/reason.h"

/* Sorts the descriptors that the process was started with. *socket is the one to listen on, or -1.
 * Each of the rest is offered to `inherit`, which returns whether it has taken it. */
gemmd_status systemd_take_descriptors(int *socket, bool (*inherit)(const char *name, int fd),
                                      struct reason *why);

bool systemd_is_present(void);

void systemd_notify_ready(void);
void systemd_notify_reloading(void);
void systemd_notify_stopping(void);
void systemd_notify_alive(void);

/* The line that `systemctl status` shows. */
void systemd_notify_status(const char *text);

/* How long systemd waits for systemd_notify_alive(); UINT64_MAX if for ever. */
uint64_t systemd_watchdog_timeout_ms(void);

/* systemd passes stored descriptors to the daemon's next run. The caller keeps its own `fd`. */
bool systemd_store_fd(const char *name, int fd);
bool systemd_remove_fd(const char *name);

/* The unit's FileDescriptorStoreMax, which systemd tells from version 254. Otherwise UINT64_MAX. */
uint64_t systemd_store_capacity(void);

#endif
