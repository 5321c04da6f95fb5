#include "client-lib/hipblaslt/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <gemmd/foreign.h>

#include "proto/base/util.h"

#define HIGHEST_LEVEL 5

static unsigned wanted_layers;
static FILE *log_file;

static FILE *open_log(const char *pattern)
{
    const char *mark = strstr(pattern, "%i");
    char *path = NULL;

    if (mark && asprintf(&path, "%.*s%d%s", (int)(mark - pattern), pattern, getpid(), mark + 2) < 0)
        return stderr;

    FILE *file = fopen(mark ? path : pattern, "ae");
    if (!file)
        fprintf(stderr, "gemmd-hipblaslt: cannot open HIPBLASLT_LOG_FILE %s: %m\n", pattern);
    free(path);
    return file ? file : stderr;
}

static void read_settings(void)
{
    const char *level = getenv("HIPBLASLT_LOG_LEVEL"), *mask = getenv("HIPBLASLT_LOG_MASK");
    const char *path = secure_getenv("HIPBLASLT_LOG_FILE");

    if (level)
        wanted_layers = (1u << min_u64(strtoul(level, NULL, 10), HIGHEST_LEVEL)) - 1;
    else if (mask)
        wanted_layers = (unsigned)strtoul(mask, NULL, 0) % LOG_ALERT;
    log_file = wanted_layers && path ? open_log(path) : stderr;
    if (wanted_layers || (!level && !mask))
        wanted_layers |= LOG_ALERT;
}

bool log_wants(enum log_layer layer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_settings);
    return wanted_layers & layer;
}

static const char *layer_name(enum log_layer layer)
{
    static const char *const names[] = {"Error", "Trace", "Hints", "Info", "Api"};

    return names[layer == LOG_ALERT ? 0 : __builtin_ctz(layer)];
}

__attribute__((format(printf, 2, 0))) static void write_line(const char *prefix, const char *format,
                                                             va_list args)
{
    flockfile(log_file);
    fputs(prefix, log_file);
    vfprintf(log_file, format, args);
    fputc('\n', log_file);
    fflush(log_file);
    funlockfile(log_file);
}

void log_entry(enum log_layer layer, const char *function, const char *format, ...)
{
    char when[32], prefix[160];
    struct tm local;
    va_list args;

    if (!log_wants(layer))
        return;
    strftime(when, sizeof when, "%F %T", localtime_r(&(time_t){time(NULL)}, &local));
    snprintf(prefix, sizeof prefix, "[%s][HIPBLASLT][%d][%s][%s] ", when, getpid(),
             layer_name(layer), function);
    va_start(args, format);
    write_line(prefix, format, args);
    va_end(args);
}

void log_plain(const char *format, ...)
{
    va_list args;

    log_wants(LOG_ALERT); /* opens the file */
    va_start(args, format);
    write_line("", format, args);
    va_end(args);
}

void set_error(const char *format, ...)
{
    struct reason cause;
    va_list args;

    va_start(args, format);
    vsnprintf(cause.text, sizeof cause.text, format, args);
    va_end(args);
    gemmd_set_last_error(cause.text);
}

static hipblasStatus_t translate(gemmd_status status)
{
    switch (status) {
    case GEMMD_OK:
        return HIPBLAS_STATUS_SUCCESS;
    case GEMMD_INVALID:
    case GEMMD_OUT_OF_BOUNDS:
        return HIPBLAS_STATUS_INVALID_VALUE;
    case GEMMD_UNSUPPORTED:
        return HIPBLAS_STATUS_NOT_SUPPORTED;
    case GEMMD_NO_MEMORY:
    case GEMMD_LIMIT:
        return HIPBLAS_STATUS_ALLOC_FAILED;
    case GEMMD_NO_DAEMON:
    case GEMMD_NO_DEVICE:
    case GEMMD_DENIED:
        return HIPBLAS_STATUS_NOT_INITIALIZED;
    case GEMMD_CANCELLED:
    case GEMMD_INTERRUPTED:
    case GEMMD_LOST:
    case GEMMD_DEVICE_ERROR:
        return HIPBLAS_STATUS_EXECUTION_FAILED;
    default:
        return HIPBLAS_STATUS_INTERNAL_ERROR;
    }
}

/* A program that knows nothing of a daemon would never guess that it is the cause. */
hipblasStatus_t finish_call(const char *function, gemmd_status status)
{
    hipblasStatus_t result = translate(status);

    if (result == HIPBLAS_STATUS_NOT_INITIALIZED || result == HIPBLAS_STATUS_EXECUTION_FAILED)
        log_entry(LOG_ALERT, function, "gemmd: %s", gemmd_last_error());
    else if (result != HIPBLAS_STATUS_SUCCESS)
        log_entry(LOG_ERROR, function, "%s", gemmd_last_error());
    return result;
}

hipblasStatus_t refuse_null(const char *function, const char *name, hipblasStatus_t status)
{
    set_error("%s must not be NULL", name);
    log_entry(LOG_ERROR, function, "%s", gemmd_last_error());
    return status;
}
