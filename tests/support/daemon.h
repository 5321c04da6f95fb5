/* A private daemon in a temporary folder, for tests and benchmarks. */
#ifndef TESTS_DAEMON_H
#define TESTS_DAEMON_H

#include <limits.h>
#include <sys/types.h>

#include "client-lib/gemmctl/base/admin.h"

#define EXIT_SKIP 77

enum device_kind {
    ON_CPU,
    ON_HIPSIM,
    ON_GPU
};

struct path {
    char text[PATH_MAX];
};

struct daemon {
    enum device_kind kind;
    pid_t pid;
    char folder[64];
    struct path socket;
    const char *program; /* as built_file() names it; NULL: the product */
    bool keeps_log;      /* in its folder, from its last launch */
};

/* From $GEMMD_TEST_DEVICE: cpu, hipsim or gpu. */
enum device_kind device_under_test(void);

/* The built file that takes the place of HIP, or NULL. With $GEMMD_TEST_THROUGH_HIP set, an NVIDIA
 * GPU is reached through the one that forwards to its driver. */
const char *test_hip_library(enum device_kind kind);

/* A file of the build or of the bundle, such as "bin/gemmd". */
struct path built_file(const char *name);

struct path daemon_file(const struct daemon *daemon, const char *name);
void write_file(const char *path, const char *text);

/* Makes the folder and the config, which ends with `more_config`. */
void daemon_prepare(struct daemon *daemon, enum device_kind kind, const char *more_config);

/* Writes the config again, for the next launch. */
void daemon_configure(const struct daemon *daemon, const char *more_config);

/* Starts a process that dies with this one. Its output goes to `log` if that is not NULL. */
pid_t start_process(char *const *argv, const char *log);
pid_t daemon_spawn(const struct daemon *daemon, const char *log);

/* Spawns it and waits until it is ready. */
void daemon_launch(struct daemon *daemon);

/* Prepares and launches. If it needs a GPU and there is none, exits as a skipped test. */
void daemon_start(struct daemon *daemon, enum device_kind kind, const char *more_config);

/* The exit status, or 128 plus the signal. */
int await_process(pid_t pid);

double resident_kib(pid_t pid);
unsigned count_fds(pid_t pid);

/* Stops it if it runs, and removes the folder. Returns its exit status. */
int daemon_finish(struct daemon *daemon);

/* It does not recover, so that no crash goes unnoticed. */
gemmd_status daemon_connect(const struct daemon *daemon, gemmd_conn *conn);

/* Of the default device: a counter, or the runs of a solution. */
uint64_t daemon_count(const struct daemon *daemon, const char *name);
pid_t daemon_worker(const struct daemon *daemon);

/* Waits for a counter to reach a value. False if it has not within some seconds. */
bool daemon_reaches(const struct daemon *daemon, const char *name, uint64_t value);

__attribute__((format(printf, 1, 2), noreturn)) void give_up(const char *format, ...);

#endif
