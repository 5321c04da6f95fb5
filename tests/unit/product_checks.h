/* Checks the launches of Hopper's products against what each family's kernels assume. */
#ifndef TESTS_PRODUCT_CHECKS_H
#define TESTS_PRODUCT_CHECKS_H

#include "tests/unit/launch_checks.h"

/* Returns whether the solution takes the call. If so, `seen` describes its steps. */
bool check_solution(const struct solution *solution, const struct call *call,
                    const struct target *target);

#endif
