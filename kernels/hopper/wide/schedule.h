/* How a wide kernel's blocks share out a product, and how long they take. */
#ifndef KERNELS_HOPPER_WIDE_SCHEDULE_H
#define KERNELS_HOPPER_WIDE_SCHEDULE_H

#include "kernels/hopper/chip.h"
#include "kernels/hopper/partial_sums.h"
#include "kernels/hopper/wide/catalogue.h"

/* Under two waves are streamed. A part's place is its block's number plus its tile's. */
#define WIDE_LARGEST_PART_BYTES (UINT64_C(128) << 10)
#define WIDE_WORKSPACE_BYTES (WIDE_LARGEST_PART_BYTES * 3 * MOST_UNITS)

enum wide_way {
    ONE_TO_A_CLUSTER,
    RESIDENT,
    STREAMED,
};

struct wide_tile {
    gemmd_type type;
    uint32_t m, n, depth;
    enum wide_way way;
    const struct kernel *kernel;
};

/* The stream still lacks its addresses. */
struct wide_schedule {
    struct split split;
    unsigned cuts;
    uint32_t resident_blocks;
    struct wide_stream stream;
    bool needs_large_workspace;
};

bool wide_can_stream(const struct wide_tile *tile, const struct matmul_args *args);

struct wide_schedule wide_schedule_of(const struct wide_tile *tile, const struct matmul_args *args,
                                      const struct target *target);

#endif
