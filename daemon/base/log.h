/* The daemon's log, which goes to standard error and so, under systemd, to the journal. */
#ifndef DAEMON_LOG_H
#define DAEMON_LOG_H

#include "proto/words.h"

/* X(constant, name, the journal's priority) */
#define LOG_LEVEL_LIST(X)              \
    X(ERROR, "error", LOG_ERR)         \
    X(WARNING, "warning", LOG_WARNING) \
    X(INFO, "info", LOG_INFO)          \
    X(DEBUG, "debug", LOG_DEBUG)

#define AS_LOG_LEVEL(constant, name, priority) LEVEL_##constant,
enum log_level {
    LOG_LEVEL_LIST(AS_LOG_LEVEL)
};

extern const struct vocabulary log_level_words;

/* `source` starts each line. Call this before there are threads. */
void log_configure(const char *source, enum log_level level);
void log_set_level(enum log_level level);

/* One line to standard error. Control characters, which clients can supply, become '?'. Lines of
 * one format that come too fast are left out and counted, so that no client can fill the disk. */
__attribute__((format(printf, 2, 3))) void log_line(enum log_level level, const char *format, ...);

/* A line that a user can cause at will. Each user has a lower rate limit, which leaves room for
 * other users' lines. */
__attribute__((format(printf, 3, 4))) void log_for_user(uint32_t uid, enum log_level level,
                                                        const char *format, ...);

/* A line of the bench log or the profile log. Each has its own setting, and so no level. */
__attribute__((format(printf, 2, 3))) void log_record(const char *kind, const char *format, ...);

#endif
