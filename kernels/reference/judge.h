/* The reference checks what a device has computed. A sample (sample.h) is a problem with made-up
 * data. For each element of its outputs, the operation's file here works out the right value in
 * float64 and a bound on the error that rounding may cause, and the judge compares the device's
 * value with those. It shares no arithmetic or layout code with the kernels, so that one mistake
 * cannot be on both sides. This header has what the operations' files have in common. */
#ifndef KERNELS_REFERENCE_JUDGE_H
#define KERNELS_REFERENCE_JUDGE_H

#include "kernels/reference/sample.h"

/* The spacing of f32 at 1: twice a rounding's relative error, since tensor cores truncate. */
#define F32_STEP 0x1p-23
#define F64_STEP 0x1p-51 /* doubled again, for the judge's own errors */

struct judge {
    struct sample *sample;
    struct verdict *verdict;
};

/* The element must be what some number within `tolerance` of `expected` rounds to in its type.
 * With no tolerance, that is exactly one value. */
void judge_element(const struct judge *judge, gemmd_role role, struct cell cell, double expected,
                   double tolerance);

/* Likewise for one part of a complex element. */
void judge_part(const struct judge *judge, gemmd_role role, const struct image *image,
                struct cell cell, double expected, double tolerance);

/* The operand's value at the cell, or `otherwise` if there is no such operand. */
double value_or(const struct sample *sample, gemmd_role role, struct cell cell, double otherwise);

/* The scale of the element at (line, depth) of A or B, where a line is a row of op(A) or a column
 * of op(B). */
double scale_of(const struct sample *sample, gemmd_role scale, struct cell line_and_depth);

/* Counts a fault, and returns where to describe it if it is the first, else NULL. */
struct reason *judge_fault(const struct judge *judge);

/* A (m x k) times B (n x k) transposed, all by rows. The daemon goes without it, since it must set
 * OpenBLAS up before loading it. */
__attribute__((weak)) void multiply_by_blas(int m, int n, int k, const double *a, const double *b,
                                            double *to);

void judge_matmul(const struct judge *judge);
void judge_complex_matmul(const struct judge *judge);
void judge_transform(const struct judge *judge);
void judge_softmax(const struct judge *judge);
void judge_norm(const struct judge *judge);
void judge_amax(const struct judge *judge);

#endif
