/* Coming back after the worker has gone, whatever ended it. A thread of the library's reaches the
 * same device again and has it remake every object, so that callers keep their own timeouts. */
#ifndef CLIENT_RECOVERY_H
#define CLIENT_RECOVERY_H

#include "client-lib/src/conn.h"

/* The worker of that generation is gone. It does not block. */
void recovery_begin(struct conn *conn, uint64_t generation);

/* Waits until the connection works, or is closed. */
gemmd_status recovery_await(struct conn *conn);

/* It takes none of the program's signals. */
bool start_thread(pthread_t *thread, void *(*body)(void *), void *context);

#endif
