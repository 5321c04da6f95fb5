/* What the files that work out each operation's answers share. */
#ifndef KERNELS_REFERENCE_JUDGE_H
#define KERNELS_REFERENCE_JUDGE_H

#include "kernels/reference/sample.h"

/* The spacing of f32 at 1: twice a rounding's relative error, since tensor cores truncate. */
#define F32_STEP 0x1p-23

struct judge {
    struct sample *sample;
    struct verdict *verdict;
};

/* The element must be what some number within `tolerance` of `expected` rounds to in its type.
 * With no tolerance, that is exactly one value. */
void judge_element(const struct judge *judge, gemmd_role role, struct cell cell, double expected,
                   double tolerance);

/* Counts a fault, and returns where to describe it if it is the first, else NULL. */
struct reason *judge_fault(const struct judge *judge);

void judge_matmul(const struct judge *judge);
void judge_softmax(const struct judge *judge);
void judge_layernorm(const struct judge *judge);
void judge_amax(const struct judge *judge);

#endif
