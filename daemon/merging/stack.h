/* Products that share their weights, run as one, so that the weights are read once. Their tokens
 * are gathered into one matrix, and its results dealt back. */
#ifndef DAEMON_STACK_H
#define DAEMON_STACK_H

#include "kernels/common/line_copies.h"
#include "kernels/ops/call.h"

struct stack {
    const struct call *first;
    gemmd_role weights; /* A or B */
    uint64_t area_bytes;
    uint64_t tokens, bytes_per_token;
    unsigned count;
    const struct call *members[MOST_LINE_COPIES / 2];
};

/* False if the call cannot be stacked on that side. The area is for the gathered matrices. */
bool stack_begin(struct stack *stack, const struct call *first, gemmd_role weights,
                 uint64_t area_bytes);

/* False if the call does not belong, or there is no more room. */
bool stack_add(struct stack *stack, const struct call *call);

/* The one product, and the copies that go before and after it. */
void stack_finish(const struct stack *stack, uint64_t area, struct call *whole,
                  struct line_copies *before, struct line_copies *after);

#endif
