/* The device memory that a problem is tuned on: made-up operands, in enough sets that each has left
 * the cache before its next turn. No client's data comes near it. */
#ifndef DAEMON_SCRATCH_H
#define DAEMON_SCRATCH_H

#include "daemon/device/device.h"
#include "kernels/ops/problem_key.h"

struct scratch {
    struct device *device;
    struct allocation memory; /* kept from one problem to the next, until released */

    struct problem_key key;
    uint64_t offsets[ROLE_LIMIT];  /* within a set */
    uint64_t expected[ROLE_LIMIT]; /* where a copy of each output may be kept */
    uint64_t delay_source;         /* DELAY_COPY_BYTES that anything may be copied to */
    uint64_t first_set, set_bytes, set_count;
};

#define DELAY_COPY_BYTES (UINT64_C(4) << 20)

/* Fills the inputs, and gives the trial slot its workspace. GEMMD_LIMIT if that takes more
 * than `max_bytes`. */
gemmd_status scratch_prepare(struct scratch *scratch, const struct problem_key *key,
                             uint64_t max_bytes, struct reason *why);

/* The problem on the operands of one set; the number wraps round. */
gemmd_status scratch_call(const struct scratch *scratch, uint64_t set, struct call *call,
                          struct reason *why);

void scratch_release(struct scratch *scratch);

#endif
