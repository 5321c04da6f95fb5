/* Cutting a long matmul into slices, between which other clients can have the device. */
#ifndef DAEMON_SLICES_H
#define DAEMON_SLICES_H

#include "daemon/staging/window.h"
#include "daemon/tuning/catalogue.h"

struct slices {
    struct call call;
    struct choice choice;
    double correction; /* of the model's estimates, as for the whole */
    uint64_t lengths[AXIS_COUNT];
    uint64_t starts[AXIS_COUNT]; /* of the next */
};

/* Aims for slices of `most_ns`, but leaves them longer rather than waste much of the device. False
 * if that leaves it whole. */
bool slices_plan(const struct catalogue *catalogue, const struct call *call, struct choice choice,
                 double most_ns, struct slices *slices);

/* Gives the next slice, and returns whether more follow. */
bool slices_take(struct slices *slices, const struct catalogue *catalogue, struct call *part,
                 struct choice *choice);

#endif
