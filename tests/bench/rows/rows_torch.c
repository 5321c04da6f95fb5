#include "tests/bench/rows/rows_torch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/daemon.h"

struct torch torch_start(void)
{
    int requests[2], replies[2];
    pid_t pid;

    if (pipe2(requests, O_CLOEXEC) != 0 || pipe2(replies, O_CLOEXEC) != 0 || (pid = fork()) < 0)
        give_up("cannot start PyTorch: %m");
    if (pid == 0) {
        dup2(requests[0], STDIN_FILENO);
        dup2(replies[1], STDOUT_FILENO);
        execlp("python3", "python3", built_file("bench/rows_torch.py").text, (char *)NULL);
        _exit(EXIT_SKIP);
    }
    close(requests[0]);
    close(replies[1]);
    signal(SIGPIPE, SIG_IGN);
    return (struct torch){pid, fdopen(requests[1], "w"), fdopen(replies[0], "r")};
}

void torch_stop(struct torch *torch)
{
    fclose(torch->requests);
    fclose(torch->replies);

    int status = await_process(torch->pid);
    if (status == EXIT_SKIP)
        puts("There is no PyTorch for this GPU.");
    else if (status != 0)
        give_up("PyTorch failed");
}

double torch_time_us(struct torch *torch, const char *operation, const char *type, uint64_t m,
                     uint64_t n)
{
    char reply[64];

    fprintf(torch->requests, "%s %s %" PRIu64 " %" PRIu64 "\n", operation, type, m, n);
    fflush(torch->requests);
    return fgets(reply, sizeof reply, torch->replies) ? strtod(reply, NULL) : NAN;
}
