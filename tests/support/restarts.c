#include "tests/support/restarts.h"

#include <signal.h>

int signal_daemon(struct daemon *daemon, int signal_number)
{
    kill(daemon->pid, signal_number);

    int status = await_process(daemon->pid);
    daemon->pid = 0;
    return status;
}

void upset_daemon(struct daemon *daemon, enum upset upset)
{
    if (upset == KILL_WORKER) {
        uint64_t restarts = daemon_count(daemon, "worker_restarts");

        kill(daemon_worker(daemon), SIGKILL);
        if (!daemon_reaches(daemon, "worker_restarts", restarts + 1))
            give_up("the worker was not replaced");
        return;
    }
    if (signal_daemon(daemon, upset == KILL_DAEMON ? SIGKILL : SIGTERM) != 0 &&
        upset != KILL_DAEMON)
        give_up("the daemon did not stop cleanly");
    daemon_launch(daemon);
}

gemmd_conn connect_recovering(const struct daemon *daemon, int64_t recovery_ms)
{
    gemmd_connect_options options = {sizeof options, 0, daemon->socket.text,
                                     daemon->kind == ON_CPU ? "cpu" : "gpu",
                                     .recovery_ms = recovery_ms};
    gemmd_conn conn;

    if (gemmd_connect(&options, &conn) != GEMMD_OK)
        give_up("%s", gemmd_last_error());
    return conn;
}
