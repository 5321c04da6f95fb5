/* What a process's *_VISIBLE_DEVICES variables say, read as the runtimes read them. */
#ifndef DAEMON_VISIBILITY_H
#define DAEMON_VISIBILITY_H

#include "daemon/supervisor/config/config.h"
#include "daemon/supervisor/config/selector.h"
#include "proto/protocol.h"

#define AS_VARIABLE(name) name,
enum variable {
    VISIBILITY_VARIABLE_LIST(AS_VARIABLE) VARIABLE_COUNT
};

struct visibility {
    char *values[VARIABLE_COUNT]; /* NULL: it is not set */
};

/* The result points into the environment, and needs no freeing. */
struct visibility visibility_of_daemon(void);

/* Start from all zeros. Whether this succeeds or not, visibility_clear() must follow. */
gemmd_status visibility_of_client(const Gemmd__Hello *hello, struct visibility *visibility,
                                  struct reason *why);
void visibility_clear(struct visibility *visibility);

/* The variable that decides which GPUs the runtime shows, as in NAME="value". Empty if none. */
struct reason visibility_text(const struct visibility *visibility, enum runtime runtime);

/* Whether that variable deliberately hides every GPU. */
bool visibility_hides_all(const struct visibility *visibility, enum runtime runtime);

/* Which of the machine's GPUs the runtime would give this ordinal. False past the last. */
bool visibility_select(const struct visibility *visibility, enum runtime runtime, int ordinal,
                       struct selector *selector);

#endif
