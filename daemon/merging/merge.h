/* Running several small products, of any clients, in the launches of one.
 *
 * A launch costs the host more than a small product costs the device. So the engine offers the
 * products that are waiting together as candidates, and merge_plan() tries three ways in turn to
 * run others with the first. Those that share their weights are concatenated into one product
 * (concat.h). Those that differ only in their addresses become one batch (pointer_batch.h). Any
 * others with the same arithmetic become a grouped matmul. A way is taken only if it is estimated
 * to be quicker than separate launches. */
#ifndef DAEMON_MERGE_H
#define DAEMON_MERGE_H

#include "daemon/merging/concat.h"
#include "daemon/merging/pointer_batch.h"
#include "daemon/tuning/catalogue.h"

#define MAX_MERGED MAX_POINTER_BATCH

/* The memory that each stream slot needs for a concatenation. */
#define MERGE_AREA_BYTES (UINT64_C(8) << 20)

/* A matmul that is waiting, and what it would take alone. */
struct merge_candidate {
    struct call *call; /* NULL: it is not to be merged */
    double estimate_ns;
};

struct merge {
    uint32_t members; /* a bit for each candidate that it takes */
    struct choice choice;
    const struct call *call;

    bool is_concatenated;
    struct call whole;
    struct batch_offsets batch_offsets;
    struct pitched_copies before, after;
};

/* Finds candidates that can share a launch with the first. False if none would save time. A merge
 * links its members' calls. `area` is the stream slot's. Only one thread may call this. */
bool merge_plan(const struct catalogue *catalogue, const struct merge_candidate *candidates,
                unsigned count, uint64_t area, struct merge *merge);

void merge_lower(const struct merge *merge, const struct device *device,
                 const struct catalogue *catalogue, unsigned slot, struct steps *steps);

#endif
