/* Whether strided sets of elements meet. The answer is exact, so layouts that interleave without
 * sharing an element are told apart from those that share one. */
#ifndef KERNELS_OPS_OVERLAP_H
#define KERNELS_OPS_OVERLAP_H

#include <stdint.h>

#define FOOTPRINT_AXES 4

/* Every distance is in bytes, and the whole spans less than 2^60 of them. No count is 0. */
struct footprint {
    uint64_t start, element_bytes;
    uint64_t counts[FOOTPRINT_AXES], strides[FOOTPRINT_AXES];
};

enum overlap {
    APART,
    OVERLAPPING,
    TOO_INTRICATE, /* the search gave up; the problem is NP-hard in general */
};

enum overlap overlap_within(const struct footprint *footprint);
enum overlap overlap_between(const struct footprint *a, const struct footprint *b);

#endif
