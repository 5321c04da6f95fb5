/* Short requests that follow one another in a replay, as one graph of the device's. A launch costs
 * the engine more than such a request costs the device. */
#ifndef DAEMON_GRAPH_H
#define DAEMON_GRAPH_H

#include "daemon/worker/requests/request.h"

struct stretch_member {
    struct problem_ref problem;
    uint32_t generation, solution;
    double flops, estimate_ns;
};

struct stretch {
    struct object object;
    struct remains building, remains;
    struct account *account;
    unsigned lane;  /* whose workspace its kernels use */
    bool is_frugal; /* its solutions leave room for other graphs */
    double estimate_ns, flops;

    struct step *steps; /* until the graph has been built */
    unsigned step_count;
    _Atomic(void *) graph; /* NULL: not yet, or never */

    unsigned count;
    struct stretch_member members[];
};

/* The rest are the engine's. */

/* From the replay's next part on, with one reference. It is empty if that part cannot be in a
 * graph, and NULL if there is no room for another just now. */
struct stretch *stretch_record(const struct request *replay, unsigned lane);

bool stretch_still_holds(const struct stretch *stretch);

/* Counts a run to its members' problems and solutions. */
void stretch_book(const struct stretch *stretch, uint64_t device_ns);

#endif
