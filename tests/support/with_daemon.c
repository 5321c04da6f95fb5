/* Runs a command with $GEMMD_SOCKET set to a private daemon on the device under test, and
 * $GEMMD_BUILD to the build's folder. --config adds lines to the daemon's config. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/daemon.h"

int main(int argc, char **argv)
{
    struct daemon daemon;
    bool has_config = argc > 1 && strcmp(argv[1], "--config") == 0;
    int first = has_config ? 3 : 1;

    if (argc <= first)
        give_up("Usage: with_daemon [--config LINES] COMMAND [ARGUMENT]...");
    daemon_start(&daemon, device_under_test(), has_config ? argv[2] : "");
    setenv("GEMMD_SOCKET", daemon.socket.text, 1);
    setenv("GEMMD_BUILD", built_file("").text, 1);
    unsetenv("GEMMD_DEVICE");

    int status = await_process(start_process(argv + first, NULL));
    return daemon_finish(&daemon) ? EXIT_FAILURE : status;
}
