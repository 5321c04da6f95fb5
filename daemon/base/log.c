#include "daemon/base/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "proto/util.h"

#define AS_WORD(constant, name) {LEVEL_##constant, name},
static const struct word levels[] = {LOG_LEVEL_LIST(AS_WORD)};
const struct vocabulary log_level_words = {levels, COUNT_OF(levels)};

static char line_start[32] = "gemmd";
static enum log_level threshold = LEVEL_INFO;

void log_configure(const char *source, enum log_level level)
{
    COPY_TEXT(line_start, source);
    threshold = level;
}

void log_line(enum log_level level, const char *format, ...)
{
    char text[1024];
    va_list args;

    if (level > threshold)
        return;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    fprintf(stderr, "%s: %s: %s\n", line_start, levels[level].name, text);
}
