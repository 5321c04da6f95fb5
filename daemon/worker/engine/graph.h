/* Short requests that follow one another in a replay, as one graph of the device's. A launch costs
 * the engine more than such a request costs the device. */
#ifndef DAEMON_GRAPH_H
#define DAEMON_GRAPH_H

#include "daemon/worker/requests/request.h"

/* One of the requests in a graph. */
struct graph_member {
    struct problem_ref problem;
    uint32_t generation; /* of the tuning results that its solution was chosen by */
    uint32_t solution;   /* an index in the catalogue */
    double flops, estimate_ns;
};

struct graph {
    struct object object;
    struct reaper_job build_job, free_job; /* the reaper's thread does both */
    struct account *account;
    unsigned slot;             /* whose workspace its kernels use */
    bool limits_compute_units; /* its solutions leave room for other graphs */
    double estimate_ns, flops;

    struct step *steps; /* until the graph has been built */
    unsigned step_count;
    _Atomic(void *) executable; /* the runtime's graph; NULL: not built yet, or never */
    unsigned count;             /* of its members */
    struct graph_member members[];
};

/* The rest are the engine's. */

/* From the replay's next part on, with one reference. It is empty if that part cannot be in a
 * graph, and NULL if there is no room for another just now. */
struct graph *graph_record(const struct request *request, unsigned slot);

bool graph_is_current(const struct graph *graph);

/* Counts a run to its members' problems and solutions. */
void graph_count_run(const struct graph *graph, uint64_t device_ns);

#endif
