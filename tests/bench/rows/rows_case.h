/* Timing and checking one row operation or transform on tensors too large to judge whole. */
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

/* About as many as fit. */
uint64_t tensors_row_count(const struct tensors *tensors, uint64_t n);

/* These count the bytes read and written. The copy's rate is that of its fastest solution. */
double copy_bytes_per_us(const struct tensors *tensors);
double case_bytes(const struct tensors *tensors, const struct rows_case *which, uint64_t n);

/* Exits if the result is wrong. */
double time_case_us(const struct tensors *tensors, const struct rows_case *which, uint64_t n);

#endif
