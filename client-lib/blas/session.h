/* The process's connection and memory, which serve one call at a time. */
#ifndef BLAS_SESSION_H
#define BLAS_SESSION_H

#include <stdbool.h>

#include <gemmd/gemmd.h>

/* The window has a slot for each thread that copies between it and the program. */
#define MAX_COPIERS 8
#define SLOT_BYTES (INT64_C(2) << 20)

struct session {
    gemmd_conn conn;
    gemmd_buffer window, scratch; /* on the host, and on the device */
    char *window_data;
    int64_t copiers;
    uint64_t scratch_bytes;
};

/* Waits for other threads' calls. NULL if there is no daemon to use. */
struct session *session_enter(void);

/* Makes the scratch buffer at least this large. */
gemmd_status session_reserve(struct session *session, uint64_t bytes);

/* After a failure, the daemon is left alone for a while. */
void session_leave(struct session *session, bool has_failed);

#endif
