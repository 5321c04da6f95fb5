/* Products that share their weights, run as one, so that the weights are read once. Their tokens
 * are gathered into one matrix, and its results dealt back. */
#ifndef DAEMON_CONCAT_H
#define DAEMON_CONCAT_H

#include "kernels/common/pitched_copies.h"
#include "kernels/ops/call.h"

struct concat {
    const struct call *first;
    gemmd_role weights; /* A or B */
    uint64_t area_bytes;
    uint64_t tokens, bytes_per_token;
    unsigned count;
    const struct call *members[MAX_PITCHED_COPIES / 2];
};

/* False if the call cannot be concatenated on that side. The area is for the gathered matrices. */
bool concat_begin(struct concat *concat, const struct call *first, gemmd_role weights,
                  uint64_t area_bytes);

/* False if the call does not belong, or there is no more room. */
bool concat_add(struct concat *concat, const struct call *call);

/* The one product, and the copies that go before and after it. */
void concat_finish(const struct concat *concat, uint64_t area, struct call *whole,
                   struct pitched_copies *before, struct pitched_copies *after);

#endif
