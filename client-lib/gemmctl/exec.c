/* gemmctl exec: runs a program with libgemmd-blas preloaded, and reports on its calls. */
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client-lib/blas/tally.h"
#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/json.h"
#include "client-lib/gemmctl/program.h"

#define LIBRARY "libgemmd-blas.so"

/* With a smaller share of a run in the calls that were seen, the report says where the rest may be.
 * A run of under a second is mostly its start. */
#define SMALL_SHARE 0.1
#define SHORT_RUN_S 1.0

#define AS_OUTCOME_WORDS(constant, name, words) {name, words},
static const struct {
    const char *name, *words;
} outcomes[] = {OUTCOME_LIST(AS_OUTCOME_WORDS)};

/* Takes the value, which must be from malloc(). */
static void export_variable(const char *name, char *value)
{
    if (setenv(name, value, 1) != 0)
        fatal("cannot set %s: %m", name);
    free(value);
}

static void find_library(char path[PATH_MAX])
{
    static const char *const folders[] = {INSTALLED_BIN_TO_LIB, "../lib" /* in a build */};
    char self[PATH_MAX];

    if (!realpath("/proc/self/exe", self))
        fatal("cannot find gemmctl's own folder: %m");

    const char *home = dirname(self);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *candidate = format_text("%s/%s/" LIBRARY, home, folders[i]);
        bool exists = realpath(candidate, path);

        free(candidate);
        if (exists)
            return;
    }
    fatal("cannot find " LIBRARY " in %s/%s", home, folders[0]);
}

/* It goes last, since a sanitizer's runtime must stay first. */
static void preload_library(void)
{
    const char *others = getenv("LD_PRELOAD");
    char path[PATH_MAX];

    find_library(path);
    if (strpbrk(path, " :"))
        fatal("cannot preload %s: LD_PRELOAD takes no path with a space or a colon", path);
    export_variable("LD_PRELOAD", others && *others ? format_text("%s:%s", others, path)
                                                    : format_text("%s", path));
}

/* The program may change its working folder. */
static char *absolute_path(const char *path)
{
    char folder[PATH_MAX];

    if (*path == '/' || !*path || !getcwd(folder, sizeof folder))
        return format_text("%s", path);
    return format_text("%s/%s", folder, path);
}

/* Named by a path, because launchers close the descriptors that they do not know. */
static struct tally *share_tally(void)
{
    struct tally *tally = MAP_FAILED;
    int fd = memfd_create("gemmd-blas-tally", MFD_CLOEXEC);

    if (fd >= 0 && ftruncate(fd, sizeof *tally) == 0)
        tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (tally == MAP_FAILED)
        fatal("cannot make memory to count the calls in: %m");
    tally->magic = TALLY_MAGIC;
    export_variable(TALLY_VARIABLE, format_text("/proc/%d/fd/%d", (int)getpid(), fd));
    return tally;
}

struct totals {
    uint64_t calls;
    double flops, seconds;
};

static struct totals totals_of(const struct tally *tally, enum outcome first, enum outcome end)
{
    struct totals totals = {0};

    for (enum outcome outcome = first; outcome < end; outcome++) {
        totals.calls += tally->calls[outcome];
        totals.flops += tally->flops[outcome];
        totals.seconds += (double)tally->ns[outcome] / NS_PER_S;
    }
    return totals;
}

static struct totals sent_totals(const struct tally *tally)
{
    return totals_of(tally, OUTCOME_SENT, OUTCOME_SENT + 1);
}

static struct totals kept_totals(const struct tally *tally)
{
    return totals_of(tally, OUTCOME_SENT + 1, OUTCOME_COUNT);
}

static void report_unseen_work(const struct tally *tally, double run_seconds)
{
    struct totals seen = totals_of(tally, OUTCOME_SENT, OUTCOME_COUNT);

    if (seen.calls && (run_seconds < SHORT_RUN_S || seen.seconds >= SMALL_SHARE * run_seconds))
        return;
    note("%s gemm, syrk or herk. Work inside LAPACK (solve, inverse, Cholesky, QR, SVD, "
         "eigenvalues) or a statically linked BLAS is not seen, and stays on the CPU",
         seen.calls ? "little of that time was in calls of" : "the program made no call of");
}

