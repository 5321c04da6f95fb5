/* Ending a private daemon's worker, or all of it, and bringing it back. */
#ifndef TESTS_RESTARTS_H
#define TESTS_RESTARTS_H

#include "tests/support/daemon.h"

enum upset {
    KILL_WORKER,
    KILL_DAEMON,
    RESTART_DAEMON, /* in good order */
    UPSET_COUNT
};

/* Returns once the daemon is there again. */
void upset_daemon(struct daemon *daemon, enum upset upset);

/* Returns its exit status, as await_process() does. */
int signal_daemon(struct daemon *daemon, int signal_number);

gemmd_conn connect_recovering(const struct daemon *daemon, int64_t recovery_ms);

#endif
