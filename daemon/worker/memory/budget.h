/* Who may have how much memory: of the host's, which has one budget for all devices, and of this
 * device's. Shared memory is found only as it is touched, too late to refuse, so it counts in full.
 * All of it can be slow. */
#ifndef DAEMON_BUDGET_H
#define DAEMON_BUDGET_H

#include "daemon/device/device.h"

/* The user to whom memory is counted. */
struct payer {
    uint32_t uid;
    bool must_leave_room; /* for other users; see leaves_room() */
};

/* New device memory, counted to the user until budget_refund(). */
gemmd_status budget_allocate(struct payer payer, uint64_t bytes, struct allocation *allocation,
                             struct reason *why);

/* Counts memory that the caller will map or has mapped: a host buffer, or an earlier worker's
 * device memory. The second is for what cannot be refused. */
gemmd_status budget_charge(struct payer payer, gemmd_buffer_kind kind, uint64_t bytes,
                           struct reason *why);
void budget_force(uint32_t uid, gemmd_buffer_kind kind, uint64_t bytes);

void budget_refund(uint32_t uid, gemmd_buffer_kind kind, uint64_t bytes);

#endif
