#include "client-lib/gemmctl/program.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client-lib/gemmctl/base/cli.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNALLED 128

static pid_t spawn(char **argv, const sigset_t *mask)
{
    pid_t pid = fork();

    if (pid < 0)
        fatal("cannot start a process: %m");
    if (pid > 0)
        return pid;
    signal(SIGXFSZ, SIG_DFL); /* main() ignores it */
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(*argv, argv);

    int error = errno;
    note("cannot run %s: %s", *argv, strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int program_run(char **argv)
{
    static const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t awaited, before;
    siginfo_t received;
    int status;

    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&awaited, signals[i]);
    signal(SIGCHLD, SIG_DFL); /* ignored, it would take the status away */
    sigprocmask(SIG_BLOCK, &awaited, &before);

    pid_t pid = spawn(argv, &before);
    while (waitpid(pid, &status, WNOHANG) != pid) {
        int number = sigwaitinfo(&awaited, &received);

        /* The terminal's keys have reached the program already. */
        if (number > 0 && number != SIGCHLD && (received.si_code != SI_KERNEL || number == SIGHUP))
            kill(pid, number);
    }
    return status;
}

void program_end_alike(int status)
{
    sigset_t fatal_signal;

    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    /* A core file of gemmctl's would replace the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(status), SIG_DFL);
    sigemptyset(&fatal_signal);
    sigaddset(&fatal_signal, WTERMSIG(status));
    sigprocmask(SIG_UNBLOCK, &fatal_signal, NULL);
    raise(WTERMSIG(status));
    exit(EXIT_SIGNALLED + WTERMSIG(status));
}
