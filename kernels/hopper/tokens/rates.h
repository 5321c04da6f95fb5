/* The constants of this family's cost model, in nanoseconds. They are fitted together to the times
 * of many geometries on an H200, both to be close to those and to pick the fastest, so none is a
 * measurement. A line is 128 bytes. HALF is for blocks that take half of an SM's shared memory. */
#ifndef KERNELS_HOPPER_TOKENS_RATES_H
#define KERNELS_HOPPER_TOKENS_RATES_H

#include "kernels/hopper/rate.h"

/* One k-tile of one block. A column is one token against one consumer's lines. */
RATE(TOKENS_NS_PER_COLUMN, 1.04)
RATE(TOKENS_NS_PER_READ_LINE, 0.67)
RATE(TOKENS_NS_PER_WEIGHT_LINE, 0.424)
RATE(TOKENS_NS_PER_TOKEN_LINE, 1.13)
RATE(TOKENS_MIN_K_TILE_NS, 118)
RATE(TOKENS_PROMOTION_NS, 119)
RATE(TOKENS_LOAD_LATENCY_NS, 920)
RATE(TOKENS_HALF_BLOCK_FRACTION, 0.951)

/* The memory. What is loaded a second time, mostly from the L2, counts in part. */
RATE(TOKENS_MEMORY_SLOWING, 1.04)
RATE(TOKENS_HALF_MEMORY_SLOWING, 0.813)
RATE(TOKENS_RESULT_FRACTION, 0.206)
RATE(TOKENS_REREAD_WEIGHT_FRACTION, 0.286)
RATE(TOKENS_REREAD_TOKEN_FRACTION, 0.0552)

/* What one SM can draw from memory. Two SMs share a path, so more than half of them get less each.
 */
RATE(TOKENS_NS_PER_DRAWN_LINE, 2.03)
RATE(TOKENS_NS_PER_PAIRED_LINE, 3.01)
RATE(TOKENS_HALF_DRAWN_FRACTION, 0.502)
RATE(TOKENS_DRAWN_WEIGHT_FRACTION, 0.252)
RATE(TOKENS_DRAWN_TOKEN_FRACTION, 0.0356)

/* The power limit, which slows a long kernel more than a short one. */
RATE(TOKENS_POWER_SLOWING, 1.09)
RATE(TOKENS_POWER_NS_PER_REREAD_LINE, 0.000733)
RATE(TOKENS_POWER_SLOWING_PER_NS, 7.71e-07)
RATE(TOKENS_SPLIT_NS_PER_TOKEN_LINE, 0.00091)

/* Two such blocks sometimes share an SM while others stand idle. */
RATE(TOKENS_HALF_SLOWING, 1.14)

/* The start and the end of a wave of blocks. */
RATE(TOKENS_START_NS, 2080)
RATE(TOKENS_LATE_START_NS, 175)
RATE(TOKENS_MULTICAST_NS, 592)
RATE(TOKENS_NS_PER_RESULT, 0.0785)
RATE(TOKENS_HALF_NS_PER_RESULT, 0.0179)
RATE(TOKENS_SPLIT_NS, 914)
RATE(TOKENS_NS_PER_SENT_SUM, 0.196)

/* With more tokens than fit one tile, the terms above come out too low. */
RATE(TOKENS_MANY_SLOWING, 1.03)
RATE(TOKENS_MANY_SPLIT_SLOWING, 1.12)
RATE(TOKENS_MANY_DRIFT_SLOWING, 0.12)
RATE(TOKENS_MANY_DRIFTING_K_TILES, 128)
RATE(TOKENS_MANY_MULTICAST_SLOWING, 1.17)
RATE(TOKENS_MANY_STRADDLING_SLOWING, 1.48)
RATE(TOKENS_MANY_STRADDLING_MULTICAST_SLOWING, 1.43)

/* The least of the matmul family's many estimates tends to be too low. This makes it a fair match.
 */
RATE(TOKENS_ESTIMATE_FRACTION, 0.907)

#endif
