#include "tests/support/daemon.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/base/util.h"

#define PATIENCE_NS (60 * NS_PER_S)
#define RETRY_US 2000

void give_up(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

enum device_kind device_under_test(void)
{
    static const char *const names[] = {[ON_CPU] = "cpu", [ON_HIPSIM] = "hipsim", [ON_GPU] = "gpu"};
    const char *name = getenv("GEMMD_TEST_DEVICE");

    for (enum device_kind kind = ON_CPU; kind <= ON_GPU; kind++)
        if (!name || strcmp(name, names[kind]) == 0)
            return kind;
    give_up("GEMMD_TEST_DEVICE is %s but must be cpu, hipsim or gpu", name);
}

const char *test_hip_library(enum device_kind kind)
{
    if (kind == ON_GPU && getenv("GEMMD_TEST_THROUGH_HIP"))
        return "lib/libhipforward.so";
    return kind == ON_HIPSIM ? "lib/libhipsim.so" : NULL;
}

struct path built_file(const char *name)
{
    char self[PATH_MAX / 2] = "";
    struct path path;

    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        give_up("cannot find this program: %m");
    snprintf(path.text, sizeof path.text, "%s/%s", dirname(dirname(self)), name);
    return path;
}

struct path daemon_file(const struct daemon *daemon, const char *name)
{
    struct path path;

    snprintf(path.text, sizeof path.text, "%s/%s", daemon->folder, name);
    return path;
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");

    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        give_up("cannot write %s: %m", path);
}

/* The default for a key that the test leaves alone. */
static const char *unless_set(const char *more_config, const char *key, const char *line)
{
    const char *found = strstr(more_config, key);

    while (found && found != more_config && found[-1] != '\n')
        found = strstr(found + 1, key);
    return found ? "" : line;
}

/* Tuning would run kernels that a test has not asked for, and change which solution it gets. */
void daemon_configure(const struct daemon *daemon, const char *more_config)
{
    char config[4 * PATH_MAX], runtimes[PATH_MAX + 64] = "";

    if (test_hip_library(daemon->kind))
        snprintf(runtimes, sizeof runtimes, "runtimes: [hip]\nhip_library: %s\n",
                 built_file(test_hip_library(daemon->kind)).text);
    snprintf(config, sizeof config, "%s%s%s%s%s%s",
             unless_set(more_config, "check_solutions:", "check_solutions: no\n"),
             unless_set(more_config, "log_level:", "log_level: warning\n"),
             unless_set(more_config, "tuning:", "tuning: off\n"),
             unless_set(more_config, "shipped_tuning:", "shipped_tuning: no\n"),
             daemon->kind == ON_CPU ? "runtimes: []\n" : runtimes, more_config);
    write_file(daemon_file(daemon, "config.yaml").text, config);
}

void daemon_prepare(struct daemon *daemon, enum device_kind kind, const char *more_config)
{
    *daemon = (struct daemon){.kind = kind, .folder = "/tmp/gemmd-test-XXXXXX"};
    if (!mkdtemp(daemon->folder))
        give_up("cannot make a folder: %m");
    daemon->socket = daemon_file(daemon, "socket");
    daemon_configure(daemon, more_config);
}

pid_t start_process(char *const *argv, const char *log)
{
    pid_t pid = fork();

    if (pid < 0)
        give_up("cannot fork: %m");
    if (pid > 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (log) {
        dup2(open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDOUT_FILENO);
        dup2(STDOUT_FILENO, STDERR_FILENO);
    }
    execvp(argv[0], argv);
    perror(argv[0]);
    _exit(127);
}

pid_t daemon_spawn(const struct daemon *daemon, const char *log)
{
    struct path program = built_file(daemon->program ? daemon->program : "bin/gemmd"),
                config = daemon_file(daemon, "config.yaml");
    char *argv[] = {program.text,
                    "--config",
                    config.text,
                    "--socket",
                    (char *)daemon->socket.text,
                    "--state-dir",
                    (char *)daemon->folder,
                    NULL};

    setenv("HIPSIM_CONTROL", daemon->folder, 1);
    return start_process(argv, log);
}

void daemon_launch(struct daemon *daemon)
{
    int64_t deadline = monotonic_ns() + PATIENCE_NS;
    struct answer answer;

    daemon->pid = daemon_spawn(daemon, daemon->keeps_log ? daemon_file(daemon, "log").text : NULL);
    while (admin_get_report(daemon->socket.text, &answer) != GEMMD_OK) {
        if (monotonic_ns() > deadline || waitpid(daemon->pid, NULL, WNOHANG) != 0)
            give_up("the daemon did not start: %s", gemmd_last_error());
        usleep(RETRY_US);
    }
    answer_clear(&answer);
}

/* answer_clear() must follow. */
static const Gemmd__DeviceReport *default_device(const struct daemon *daemon, struct answer *answer)
{
    if (admin_get_report(daemon->socket.text, answer) != GEMMD_OK)
        give_up("no report: %s", gemmd_last_error());
    for (size_t i = 0; i < answer->reply->report->n_devices; i++)
        if (answer->reply->report->devices[i]->is_default)
            return answer->reply->report->devices[i];
    give_up("the daemon has no default device");
}

void daemon_start(struct daemon *daemon, enum device_kind kind, const char *more_config)
{
    struct answer answer;

    daemon_prepare(daemon, kind, more_config);
    daemon_launch(daemon);

    bool on_cpu = strcmp(default_device(daemon, &answer)->device->name, "cpu") == 0;
    answer_clear(&answer);
    if (on_cpu == (kind == ON_CPU))
        return;
    daemon_finish(daemon);
    if (kind != ON_GPU)
        give_up("the daemon serves the wrong device");
    puts("skipped: this machine has no GPU");
    exit(EXIT_SKIP);
}

int await_process(pid_t pid)
{
    int status;

    if (waitpid(pid, &status, 0) != pid)
        give_up("cannot wait for process %d: %m", pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status;
    (void)kind;
    (void)where;
    return remove(path);
}

int daemon_finish(struct daemon *daemon)
{
    int status = 0;

    if (daemon->pid) {
        kill(daemon->pid, SIGTERM);
        status = await_process(daemon->pid);
    }
    daemon->pid = 0;
    nftw(daemon->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return status;
}

gemmd_status daemon_connect(const struct daemon *daemon, gemmd_conn *conn)
{
    gemmd_connect_options options = {sizeof options, .socket = daemon->socket.text, .device = "",
                                     .recovery_ms = GEMMD_NO_RECOVERY};

    return gemmd_connect(&options, conn);
}

uint64_t daemon_count(const struct daemon *daemon, const char *name)
{
    struct answer answer;
    const Gemmd__DeviceReport *device = default_device(daemon, &answer);
    bool known = false;

    for (size_t i = 0; i < device->n_counters + device->n_solutions; i++)
        known |= strcmp(name, (i < device->n_counters ? device->counters[i]
                                                      : device->solutions[i - device->n_counters])
                                  ->name) == 0;
    if (!known)
        give_up("the daemon has no counter or solution named %s", name);

    double value = counter_value(device->counters, device->n_counters, name) +
                   counter_value(device->solutions, device->n_solutions, name);
    answer_clear(&answer);
    return (uint64_t)value;
}

pid_t daemon_worker(const struct daemon *daemon)
{
    struct answer answer;
    pid_t pid = (pid_t)default_device(daemon, &answer)->worker_pid;

    answer_clear(&answer);
    if (pid == 0)
        give_up("the device has no worker");
    return pid;
}

bool daemon_reaches(const struct daemon *daemon, const char *name, uint64_t value)
{
    int64_t deadline = monotonic_ns() + PATIENCE_NS;

    while (daemon_count(daemon, name) != value) {
        if (monotonic_ns() > deadline)
            return false;
        usleep(RETRY_US);
    }
    return true;
}

double resident_kib(pid_t pid)
{
    char path[64], line[256];

    snprintf(path, sizeof path, "/proc/%d/status", pid);

    FILE *file = fopen(path, "re");
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, "VmRSS:", 6) == 0) {
            fclose(file);
            return strtod(line + 6, NULL);
        }
    }
    give_up("cannot read the resident memory from %s", path);
}

unsigned count_fds(pid_t pid)
{
    char path[64];
    unsigned count = 0;

    snprintf(path, sizeof path, "/proc/%d/fd", pid);

    DIR *folder = opendir(path);
    if (!folder)
        give_up("cannot list %s: %m", path);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}
