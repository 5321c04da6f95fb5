/* Why tuning has struck a solution off for a problem. */
#ifndef DAEMON_FLAW_H
#define DAEMON_FLAW_H

#include <string.h>

enum flaw {
    FLAWLESS,
    FLAW_WRONG,
    FLAW_FAULTED,
};

static inline const char *flaw_name(enum flaw flaw)
{
    static const char *const names[] = {
        [FLAWLESS] = "", [FLAW_WRONG] = "wrong", [FLAW_FAULTED] = "faulted"};

    return names[flaw];
}

/* One that only a later release knows counts as a wrong result. */
static inline enum flaw flaw_named(const char *name)
{
    if (strcmp(name, flaw_name(FLAW_FAULTED)) == 0)
        return FLAW_FAULTED;
    return *name ? FLAW_WRONG : FLAWLESS;
}

#endif
