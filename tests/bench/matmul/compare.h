/* Going through whole results at the speed of memory. They are f64, f32, f16, bf16 or i32. */
#ifndef TESTS_BENCH_MATMUL_COMPARE_H
#define TESTS_BENCH_MATMUL_COMPARE_H

#include <gemmd/types.h>

/* The first element that is not finite, or differs by more than `error` and the two roundings.
 * `count` if there is none. */
uint64_t first_difference(gemmd_type type, const void *x, const void *y, uint64_t count,
                          double error);

double largest_magnitude(gemmd_type type, const void *x, uint64_t count);

#endif
