/* The sentence that goes with a failing status: it names the field, the value and the rule. */
#ifndef PROTO_REASON_H
#define PROTO_REASON_H

#include <gemmd/types.h>

#define REASON_BYTES 384

struct reason {
    char text[REASON_BYTES];
};

/* The arguments may include the reason's own text. */
__attribute__((format(printf, 2, 3))) void reason_set(struct reason *why, const char *format, ...);

/* Sets the reason and yields the status. A macro, so that analysers see which status it is. */
#define REFUSE(why, status, ...) (reason_set(why, __VA_ARGS__), (status))

/* Returns from the calling function if the step fails. */
#define TRY(step)                         \
    do {                                  \
        gemmd_status try_status = (step); \
        if (try_status != GEMMD_OK)       \
            return try_status;            \
    } while (0)

#endif
