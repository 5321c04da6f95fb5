/* Running several small products, of any clients, in the launches of one. */
#ifndef DAEMON_MERGE_H
#define DAEMON_MERGE_H

#include "daemon/merging/bunch.h"
#include "daemon/merging/stack.h"
#include "daemon/tuning/catalogue.h"

#define MOST_MERGED MOST_SCATTERED

/* The memory that each lane needs for a stack. */
#define MERGE_AREA_BYTES (UINT64_C(8) << 20)

/* A matmul that is waiting, and what it would take alone. */
struct offer {
    struct call *call; /* NULL: it is not to be merged */
    double estimate_ns;
};

struct merge {
    uint32_t members; /* a bit for each offer that it takes */
    struct choice choice;
    const struct call *call;

    bool is_stacked;
    struct call whole;
    struct scatter scatter;
    struct line_copies before, after;
};

/* Finds company for the first offer among the rest. False if none would save time. A merge links
 * its members' calls. `area` is the lane's. Only one thread may call this. */
bool merge_plan(const struct catalogue *catalogue, const struct offer *offers, unsigned count,
                uint64_t area, struct merge *merge);

void merge_lower(const struct merge *merge, const struct device *device,
                 const struct catalogue *catalogue, unsigned lane, struct steps *steps);

#endif
