/* The constants of this family's cost model, in nanoseconds. They are fitted together to times on
 * an H200, both to be close to those and to pick the fastest, so none is a measurement. */
#ifndef KERNELS_HOPPER_BATCHED_RATES_H
#define KERNELS_HOPPER_BATCHED_RATES_H

#include "kernels/hopper/rate.h"

/* The memory. What is loaded a second time, mostly from the L2, counts in part. */
RATE(BATCHED_MEMORY_SLOWING, 0.949)
RATE(BATCHED_RESULT_FRACTION, 0.633)
RATE(BATCHED_REREAD_FRACTION, 0.191)

/* One SM. A step is one mma.sync's part of k. */
RATE(BATCHED_NS_PER_BLOCK, 115)
RATE(BATCHED_NS_PER_WARP, 74.8)
RATE(BATCHED_NS_PER_WARP_STEP, 12.6)

/* The last block, which has nothing to overlap with. */
RATE(BATCHED_START_NS, 1110)
RATE(BATCHED_K_TILE_NS, 422)
RATE(BATCHED_STEP_NS, 100)
RATE(BATCHED_COPY_NS, 51)
RATE(BATCHED_FIRST_WAVE_SLOWING, 0.0696)

#endif
