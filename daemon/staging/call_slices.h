/* Cutting a long call into slices, between which other clients can have the device. */
#ifndef DAEMON_STAGING_CALL_SLICES_H
#define DAEMON_STAGING_CALL_SLICES_H

#include "daemon/staging/window.h"
#include "daemon/tuning/choice_cache.h"

/* What slicing may usually add to the whole's time. */
#define SLICING_COST 1.08

struct call_slices {
    struct call call;
    struct choice choice;
    double correction;     /* of the model's estimates, as for the whole */
    uint64_t partial_sums; /* the address of their area */
    double spare_cost;     /* the goal's */
    bool divides_grains;   /* the next halving may go below an axis's usual grain */
    uint64_t lengths[AXIS_COUNT];
    uint64_t starts[AXIS_COUNT]; /* of the next */
};

/* Which solution last got the slices of such a call, when `incumbent` was the choice for the whole.
 */
struct last_slice_choice {
    struct call_class class;
    unsigned incumbent, winner;
};

struct slice_goal {
    double max_ns;
    struct last_slice_choice
        *last_slice_choice; /* NULL: no other solution may take the slices over */
    uint64_t partial_sums;  /* the address of their area (partial_sums.h). 0: k may not be cut */
    double spare_cost;      /* what much too long slices may add beyond SLICING_COST */
};

/* Leaves slices longer than the aim rather than waste much of the device. False if that leaves the
 * call whole. The call must not be a group. */
bool call_slices_plan(const struct catalogue *catalogue, const struct call *call,
                      struct choice choice, struct slice_goal goal, struct call_slices *slices);

static inline bool call_slices_cut_k(const struct call_slices *slices)
{
    return slices->lengths[AXIS_K] < slices->call.problem.k;
}

/* Gives the next slice, and returns whether more follow. */
bool call_slices_take(struct call_slices *slices, const struct catalogue *catalogue,
                      struct call *slice, struct choice *choice);

/* The whole's solution, or the model's choice where the slice is too thin for that one. */
struct choice slice_choice(const struct catalogue *catalogue, unsigned solution,
                           const struct call *slice);

#endif
