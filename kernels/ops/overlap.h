/* Whether strided sets of elements meet. The answer is exact, so layouts that interleave without
 * sharing an element are told apart from those that share one. */
#ifndef KERNELS_OPS_OVERLAP_H
#define KERNELS_OPS_OVERLAP_H

#include <stdint.h>

#define FOOTPRINT_AXES 4

/* Every distance is in the same unit, and the whole spans less than 2^60 of them. No count is 0. */
struct footprint {
    uint64_t start, element_size;
    uint64_t counts[FOOTPRINT_AXES], strides[FOOTPRINT_AXES];
};

enum overlap {
    APART,
    OVERLAPPING,
    TOO_INTRICATE, /* the search gave up; the problem is NP-hard in general */
};

/* A generous allowance for *tries_left, which takes about a millisecond to use up. */
#define OVERLAP_TRIES 200000

enum overlap overlap_within(const struct footprint *footprint, int *tries_left);
enum overlap overlap_between(const struct footprint *a, const struct footprint *b, int *tries_left);

#endif
