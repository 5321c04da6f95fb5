/* Coming back after the worker has gone, whatever ended it. A thread of the library's reaches the
 * same device again and has it remake every object, so that callers keep their own timeouts. */
#ifndef CLIENT_RECOVERY_H
#define CLIENT_RECOVERY_H

#include "client-lib/src/conn.h"

#define DEFAULT_RECOVERY_MS 10000

/* How often a recovery that waits for the old worker looks whether it should give up. */
#define DEADLINE_CHECK_MS 20

/* No worker's, for a caller that only wants a recovery started if one is due. */
#define NO_GENERATION UINT64_MAX

/* The worker of that generation is gone. It does not block, and is false if there is no thread to
 * recover with, so that it must be called again. */
bool recovery_begin(struct conn *conn, uint64_t generation);

/* Begins another recovery if the last one ran out of time. */
void recovery_retry_if_timed_out(struct conn *conn);

/* Waits until the connection works or is closed, or the recovery runs out of time. */
gemmd_status recovery_await(struct conn *conn);

/* Closes a connection on which the daemon has hung up for the last error, which it keeps. First it
 * waits until the worker has stopped running the connection's requests. */
void recovery_close_refused(struct conn *conn, uint64_t generation);

/* It takes none of the program's signals. */
bool start_thread(pthread_t *thread, void *(*body)(void *), void *context);

#endif
