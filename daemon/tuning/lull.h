/* The tuner's view of the clients: it works only in the lulls between their requests. */
#ifndef DAEMON_LULL_H
#define DAEMON_LULL_H

#include <stdbool.h>

#include "proto/reason.h"

/* The engine calls these in turn, around each spell in which the device has clients' work. */
void lull_end(void);
void lull_begin(void);

struct patience {
    int64_t quiet_ns;       /* a lull must have lasted this long */
    int64_t most_waited_ns; /* for one */
};

/* Gives the lull's number. GEMMD_PENDING if none comes in time, and GEMMD_CANCELLED after
 * lull_interrupt(). */
gemmd_status lull_await(struct patience patience, uint64_t *lull, struct reason *why);

bool lull_lasts(uint64_t lull);
bool lull_is_on(void);

/* For a few milliseconds. GEMMD_CANCELLED after lull_interrupt(). */
gemmd_status lull_sleep(int64_t ns, struct reason *why);

/* While this is set, every wait ends at once. */
void lull_interrupt(bool is_set);

#endif
