/* What the Hopper families know of the chip.
 *
 * Each folder here is a family of solutions, and docs/kernels.md says what each runs. Its .cu files
 * are the kernels, and its C files choose a kernel for a call and fill in the arguments. The files
 * beside this one serve several families: ptx.cuh wraps Hopper's instructions, tma.h describes
 * operands to the Tensor Memory Accelerator (TMA), split_k.cuh and stream_k.cuh add up a tile whose
 * k was cut, and plain_epilogue.cuh writes such a tile to D. */
#ifndef KERNELS_HOPPER_CHIP_H
#define KERNELS_HOPPER_CHIP_H

#include "kernels/ops/solution.h"
#include "proto/base/util.h"

/* Many more for one product would fill the stream, and keep the engine from other clients. */
#define MAX_LAUNCHES 256

/* The most streaming multiprocessors (SMs) that a Hopper chip has. The workspace's partial
 * accumulators and counters are sized by it. */
#define MAX_SMS 144

#define SHARED_BYTES_PER_SM (228 << 10)
#define RESERVED_SHARED_BYTES 1024 /* by the driver, for each block */

/* The most shared memory that one block may have, and that each of two on an SM may. */
#define WHOLE_SHARED_BYTES (227u << 10)
#define HALF_SHARED_BYTES (113u << 10)

/* The L2 cache's policies, as createpolicy makes them. */
#define EVICT_NORMALLY UINT64_C(0x1000000000000000)
#define EVICT_FIRST UINT64_C(0x12F0000000000000)

#define H100_MEMORY_BYTES_PER_NS 3350.0

/* By the data sheet. */
static inline double memory_bytes_per_ns(const struct target *target)
{
    return target->memory_bytes_per_ns > 0 ? target->memory_bytes_per_ns : H100_MEMORY_BYTES_PER_NS;
}

/* For clusters of this size whose blocks each need an SM. Never 0. */
static inline uint64_t clusters_in_a_wave(const struct target *target, uint32_t blocks)
{
    if (target->clusters_at_once[blocks])
        return target->clusters_at_once[blocks];
    return max_u64(1, target->compute_units / blocks);
}

/* How many clusters of this size a plan lets one launch have. It may be none. */
static inline uint64_t clusters_allowed(const struct target *target, uint32_t blocks)
{
    return target->max_blocks ? target->max_blocks / blocks : UINT32_MAX;
}

#endif
