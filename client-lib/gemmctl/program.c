#include "client-lib/gemmctl/program.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client-lib/gemmctl/cli.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNALLED 128

static pid_t spawn(char **argv, const sigset_t *mask)
{
    posix_spawnattr_t attributes;
    sigset_t ignored_here;
    pid_t pid;

    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);

    int error = posix_spawnp(&pid, *argv, NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    if (!error)
        return pid;
    note("cannot run %s: %s", *argv, strerror(error));
    exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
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
