#include "daemon/worker/share.h"

#include <math.h>

/* What a client that has been idle may take at once, ahead of those that have not. */
#define MOST_CREDIT_NS 2e6

/* The latency class goes first until it is this far beyond its share, so it can starve nobody. */
#define URGENT_LEAD_NS 20e6

static double front_ns;

double share_standing(struct share *share)
{
    share->used_ns = fmax(share->used_ns, front_ns - MOST_CREDIT_NS);
    return share->used_ns - (share->is_urgent ? URGENT_LEAD_NS : 0);
}

void share_note_front(double standing)
{
    front_ns = fmax(front_ns, standing);
}

void share_charge(struct share *share, double device_ns)
{
    share->used_ns += device_ns * DEFAULT_WEIGHT / share->weight;
}
