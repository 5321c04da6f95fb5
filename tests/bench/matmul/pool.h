/* Random numbers that are drawn once, and repeated to fill an operand of any size. */
#ifndef TESTS_BENCH_MATMUL_POOL_H
#define TESTS_BENCH_MATMUL_POOL_H

#include <gemmd/types.h>

/* Whole elements of every type, times a prime, so that no two nearby lines of a matrix are alike.
 */
#define POOL_BYTES (UINT64_C(48) * 10007)

struct random_pool {
    gemmd_type type;
    gemmd_role role;
    uint64_t count;
    void *codes;
    double *values;
};

/* It lasts as long as the process. */
const struct random_pool *pool_of(gemmd_type type, gemmd_role role);

#endif
