/* Checking a problem as a client wrote it. */
#ifndef KERNELS_OPS_PROBLEM_CHECK_H
#define KERNELS_OPS_PROBLEM_CHECK_H

#include "kernels/ops/shape.h"

/* Also gives batch counts of 0 their meaning of 1. */
gemmd_status problem_check(gemmd_problem *problem, struct reason *why);

/* The operands that the problem requires, or describes by setting something about them. */
uint64_t problem_expected_roles(const gemmd_problem *problem);

/* "matmul", or "the gradient of a matmul", for saying what has no use for something. */
const char *problem_title(const gemmd_problem *problem);

#endif
