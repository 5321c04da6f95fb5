/* Published buffers and their readers in the service manager's descriptor store, where they outlive
 * the daemon. Without a service manager these do nothing. */
#ifndef DAEMON_STORE_INDEX_H
#define DAEMON_STORE_INDEX_H

#include "daemon/supervisor/published/readers.h"

/* For manager_take_descriptors(). */
bool deposit_inherit(const char *name, int fd);

/* Whether there are buffers yet to be restored. Until they are, their names would seem free. */
bool deposit_is_pending(void);

/* Once every device has been found. */
void deposit_restore(void);

/* A record with the fields that name the device. */
Control__StoreRecord deposit_record_on(const struct post *post);

/* Stores a copy that has arrived. */
void deposit_put_copy(const struct publication *publication, struct copy *copy);
void deposit_remove_copy(struct copy *copy);

/* Brings its records up to date after a change of its state. */
void deposit_update(struct publication *publication);
void deposit_remove_part(struct publication *part);

/* Brings one of the reader's records up to date, and with its first hold stores its lease. */
void deposit_put_holds(struct reader *reader, size_t record_number);
void deposit_remove_lease(struct reader *reader);

#endif