static void report(const struct tally *tally, double run_seconds)
{
    struct totals sent = sent_totals(tally), kept = kept_totals(tally);
    char reasons[OUTCOME_COUNT * 64] = "";
    int length = 0;

    for (enum outcome outcome = OUTCOME_SENT + 1; outcome < OUTCOME_COUNT; outcome++)
        if (tally->calls[outcome])
            length +=
                snprintf(reasons + length, sizeof reasons - (size_t)length, "%s%" PRIu64 " %s",
                         length ? ", " : " (", tally->calls[outcome], outcomes[outcome].words);
    note("BLAS calls: %" PRIu64 " sent, %" PRIu64 " kept%s%s", sent.calls, kept.calls, reasons,
         length ? ")" : "");
    note("operations: %.3g sent in %.3f s, %.3g kept in %.3f s; the program ran for %.3f s",
         sent.flops, sent.seconds, kept.flops, kept.seconds, run_seconds);
    report_unseen_work(tally, run_seconds);
    if (*tally->trouble)
        note("%s", tally->trouble);
}

static void add_work(cJSON *root, const char *name, struct totals totals)
{
    cJSON *work = cJSON_AddObjectToObject(root, name);

    cJSON_AddNumberToObject(work, "operations", totals.flops);
    cJSON_AddNumberToObject(work, "seconds", totals.seconds);
}

static void report_json(const struct tally *tally, double run_seconds)
{
    cJSON *root = cJSON_CreateObject();

    for (enum outcome outcome = OUTCOME_SENT; outcome < OUTCOME_COUNT; outcome++)
        json_add_count(root, outcomes[outcome].name, tally->calls[outcome]);
    json_add_count(root, "kept", kept_totals(tally).calls);
    add_work(root, "sent_work", sent_totals(tally));
    add_work(root, "kept_work", kept_totals(tally));
    cJSON_AddNumberToObject(root, "run_seconds", run_seconds);
    cJSON_AddStringToObject(root, "trouble", tally->trouble);

    char *text = cJSON_PrintUnformatted(root);
    if (!text)
        fatal("out of memory");
    fprintf(stderr, "%s\n", text);
    cJSON_free(text);
    cJSON_Delete(root);
}

int run_exec(const struct command *self, int argc, char **argv)
{
    bool json = false, quiet = false;
    double min_flops = NAN;
    const struct flag flags[] = {
        {"min-flops", 0, FLAG_NUMBER, &min_flops,
         "send calls of this many operations or more; 0 sends all, to a CPU too"},
        {"device", 0, FLAG_TEXT, &connect_options.device, "cpu, gpu, gpu:N or N"},
        {"quiet", 'q', FLAG_SWITCH, &quiet, "print no report"},
        JSON_FLAG(&json),
    };
    int dashes = 1;

    while (dashes < argc && strcmp(argv[dashes], "--") != 0)
        dashes++;
    if (*parse_flags(self, dashes, argv, flags, COUNT_OF(flags), ANY_FILES) != argv[dashes] ||
        dashes + 1 >= argc)
        usage_error("exec needs -- and then a program: gemmctl exec %s", self->arguments);
    if (min_flops < 0)
        usage_error("--min-flops is %g but must be 0 or more", min_flops);
    if (!isnan(min_flops))
        export_variable(MIN_FLOPS_VARIABLE, format_text("%.0f", ceil(min_flops)));
    if (connect_options.socket)
        export_variable("GEMMD_SOCKET", absolute_path(connect_options.socket));
    if (connect_options.device)
        export_variable("GEMMD_DEVICE", format_text("%s", device_option()));
    preload_library();

    struct tally *tally = share_tally();
    int64_t start_ns = monotonic_ns();
    int status = program_run(argv + dashes + 1);
    tally->trouble[sizeof tally->trouble - 1] = '\0';
    if (!quiet)
        (json ? report_json : report)(tally, (double)(monotonic_ns() - start_ns) / NS_PER_S);
    program_end_alike(status);
}
