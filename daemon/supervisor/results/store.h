/* The tuning store: the result table's copy on disk, in SQLite. Only one thread at a time may
 * call these functions, and the table must not change while it does. */
#ifndef DAEMON_STORE_H
#define DAEMON_STORE_H

#include "daemon/supervisor/results/table.h"
#include "proto/base/reason.h"

/* Reads the store into the table, making one if there is none. A damaged one is set aside. After a
 * failure nothing is ever saved, so that what could not be read is not overwritten. */
gemmd_status tuning_store_open(const char *folder, struct reason *why);

/* Brings the store into line with the table for these results' keys, all or nothing. What a
 * failure has left unsaved goes with the next call. */
gemmd_status tuning_store_save(Gemmd__Tuning *const *keys, size_t count, struct reason *why);

/* Empty before tuning_store_open(). */
const char *tuning_store_path(void);

void tuning_store_close(void);

#endif
