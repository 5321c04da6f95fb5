/* What the Hopper families make of a target. */
#ifndef KERNELS_HOPPER_CHIP_H
#define KERNELS_HOPPER_CHIP_H

#include "kernels/ops/solution.h"
#include "proto/util.h"

/* Many more for one product would fill the stream, and keep the engine from other clients. */
#define MOST_LAUNCHES 256

/* The most that a Hopper chip has. The workspace's partial sums and counters are sized by it. */
#define MOST_UNITS 144

#define H100_MEMORY_BYTES_PER_NS 3350.0

/* By the data sheet. */
static inline double memory_bytes_per_ns(const struct target *target)
{
    return target->memory_bytes_per_ns > 0 ? target->memory_bytes_per_ns : H100_MEMORY_BYTES_PER_NS;
}

/* For clusters of this size whose blocks each need a compute unit. Never 0. */
static inline uint64_t clusters_in_a_wave(const struct target *target, uint32_t blocks)
{
    if (target->clusters_at_once[blocks])
        return target->clusters_at_once[blocks];
    return max_u64(1, target->compute_units / blocks);
}

/* How many clusters of this size a plan lets one launch have. It may be none. */
static inline uint64_t clusters_allowed(const struct target *target, uint32_t blocks)
{
    return target->most_blocks ? target->most_blocks / blocks : UINT32_MAX;
}

#endif
