/* The store's schema, and the ledger's entries as its rows. These return SQLite's own codes. */
#ifndef DAEMON_STORE_ROWS_H
#define DAEMON_STORE_ROWS_H

#include <sqlite3.h>

#include "daemon/supervisor/results/table.h"

#define STORE_SCHEMA_VERSION 1

/* Adds all of the results to the ledger, or none. It reads no further than a version that is too
 * new. A file that is some other program's database is SQLITE_NOTADB. */
int rows_load(sqlite3 *db, int *version);

/* In one transaction, which also makes the tables in an empty file. */
int rows_save(sqlite3 *db, bool everything, Gemmd__Tuning *const *keys, size_t count);

#endif
