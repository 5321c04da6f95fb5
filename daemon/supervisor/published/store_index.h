/* Published buffers and their readers in the service manager's descriptor store, where they outlive
 * the daemon. Without a service manager these do nothing. */
#ifndef DAEMON_STORE_INDEX_H
#define DAEMON_STORE_INDEX_H

#include "daemon/supervisor/published/readers.h"

/* For systemd_take_descriptors(). */
bool restore_inherit_fd(const char *name, int fd);

/* Whether there are buffers yet to be restored. Until they are, their names would seem free. */
bool restore_is_pending(void);

/* Once every device has been found. */
void restore_published_buffers(void);

/* A record with the fields that name the device. */
Control__StoreRecord fd_store_record_for(const struct worker_slot *slot);

/* Stores a copy that has arrived. */
void save_copy(const struct publication *publication, struct copy *copy);
void deposit_remove_copy(struct copy *copy);

/* Brings its records up to date after a change of its state. */
void save_state(struct publication *publication);
void deposit_remove_part(struct publication *part);

/* Brings one of the reader's records up to date, and with its first hold stores its lease. */
void save_holds(struct reader *reader, size_t record_number);
void deposit_remove_lease(struct reader *reader);

#endif
