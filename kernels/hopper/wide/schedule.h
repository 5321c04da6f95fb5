/* How a wide kernel's blocks share out a product, and how long they take. */
#ifndef KERNELS_HOPPER_WIDE_SCHEDULE_H
#define KERNELS_HOPPER_WIDE_SCHEDULE_H

#include "kernels/hopper/chip.h"
#include "kernels/hopper/split_k.h"
#include "kernels/hopper/wide/catalogue.h"

/* Under two waves are streamed. A part's place is its block's number plus its tile's. */
#define WIDE_MAX_PARTIAL_BYTES (UINT64_C(128) << 10)
#define WIDE_WORKSPACE_BYTES (WIDE_MAX_PARTIAL_BYTES * 3 * MAX_SMS)

enum wide_scheduling {
    TILE_PER_CLUSTER,
    PERSISTENT,
    STREAM_K,
};

struct wide_tile {
    gemmd_type type;
    uint32_t m, n, depth;
    enum wide_scheduling scheduling;
    const struct kernel *kernel;
};

/* `stream_k` still lacks its addresses. */
struct wide_schedule {
    struct split split;
    unsigned decompositions;
    uint32_t persistent_blocks;
    struct wide_stream_k stream_k;
    bool needs_large_workspace;
};

bool wide_suits_stream_k(const struct wide_tile *tile, const struct matmul_args *args);

struct wide_schedule wide_schedule_of(const struct wide_tile *tile, const struct matmul_args *args,
                                      const struct target *target);

#endif
