/* Runs a command under a private MPS, and fails unless that had as many clients at once as it was
 * told to expect. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/common/mps.h"
#include "tests/support/daemon.h"

#define POLL_US 200000

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int main(int argc, char **argv)
{
    unsigned long expected = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;
    bool have_joined = false;
    struct mps mps;

    if (!expected)
        give_up("Usage: with_mps CLIENTS COMMAND [ARGUMENT]...");
    mps_start(&mps);

    pid_t child = start_process(argv + 2, NULL);
    while (!have_joined && !has_ended(child)) {
        usleep(POLL_US);
        have_joined = mps_client_count(&mps) >= expected;
    }

    int status = await_process(child);
    mps_finish(&mps);
    if (!have_joined)
        give_up("MPS never had %lu clients", expected);
    return status;
}
