#include "tests/bench/common/mps.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/bench/common/timing.h"

#define CONTROL "nvidia-cuda-mps-control"
#define PATIENCE_NS (5 * NS_PER_S)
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

/* Leaves what it says in the file "answer". */
static bool tell(const struct mps *mps, const char *command)
{
    static char script[] = "echo \"$0\" | " CONTROL;
    char *argv[] = {"sh", "-c", script, (char *)command, NULL};

    return reap_by(start_process(argv, file_of(mps, "answer").text), monotonic_ns() + PATIENCE_NS);
}

/* For a command that lists processes. Returns how many, and the last of them. */
static unsigned list(const struct mps *mps, const char *command, long *last)
{
    FILE *answer = tell(mps, command) ? fopen(file_of(mps, "answer").text, "re") : NULL;
    unsigned count = 0;
    char line[256];

    if (!answer)
        return 0;
    while (fgets(line, sizeof line, answer)) {
        long pid = strtol(line, NULL, 10);

        if (pid > 0) {
            *last = pid;
            count++;
        }
    }
    fclose(answer);
    return count;
}

/* Has its own process group, so that an interrupt from the terminal leaves it to do its job. */
__attribute__((noreturn)) static void keep(const struct mps *mps, int lifeline)
{
    char byte;

    setpgid(0, 0);

    pid_t control = start_process((char *[]){CONTROL, "-f", NULL}, file_of(mps, "output").text);
    while (read(lifeline, &byte, 1) < 0)
        continue;

    /* With a time limit, it ends its server even if a client hangs. */
    bool has_quit = tell(mps, "quit -t 3") || tell(mps, "quit");
    reap_by(control, monotonic_ns() + (has_quit ? PATIENCE_NS : 0));
    await_process(start_process((char *[]){"rm", "-rf", (char *)mps->folder, NULL}, NULL));
    _exit(has_quit ? EXIT_SUCCESS : EXIT_FAILURE);
}

void mps_start(struct mps *mps)
{
    int64_t deadline_ns = monotonic_ns() + PATIENCE_NS;
    int ends[2];

    *mps = (struct mps){.folder = "/tmp/gemmd-mps-XXXXXX"};
    if (!mkdtemp(mps->folder) || pipe2(ends, O_CLOEXEC) != 0)
        give_up("cannot prepare for MPS: %m");
    setenv("CUDA_MPS_PIPE_DIRECTORY", mps->folder, 1);
    setenv("CUDA_MPS_LOG_DIRECTORY", mps->folder, 1);
    mps->lifeline = ends[1];
    mps->keeper = fork();
    if (mps->keeper < 0)
        give_up("cannot fork: %m");
    if (mps->keeper == 0) {
        close(ends[1]);
        keep(mps, ends[0]);
    }
    close(ends[0]);
    while (!tell(mps, "get_server_list")) {
        if (monotonic_ns() > deadline_ns)
            give_up(CONTROL " did not start: put it on the PATH, or leave mps out of --sides");
        usleep(RETRY_US);
    }
}

unsigned mps_client_count(const struct mps *mps)
{
    char command[64];
    long pid;

    if (list(mps, "get_server_list", &pid) == 0)
        return 0;
    snprintf(command, sizeof command, "get_client_list %ld", pid);
    return list(mps, command, &pid);
}

void mps_finish(struct mps *mps)
{
    close(mps->lifeline);
    if (!reap_by(mps->keeper, monotonic_ns() + 4 * PATIENCE_NS))
        give_up("MPS did not quit when it was told to");
    mps_avoid();
}
