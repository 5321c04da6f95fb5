/* Products that differ only in where their A, B and D lie, run as one pointer-array batch. That
 * costs the host little more than one of them would. */
#ifndef DAEMON_POINTER_BATCH_H
#define DAEMON_POINTER_BATCH_H

#include "kernels/ops/call.h"

struct pointer_batch {
    unsigned count;
    const struct call *members[MAX_POINTER_BATCH];
};

/* These are false if the call does not belong. */
bool pointer_batch_begin(struct pointer_batch *batch, const struct call *first);
bool pointer_batch_add(struct pointer_batch *batch, const struct call *call);

/* The call points to the offsets. */
void pointer_batch_finish(const struct pointer_batch *batch, struct call *whole,
                          struct batch_offsets *batch_offsets);

#endif
