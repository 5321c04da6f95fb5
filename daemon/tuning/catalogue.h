/* A device's solutions, and choosing among them by their estimates. */
#ifndef DAEMON_CATALOGUE_H
#define DAEMON_CATALOGUE_H

#include "daemon/base/counters.h"
#include "daemon/device/device.h"

struct catalogue {
    const struct solution *solutions[MAX_SOLUTIONS];
    unsigned count;
    struct target target;
};

struct choice {
    unsigned index; /* in the catalogue */
    double estimate_ns;
};

gemmd_status catalogue_init(struct catalogue *catalogue, const struct device *device,
                            struct reason *why);

/* The index of the solution of that name for that operation, or -1. */
int catalogue_find(const struct catalogue *catalogue, gemmd_op op, const char *name);

/* False if that solution cannot run the call. */
bool catalogue_price(const struct catalogue *catalogue, unsigned index, const struct call *call,
                     struct choice *choice);

/* Lists those that can run the call, fastest first, and returns how many: at least one. */
unsigned catalogue_rank(const struct catalogue *catalogue, const struct call *call,
                        struct choice ranking[MAX_SOLUTIONS]);

#endif
