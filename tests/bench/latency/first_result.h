/* A new process that computes one small product. It exists once for gemmd and once for cuBLASLt. */
#ifndef TESTS_BENCH_LATENCY_FIRST_RESULT_H
#define TESTS_BENCH_LATENCY_FIRST_RESULT_H

#include <gemmd/types.h>

#define SIDE 128
#define MATRIX_BYTES (sizeof(uint16_t) * SIDE * SIDE)

/* From nothing: A and B lie in the first two matrices of `data`, and D goes to the third. All that
 * it sets up stays, to be measured. */
void compute_first_result(const gemmd_problem *problem, uint16_t *data);

#endif
