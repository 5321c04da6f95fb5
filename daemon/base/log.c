#include "daemon/base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include "proto/util.h"

#define LONGEST_LINE 6144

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

__attribute__((format(printf, 3, 0))) static void write_line(int priority, const char *kind,
                                                             const char *format, va_list args)
{
    char text[LONGEST_LINE];

    vsnprintf(text, sizeof text, format, args);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    if (goes_to_journal)
        fprintf(stderr, "<%d>%s: %s: %s\n", priority, line_start, kind, text);
    else
        fprintf(stderr, "%s: %s: %s\n", line_start, kind, text);
}

void log_line(enum log_level level, const char *format, ...)
{
    va_list args;

    if (level > threshold)
        return;
    va_start(args, format);
    write_line(priorities[level], levels[level].name, format, args);
    va_end(args);
}

void log_record(const char *kind, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    write_line(LOG_INFO, kind, format, args);
    va_end(args);
}
