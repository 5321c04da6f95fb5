/* What all of one user's connections have of this device, against the config's limits. */
#ifndef DAEMON_ACCOUNT_H
#define DAEMON_ACCOUNT_H

#include "control.pb-c.h"
#include "proto/reason.h"

/* X(its key in the config without "_per_user", what it counts) */
#define RESOURCE_LIST(X)                          \
    X(device_memory, "bytes of device memory")    \
    X(pinned_memory, "bytes of host buffers")     \
    X(descriptors, "of the daemon's descriptors") \
    X(plans, "plans and recorded requests")

#define AS_RESOURCE(key, meaning) RESOURCE_##key,
enum resource {
    RESOURCE_LIST(AS_RESOURCE) RESOURCE_COUNT
};

struct account;

/* On the loop. The user's limits become the newest connection's. It lasts as long as the process,
 * and is NULL only if memory ran out. */
struct account *account_of(const Control__Adopt *adopt);

gemmd_status account_charge(struct account *account, enum resource resource, uint64_t amount,
                            struct reason *why);
void account_refund(struct account *account, enum resource resource, uint64_t amount);

#endif
