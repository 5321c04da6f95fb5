/* Opening memory that a client allocated with its own GPU runtime. The driver may wait for that
 * client, so each attempt has a thread of its own, which is left behind at the deadline. */
#ifndef DAEMON_IPC_IMPORT_H
#define DAEMON_IPC_IMPORT_H

#include "daemon/device/device.h"

/* Whether the device and the config allow an import. `may_import` is as in the client's NewClient.
 */
gemmd_status ipc_import_check_allowed(bool may_import, struct reason *why);

/* Slow. ipc_import_check_allowed() must have passed, and the device's close_ipc() must follow. */
gemmd_status ipc_import_open(const struct ipc_handle *handle, struct allocation *allocation,
                             struct reason *why);

/* Whether a thread is still in the driver for an import that took too long. */
bool ipc_import_has_abandoned(void);

#endif
