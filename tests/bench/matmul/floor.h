/* The least time that a product could take, by this card's measured ceilings. Each is measured, and
 * printed, when it is first needed, which uses the arenas. */
#ifndef TESTS_BENCH_MATMUL_FLOOR_H
#define TESTS_BENCH_MATMUL_FLOOR_H

#include "tests/bench/common/shape_list.h"

/* cuBLASLt's, on a large product of the shape's types in a burst too short to be throttled. */
double peak_flops_per_us(const struct shape *shape);

/* Of a large copy, counting what is read and what is written. */
double peak_bytes_per_us(void);

#endif
