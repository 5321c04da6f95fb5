#include "daemon/worker/client/share.h"

/* What a user or a client that has been idle may take at once, ahead of those that have not. */
#define MAX_CREDIT_NS 2e6

/* The latency class goes first until it is this far beyond its share, so it can starve nobody. */
#define LATENCY_CLASS_LEAD_NS 20e6

/* The device's virtual clock: the highest virtual time at which a user has been served. It is not
 * in struct engine, since this folder is a layer below the engine's. */
static double device_clock_ns;

/* Not fmax(), whose care for NaN makes it a call. */
static double larger(double a, double b)
{
    return a > b ? a : b;
}

static double virtual_time_of(double *used_ns, double clock_ns, bool is_latency_class)
{
    *used_ns = larger(*used_ns, clock_ns - MAX_CREDIT_NS);
    return *used_ns - (is_latency_class ? LATENCY_CLASS_LEAD_NS : 0);
}

double share_virtual_time(struct share *share)
{
    return virtual_time_of(&share->used_ns, share->user->clock_ns, share->is_latency_class);
}

/* A user is of the class of the client whose turn it is. */
static double virtual_time_of_user(const struct share *furthest_behind)
{
    return virtual_time_of(&furthest_behind->user->used_ns, device_clock_ns,
                           furthest_behind->is_latency_class);
}

void share_update_furthest_behind(struct share *share)
{
    struct share **furthest_behind = &share->user->furthest_behind;

    if (!*furthest_behind || share_virtual_time(share) < share_virtual_time(*furthest_behind))
        *furthest_behind = share;
}

double share_overall_virtual_time(struct share *share)
{
    struct share *furthest_behind = share->user->furthest_behind;

    return virtual_time_of_user(furthest_behind) +
           (share_virtual_time(share) - share_virtual_time(furthest_behind));
}

void share_advance_user_clock(struct share *share)
{
    share->user->clock_ns = larger(share->user->clock_ns, share_virtual_time(share));
}

void share_advance_clocks(struct share *share)
{
    device_clock_ns = larger(device_clock_ns, virtual_time_of_user(share));
    share_advance_user_clock(share);
}

void share_charge(struct share *share, double device_ns)
{
    double ns = device_ns * DEFAULT_WEIGHT / share->weight;

    share->used_ns += ns;
    share->user->used_ns += ns;
}
