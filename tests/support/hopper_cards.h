/* What the cost models see of the two cards that they are fitted to, for use without either. */
#ifndef TESTS_HOPPER_CARDS_H
#define TESTS_HOPPER_CARDS_H

#include "kernels/ops/solution.h"

#define H100_BYTES_PER_NS 3352
#define H200_BYTES_PER_NS 4814

/* Both cards have 132 multiprocessors, in groups that typically hold these clusters. */
static inline struct target hopper_target(double memory_bytes_per_ns)
{
    return (struct target){
        132, .memory_bytes_per_ns = memory_bytes_per_ns,
        .clusters_at_once = {0, 132, 66, 39, 30, 22, 17, 15, 15, 9, 7, 7, 7, 7, 7, 7, 7}};
}

#endif
