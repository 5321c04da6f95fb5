/* A request's way through its slices. A group's are runs of its products, and the slices of a
 * product that is long by itself. */
#ifndef DAEMON_STAGING_SLICES_H
#define DAEMON_STAGING_SLICES_H

#include "daemon/staging/call_slices.h"

struct slices {
    unsigned solution;   /* that most of the slices run */
    bool is_within_call; /* the next slice is one of `call` */
    struct call_slices call;

    /* Of a group. */
    unsigned next_member;
    double max_ns, correction;
};

/* False if the call is to stay whole. With `keeps_solution` it does unless every slice can run the
 * solution of `choice`. `slice_calls` has room for the group, and is only scratch memory here. */
bool slices_plan(const struct catalogue *catalogue, const struct call *call, struct choice choice,
                 struct slice_goal goal, bool keeps_solution, struct call *slice_calls,
                 struct slices *slices);

/* Puts the next slice in `slice_calls`, and returns whether more follow. A group's calls are not
 * kept, so they must be given again. */
bool slices_take(struct slices *slices, const struct catalogue *catalogue, const struct call *group,
                 struct call *slice_calls, struct choice *choice);

#endif
