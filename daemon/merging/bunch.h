/* Products that differ only in where their A, B and D lie, run as one scattered batch. That costs
 * the host little more than one of them would. */
#ifndef DAEMON_BUNCH_H
#define DAEMON_BUNCH_H

#include "kernels/ops/call.h"

struct bunch {
    unsigned count;
    const struct call *members[MOST_SCATTERED];
};

/* These are false if the call does not belong. */
bool bunch_begin(struct bunch *bunch, const struct call *first);
bool bunch_add(struct bunch *bunch, const struct call *call);

/* The call points to the scatter. */
void bunch_finish(const struct bunch *bunch, struct call *whole, struct scatter *scatter);

#endif
