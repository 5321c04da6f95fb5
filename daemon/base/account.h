/* Counts what each user has of this process's resources, and refuses more at a limit. Any thread
 * may call these functions. */
#ifndef DAEMON_ACCOUNT_H
#define DAEMON_ACCOUNT_H

#include <stdatomic.h>
#include <stdbool.h>

#include "proto/base/reason.h"

/* X(name, what it counts, the setting that bounds it). The first four have only a limit for each
 * user, and the rest only a capacity, which all users share. */
#define RESOURCE_LIST(X)                                                                      \
    X(device_memory, "bytes of device memory", "device_memory_per_user")                      \
    X(pinned_memory, "bytes of host buffers", "pinned_memory_per_user")                       \
    X(descriptors, "of the daemon's descriptors", "descriptors_per_user")                     \
    X(plans, "plans and recorded requests", "plans_per_user")                                 \
    X(open_files, "of the daemon's descriptors", "the daemon's limit on open files")          \
    X(mappings, "of the daemon's memory mappings", "vm.max_map_count")                        \
    X(objects, "bytes of connections, handles, plans, sequences and queues", "worker_memory") \
    X(requests, "bytes of queued requests", "worker_memory")                                  \
    X(messages, "bytes of unfinished messages and refusals", "worker_memory")                 \
    X(graph_cache, "bytes of replays' bindings", "the daemon")                                \
    X(graph_steps, "steps in graphs", "the daemon")

#define AS_RESOURCE(name, meaning, setting) RESOURCE_##name,
enum resource {
    RESOURCE_LIST(AS_RESOURCE) RESOURCE_COUNT
};

#define AS_AMOUNT(name, meaning, setting) uint64_t name;
union charge {
    struct {
        RESOURCE_LIST(AS_AMOUNT)
    };
    uint64_t of[RESOURCE_COUNT];
};

/* The rule for every shared resource: a user must leave free an eighth of it, or else as much as
 * they use themselves. So one user can have most of it, yet some is always left for another. */
static inline bool leaves_room(uint64_t capacity, uint64_t used_by_all, uint64_t used_by_user)
{
    return used_by_all <= capacity &&
           (capacity - used_by_all >= capacity / 8 || capacity - used_by_all >= used_by_user);
}

/* Derives the shared capacities from the system's limits and the worker_memory setting. Until this
 * call, nothing has a capacity. */
void accounts_set_capacities(uint64_t worker_memory_bytes);

uint64_t accounts_capacity(enum resource resource);

struct account;

/* The user's account, which lasts as long as the process. NULL only if memory ran out. */
struct account *account_of(uint32_t uid);

/* A second account, for the descriptors of the user's published buffers. Those outlast the user's
 * connections, and on one account they could leave no room for the connection that removes them. */
struct account *account_of_published(uint32_t uid);

/* How many of the user's descriptors are being closed (closer.h). */
atomic_uint *account_closing_count(struct account *account);

/* 0 is no limit. */
void account_set_limits(struct account *account, const union charge *limits);

/* Charges all of it or none. With a NULL `why`, a refusal is not logged. */
gemmd_status account_charge(struct account *account, const union charge *charge,
                            struct reason *why);

/* For what exists already, and so cannot be refused. */
void account_force(struct account *account, const union charge *charge);

void account_refund(struct account *account, const union charge *charge);

/* Changes an existing charge from *held to *wanted. Only an increase can be refused. */
gemmd_status account_adjust(struct account *account, union charge *held, const union charge *wanted,
                            struct reason *why);

#endif
