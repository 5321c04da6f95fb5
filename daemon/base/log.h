#ifndef DAEMON_LOG_H
#define DAEMON_LOG_H

#include "proto/words.h"

#define LOG_LEVEL_LIST(X) X(ERROR, "error") X(WARNING, "warning") X(INFO, "info") X(DEBUG, "debug")

#define AS_LOG_LEVEL(constant, name) LEVEL_##constant,
enum log_level {
    LOG_LEVEL_LIST(AS_LOG_LEVEL)
};

extern const struct vocabulary log_level_words;

/* `source` starts each line. Call this before there are threads. */
void log_configure(const char *source, enum log_level level);

/* One line to standard error. Control characters, which clients can supply, become '?'. */
__attribute__((format(printf, 2, 3))) void log_line(enum log_level level, const char *format, ...);

#endif
