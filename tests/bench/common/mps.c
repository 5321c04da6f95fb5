#include "tests/bench/common/mps.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/bench/common/harness.h"

#define CONTROL "nvidia-cuda-mps-control"
#define TIMEOUT_NS (5 * NS_PER_S)
#define RETRY_US 20000

void mps_avoid(void)
{
    setenv("CUDA_MPS_PIPE_DIRECTORY", "/nonexistent", 1);
}

static struct path file_of(const struct mps *mps, const char *name)
{
    struct path path;

    snprintf(path.text, sizeof path.text, "%s/%s", mps->folder, name);
    return path;
}

/* Sends a command to the control daemon of MPS, and leaves its reply in the file "reply". */
static bool send_command(const struct mps *mps, const char *command)
{
    static char script[] = "echo \"$0\" | " CONTROL;
    char *argv[] = {"sh", "-c", script, (char *)command, NULL};

    return wait_or_kill(start_process(argv, file_of(mps, "reply").text),
                        monotonic_ns() + TIMEOUT_NS);
}

/* For a command that lists processes. Returns how many, and the last of them. */
static unsigned list_processes(const struct mps *mps, const char *command, long *last)
{
    FILE *reply = send_command(mps, command) ? fopen(file_of(mps, "reply").text, "re") : NULL;
    unsigned count = 0;
    char line[256];

    if (!reply)
        return 0;
    while (fgets(line, sizeof line, reply)) {
        long pid = strtol(line, NULL, 10);

        if (pid > 0) {
            *last = pid;
            count++;
        }
    }
    fclose(reply);
    return count;
}

/* Runs the control daemon until the parent closes the pipe. The monitor has its own process
 * group, so that it survives an interrupt from the terminal and can still stop MPS. */
__attribute__((noreturn)) static void run_monitor(const struct mps *mps, int parent_pipe)
{
    char byte;

    setpgid(0, 0);

    pid_t control = start_process((char *[]){CONTROL, "-f", NULL}, file_of(mps, "output").text);
    while (read(parent_pipe, &byte, 1) < 0)
        continue;

    /* With a time limit, it ends its server even if a client hangs. */
    bool has_quit = send_command(mps, "quit -t 3") || send_command(mps, "quit");
    wait_or_kill(control, monotonic_ns() + (has_quit ? TIMEOUT_NS : 0));
    await_process(start_process((char *[]){"rm", "-rf", (char *)mps->folder, NULL}, NULL));
    _exit(has_quit ? EXIT_SUCCESS : EXIT_FAILURE);
}

void mps_start(struct mps *mps)
{
    int64_t deadline_ns = monotonic_ns() + TIMEOUT_NS;
    int ends[2];

    *mps = (struct mps){.folder = "/tmp/gemmd-mps-XXXXXX"};
    if (!mkdtemp(mps->folder) || pipe2(ends, O_CLOEXEC) != 0)
        give_up("cannot prepare for MPS: %m");
    setenv("CUDA_MPS_PIPE_DIRECTORY", mps->folder, 1);
    setenv("CUDA_MPS_LOG_DIRECTORY", mps->folder, 1);
    mps->parent_pipe = ends[1];
    mps->monitor = fork();
    if (mps->monitor < 0)
        give_up("cannot fork: %m");
    if (mps->monitor == 0) {
        close(ends[1]);
        run_monitor(mps, ends[0]);
    }
    close(ends[0]);
    while (!send_command(mps, "get_server_list")) {
        if (monotonic_ns() > deadline_ns)
            give_up(CONTROL " did not start: put it on the PATH, or leave mps out of --sides");
        usleep(RETRY_US);
    }
}

unsigned mps_client_count(const struct mps *mps)
{
    char command[64];
    long pid;

    if (list_processes(mps, "get_server_list", &pid) == 0)
        return 0;
    snprintf(command, sizeof command, "get_client_list %ld", pid);
    return list_processes(mps, command, &pid);
}

void mps_finish(struct mps *mps)
{
    close(mps->parent_pipe);
    if (!wait_or_kill(mps->monitor, monotonic_ns() + 4 * TIMEOUT_NS))
        give_up("MPS did not quit when it was told to");
    mps_avoid();
}
