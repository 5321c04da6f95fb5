/* Random operands of which any element can be worked out again, so that none need be kept. */
#ifndef TESTS_BENCH_PROCESSES_DATA_H
#define TESTS_BENCH_PROCESSES_DATA_H

#include <gemmd/types.h>

#include "tests/bench/processes/board.h"

#define ELEMENT_BYTES sizeof(uint16_t)

struct data {
    struct product product;
    uint32_t owner; /* differs between clients, so that another's result is a wrong one */
};

gemmd_problem data_problem(const struct data *data);
uint64_t data_bytes(const struct data *data, gemmd_role role);

/* All of A or B, for the caller to free. */
void *data_make(const struct data *data, gemmd_role role);

/* Whether a code is the right element of D, against float64. */
bool data_agrees(const struct data *data, uint64_t row, uint64_t column, uint16_t code);

/* Zeroed. Exits if there is none. */
void *must_allocate(uint64_t bytes);

#endif
