/* Runs a command with $GEMMD_SOCKET set to a private daemon on the device under test, and
 * $GEMMD_BUILD to the build's folder. */
#include <stdlib.h>

#include "tests/support/daemon.h"

int main(int argc, char **argv)
{
    struct daemon daemon;

    if (argc < 2)
        give_up("Usage: with_daemon COMMAND [ARGUMENT]...");
    daemon_start(&daemon, device_under_test(), "");
    setenv("GEMMD_SOCKET", daemon.socket.text, 1);
    setenv("GEMMD_BUILD", built_file("").text, 1);
    unsetenv("GEMMD_DEVICE");

    int status = await_process(start_process(argv + 1, NULL));
    return daemon_finish(&daemon) ? EXIT_FAILURE : status;
}
