/* A device's solutions, and choosing among them by their estimates. */
#ifndef DAEMON_CATALOGUE_H
#define DAEMON_CATALOGUE_H

#include "daemon/base/counters.h"
#include "daemon/device/device.h"

/* Of a solution, by its family. */
enum tier {
    TIER_PORTABLE, /* of the family that runs on every chip of its kind, and has every operation */
    TIER_NATIVE,   /* written for this very chip */
    TIER_FALLBACK, /* portable matrix-core kernels, on a chip that has native ones */
};

struct catalogue {
    const struct solution *const *solutions;
    unsigned count;
    struct target target;
    const enum tier *tiers;
    _Atomic bool *switched_off; /* for each solution; NULL: none can be */
};

static inline bool catalogue_is_off(const struct catalogue *catalogue, unsigned index)
{
    return catalogue->switched_off && index < catalogue->count && catalogue->switched_off[index];
}

struct choice {
    unsigned index; /* in the catalogue */
    double estimate_ns;
};

/* What a plan may ask of its products. All zeros asks nothing. */
struct constraints {
    unsigned forced_decompositions, forbidden_decompositions;
    uint32_t compute_units;
};

/* Once in a process. */
gemmd_status catalogue_init(struct catalogue *catalogue, const struct device *device,
                            struct reason *why);

/* One that offers only what keeps to the constraints. */
struct catalogue catalogue_constrain(const struct catalogue *whole, struct constraints constraints);

/* What to lower this catalogue's choices for, in a stream slot that has the given target. */
struct target catalogue_target(const struct catalogue *catalogue, const struct target *slot);

/* The index of the solution of that name for that operation, or -1. */
int catalogue_find(const struct catalogue *catalogue, gemmd_op op, const char *name);

/* A mask of enum k_decomposition. The solution must be able to run the call. */
unsigned catalogue_decompositions(const struct catalogue *catalogue, unsigned index,
                                  const struct call *call);

/* It leaves the constraints out of account. */
bool catalogue_supports(const struct catalogue *catalogue, unsigned index, const struct call *call);

/* Sets the choice to that solution and its estimated time. False if it cannot run the call. */
bool catalogue_estimate(const struct catalogue *catalogue, unsigned index, const struct call *call,
                        struct choice *choice);

/* Lists those that can run the call, fastest first, and returns how many: at least one, unless
 * split-K or stream-K is forced. */
unsigned catalogue_rank(const struct catalogue *catalogue, const struct call *call,
                        struct choice ranking[MAX_SOLUTIONS]);

#endif
