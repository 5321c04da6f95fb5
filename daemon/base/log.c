#include "daemon/base/log.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include "proto/base/util.h"

#define MAX_LINE_BYTES 6144

/* More than the daemon has calls that log. Any beyond this would share the last one's limits. */
#define MAX_FORMATS 128

/* Users whose numbers differ by a multiple of this share a limit. */
#define USER_LIMITS 61

struct rate {
    int64_t burst;       /* so many lines may come at once, */
    int64_t interval_ns; /* and then one in each such time */
};

static const struct rate user_rate = {20, NS_PER_S}, line_rate = {300, NS_PER_S};

/* A profile has a line for each problem in the cache, and they all come at once. */
static const struct rate record_rate = {10000, NS_PER_S / 10};

struct limit {
    int64_t due_ns; /* when the lines so far would have ended, had they come at the steady rate */
    uint64_t suppressed;
};

/* Each format has limits of its own, so that a flood of one line hides no other. */
struct limits {
    const char *format;
    struct limit all, users[USER_LIMITS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards limits_by_format */
static struct limits limits_by_format[MAX_FORMATS];

#define AS_WORD(constant, name, priority) {LEVEL_##constant, name},
static const struct word levels[] = {LOG_LEVEL_LIST(AS_WORD)};
const struct vocabulary log_level_words = {levels, COUNT_OF(levels)};

#define AS_PRIORITY(constant, name, priority) priority,
static const int priorities[] = {LOG_LEVEL_LIST(AS_PRIORITY)};

static char line_start[32] = "gemmd";
static _Atomic enum log_level threshold = LEVEL_INFO;
static bool goes_to_journal;

/* systemd names its stream, so that a program can tell whether it has since been redirected. */
static bool stderr_is_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat file;
    char ours[48];

    if (!stream || fstat(STDERR_FILENO, &file) != 0)
        return false;
    snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return strcmp(stream, ours) == 0;
}

void log_configure(const char *source, enum log_level level)
{
    COPY_TEXT(line_start, source);
    goes_to_journal = stderr_is_journal();
    log_set_level(level);
}

void log_set_level(enum log_level level)
{
    threshold = level;
}

static struct limits *limits_of(const char *format)
{
    struct limits *limits = limits_by_format;

    while (limits < limits_by_format + MAX_FORMATS - 1 && limits->format &&
           limits->format != format)
        limits++;
    limits->format = format;
    return limits;
}

/* Whether a line may be written. If so, the count of lines dropped since the last one is added to
 * *suppressed. */
static bool limit_allows(struct limit *limit, struct rate rate, uint64_t *suppressed)
{
    int64_t now_ns = monotonic_ns();
    int64_t due_ns = (limit->due_ns > now_ns ? limit->due_ns : now_ns) + rate.interval_ns;

    if (due_ns - now_ns > rate.burst * rate.interval_ns) {
        limit->suppressed++;
        return false;
    }
    *suppressed += limit->suppressed;
    *limit = (struct limit){due_ns};
    return true;
}

struct line {
    int priority;
    const char *kind;
    struct rate rate;
    const uint32_t *uid; /* NULL: no one user has caused it */
};

static bool may_write(const struct line *line, const char *format, uint64_t *suppressed)
{
    pthread_mutex_lock(&lock);

    struct limits *limits = limits_of(format);
    bool may = (!line->uid ||
                limit_allows(&limits->users[*line->uid % USER_LIMITS], user_rate, suppressed)) &&
               limit_allows(&limits->all, line->rate, suppressed);
    if (!may)
        limits->all.suppressed += *suppressed;
    pthread_mutex_unlock(&lock);
    return may;
}

static void print_line(int priority, const char *kind, char *text)
{
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    if (goes_to_journal)
        fprintf(stderr, "<%d>%s: %s: %s\n", priority, line_start, kind, text);
    else
        fprintf(stderr, "%s: %s: %s\n", line_start, kind, text);
}

__attribute__((format(printf, 2, 0))) static void write_line(struct line line, const char *format,
                                                             va_list args)
{
    char text[MAX_LINE_BYTES], note[96];
    uint64_t suppressed = 0;

    if (!may_write(&line, format, &suppressed))
        return;
    vsnprintf(text, sizeof text, format, args);
    if (suppressed) {
        snprintf(note, sizeof note,
                 "left out %" PRIu64 " like the next line, as they came too fast", suppressed);
        print_line(LOG_WARNING, levels[LEVEL_WARNING].name, note);
    }
    print_line(line.priority, line.kind, text);
}

void log_line(enum log_level level, const char *format, ...)
{
    va_list args;

    if (level > threshold)
        return;
    va_start(args, format);
    write_line((struct line){priorities[level], levels[level].name, line_rate}, format, args);
    va_end(args);
}

void log_for_user(uint32_t uid, enum log_level level, const char *format, ...)
{
    va_list args;

    if (level > threshold)
        return;
    va_start(args, format);
    write_line((struct line){priorities[level], levels[level].name, line_rate, &uid}, format, args);
    va_end(args);
}

void log_record(const char *kind, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    write_line((struct line){LOG_INFO, kind, record_rate}, format, args);
    va_end(args);
}
