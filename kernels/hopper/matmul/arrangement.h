/* A design laid over one product: its grid, its schedule and its shared memory. */
#ifndef KERNELS_HOPPER_MATMUL_ARRANGEMENT_H
#define KERNELS_HOPPER_MATMUL_ARRANGEMENT_H

#include "kernels/hopper/matmul/design.h"

struct arrangement {
    struct crew crew;
    struct schedule schedule;
    struct feed feeds[SIDE_COUNT];
    uint32_t reach[SIDE_COUNT]; /* how far into a stage wgmma reads, but at an edge */
    uint32_t loaded_bytes;
    uint32_t tiles, slices, clusters; /* a slice's tiles */
    uint32_t shared_bytes;
};

static inline uint32_t cluster_blocks_of(const struct crew *crew)
{
    return crew->splits.value << crew->sharer_shift;
}

/* `size` is that of a panel. */
void arrange(const struct design *design, const struct route *route, struct place size,
             const struct target *target, struct arrangement *out);

/* What the schedule's `partial_sums` must have room for. arrange() leaves that address out. */
uint64_t streamed_sums_bytes(const struct design *design, const struct arrangement *arrangement);

bool keeps_to_cap(const struct arrangement *arrangement, const struct target *target);

/* A mask of enum k_cut. Shares that end with their tiles cut nothing. */
unsigned cuts_of_arrangement(const struct arrangement *arrangement);

/* 0 if a plan's cap is less than one cluster. */
uint32_t clusters_at_once(const struct design *design, uint32_t blocks,
                          const struct target *target);

struct divisor divisor_of(uint64_t value);

#endif
