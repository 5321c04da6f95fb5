/* How the benchmarks of row operations and transforms work. Those are limited by memory, so each
 * is measured against the bandwidth of a copy. All cases use the same pair of tensors, which are
 * much larger than the cache. A case poisons the output with NaN and times rounds of queued
 * calls. The tensors are too large to check whole, so it then checks that no NaN is left, and
 * compares some rows with the reference.
 *
 * rows.c is bench_rows, which runs the cases on a GPU beside PyTorch (rows_torch.py). cpu.c is
 * bench_cpu, which runs them on the CPU device, and also times its products and an idle daemon. */
#ifndef TESTS_BENCH_ROWS_ROWS_CASE_H
#define TESTS_BENCH_ROWS_ROWS_CASE_H

#include "tests/bench/common/harness.h"

/* The tensors that all cases share. */
struct tensors {
    gemmd_conn conn;
    gemmd_queue queue;
    uint64_t bytes; /* of each */
    unsigned calls_per_round;
    gemmd_type type;
    gemmd_buffer x, y, poison;
};

struct rows_case {
    const char *name;
    gemmd_op op;
    bool transposes;
    uint64_t optional_roles;
};

#define ROWS_CASE_COUNT 6
extern const struct rows_case rows_cases[ROWS_CASE_COUNT];

struct tensors tensors_open(gemmd_conn conn, uint64_t bytes, unsigned calls_per_round);

/* Gives X random elements of this type. */
void tensors_fill(struct tensors *tensors, gemmd_type type);

/* Returns about as many rows of length n as fit. */
uint64_t tensors_row_count(const struct tensors *tensors, uint64_t n);

/* These count the bytes read and written. The copy's rate is that of its fastest solution. */
double copy_bytes_per_us(const struct tensors *tensors);
double case_bytes(const struct tensors *tensors, const struct rows_case *which, uint64_t n);

/* Exits if the result is wrong. */
double time_case_us(const struct tensors *tensors, const struct rows_case *which, uint64_t n);

#endif
